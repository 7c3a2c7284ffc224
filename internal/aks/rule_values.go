package aks

import (
	"net/netip"
	"strings"
)

// valueRules hold values against the form that the API's reference gives them in words.
func valueRules() []rule {
	reference := documented(inSchema.Link)
	isTaint := pattern(`^[^=:\s]+(=[^:\s]*)?:(NoSchedule|PreferNoSchedule|NoExecute)$`)
	return []rule{{
		id: "range-malformed", evidence: reference,
		summary: "Service and pod ranges are in CIDR notation.",
		cluster: func(r *review) {
			ranges := append(r.network("serviceCidrs").asked().items(), r.network("podCidrs").asked().items()...)
			for at := range apart(r, append(ranges, r.network("serviceCidr").asked(), r.network("podCidr").asked())) {
				if _, err := netip.ParsePrefix(at.value.Text()); err != nil && at.value.Text() != "" {
					r.report(at, `Write it like "10.0.0.0/16".`, "%s is not a range in CIDR notation", at)
				}
			}
		},
	}, {
		id: "subnet-id-malformed", evidence: reference,
		summary: "A pool's subnets are given by their resource IDs.",
		pool: func(r *review, p pool) {
			for at := range apart(r, []property{p.get("vnetSubnetID").asked(), p.get("podSubnetID").asked()}) {
				if text := at.value.Text(); text != "" && !strings.Contains(strings.ToLower(text), "/subnets/") {
					r.report(at, "Give the subnet's whole ID.", "%s is not the ID of a subnet", at)
				}
			}
		},
	}, {
		id: "taint-malformed", evidence: documented(manual("use-node-taints")),
		summary: "A taint is written as key=value:Effect.",
		pool: func(r *review, p pool) {
			for _, taint := range p.get("nodeTaints").asked().value.Items() {
				if taint.Text() != "" && !isTaint(taint.Text()) {
					r.report(p.get("nodeTaints"), `Write it like "sku=gpu:NoSchedule".`,
						"%s has %s, which is not key=value with the effect NoSchedule, PreferNoSchedule or NoExecute", p.get("nodeTaints").title(), taint)
				}
			}
		},
	}, {
		id: "pool-name-repeated", evidence: reference,
		summary: "No two pools of a cluster have one name.",
		cluster: func(r *review) {
			seen := map[string]bool{}
			for _, profile := range r.get("agentPoolProfiles").asked().value.Items() {
				name := strings.ToLower(profile.Field("name").Text())
				if seen[name] {
					r.report(r.get("agentPoolProfiles"), "Give each pool its own name.", "Two pools are named %s", profile.Field("name"))
				}
				seen[name] = name != ""
			}
		},
	}, {
		id: "identity-not-named", evidence: reference, stage: creation,
		summary: "A user-assigned identity is named by its ID.",
		cluster: func(r *review) {
			kind, identities := r.cluster.top("identity.type"), r.cluster.top("identity.userAssignedIdentities")
			if kind.value.Is("UserAssigned") && !identities.value.IsUnknown() && identities.value.Len() == 0 {
				r.report(kind, "Add the identity's ID.", "%s names no identity", kind)
			}
		},
	}}
}
