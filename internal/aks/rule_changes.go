package aks

import (
	"cmp"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
)

func changeRules() []rule {
	return []rule{{
		id: RuleChangeNeedsNewCluster, evidence: enforced(publicReport("Azure/AKS", 789)), code: "PropertyChangeNotAllowed", stage: update,
		summary: "Some settings of a cluster are fixed when it is created.",
		request: func(r *review) { r.refuseChanges(NewCluster, "cluster") },
	}, {
		id: RuleChangeNeedsNewPool, evidence: enforced(publicReport("Azure/bicep-registry-modules", 7130)), code: "PropertyChangeNotAllowed", stage: update,
		summary: "Some settings of a pool are fixed when it is created.",
		request: func(r *review) { r.refuseChanges(NewPool, "pool") },
	}, {
		id: RuleChangeNeedsSteps, evidence: documented(manual("update-azure-cni")), stage: update,
		summary: "Some changes take several requests in order: to overlay with a policy engine or Cilium, between policy engines, and of a KMS vault's access.",
		request: func(r *review) {
			for change := range apart(r, r.changes) {
				if len(change.Steps) > 0 && change.at.changed() {
					var steps []string
					for _, step := range change.Steps {
						steps = append(steps, step.Does)
					}
					r.report(change.at, change.Route, "%s goes from %s to %s, but requests of their own must first %s",
						change.at.title(), shown(change.From), shown(change.To), strings.Join(steps, " and then "))
				}
			}
		},
	}, {
		id: RulePoolAddedInline, evidence: enforced(publicReport("Azure/AKS", 4383)), code: "BadRequest", stage: update,
		summary: "A pool joins a cluster that exists as a resource of its own, not through the cluster's list.",
		cluster: func(r *review) {
			for p := range apart(r, r.allPools) {
				if list := r.get("agentPoolProfiles"); p.own && p.isNew() && len(list.was().items()) > 0 {
					r.report(p.resourceName(), "Declare the pool as a child resource (managedClusters/agentPools).",
						"%s is new in %s, but a cluster that exists takes new pools only as resources of their own", p, list.title())
				}
			}
		},
	}}
}

func (r *review) refuseChanges(cost Cost, resource string) {
	for change := range apart(r, r.changes) {
		switch {
		case change.Cost != cost || !change.at.changed():
		case change.at.estimated():
			r.doubt(change.at, "Check what the deployed "+resource+" has.", "%s is new, and AKS chose the deployed value, probably %s. Only a new %s can have another",
				change.at, shown(change.From), resource)
		case change.From.Kind() == arm.KindObject && change.To.Kind() == arm.KindObject:
			r.report(change.at, cmp.Or(change.Route, routeNewCluster), "%s changes in a way that needs a new %s", change.at.title(), resource)
		default:
			from, to := shown(change.From), shown(change.To)
			if from == to { // IDs that end alike
				from, to = change.From.String(), change.To.String()
			}
			fix := "Keep " + from + "."
			if change.From.IsUnset() {
				fix = "Leave it unset."
			}
			r.report(change.at, fix+" Otherwise: "+cmp.Or(change.Route, routeNewCluster), "%s goes from %s to %s, which only a new %s can have",
				change.at.title(), from, to, resource)
		}
	}
}
