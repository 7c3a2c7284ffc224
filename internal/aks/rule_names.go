package aks

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/slipway-aks/slipway/internal/arm"
)

// pattern returns a test of text against an expression that is compiled on first use.
func pattern(expression string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
	return func(text string) bool { return compiled().MatchString(text) }
}

func nameRules() []rule {
	isClusterName := pattern(`^[a-zA-Z0-9]([-_a-zA-Z0-9]{0,61}[a-zA-Z0-9])?$`)
	isReserved := pattern(`(?i)microsoft|windows|^login|^xbox|^azure$`)
	isDNSPrefix := pattern(`^[a-zA-Z0-9]([-a-zA-Z0-9]{0,52}[a-zA-Z0-9])?$`)
	isPoolName := pattern(`^[a-z][a-z0-9]{0,11}$`)

	return []rule{{
		id: "cluster-name-invalid", evidence: inSchema, code: "InvalidParameter", stage: creation,
		summary: "A cluster's name has up to 63 letters, digits, hyphens and underscores, and begins and ends with a letter or digit.",
		cluster: func(r *review) {
			if name := r.cluster.resourceName(); !isClusterName(name.text()) {
				r.report(name, "Choose a name that fits.",
					"%s is not 1 to 63 letters, digits, hyphens and underscores with a letter or digit at each end", name)
			}
		},
	}, {
		id: "cluster-name-reserved", evidence: enforced(troubleshooting("error-codes/invalidparameter-error")), code: "InvalidParameter", stage: creation,
		summary: "A cluster's name does not contain microsoft or windows, begin with login or xbox, or equal azure.",
		cluster: func(r *review) {
			if name := r.cluster.resourceName(); isReserved(name.text()) {
				r.report(name, `Choose a name without "microsoft" or "windows" that does not begin with "login" or "xbox" and is not "azure".`,
					"%s uses a word that Azure reserves", name)
			}
		},
	}, {
		id: "node-resource-group-name-too-long", evidence: enforced(publicReport("Azure-Terraform/terraform-azurerm-kubernetes", 33)), code: "InvalidParameter", stage: creation,
		summary: "The node resource group's name, given or made up as MC_<group>_<cluster>_<location>, has at most 80 characters.",
		cluster: func(r *review) {
			group := r.get("nodeResourceGroup")
			if n := utf8.RuneCountInString(group.text()); n > 80 && !arm.HasPlaceholder(group.text()) {
				r.report(group, "Set "+group.name()+" to a name of at most 80 characters.", "%s has %d characters, and the limit is 80", group, n)
			}
		},
	}, {
		id: "node-resource-group-exists", evidence: documented(manual("faq")), stage: creation,
		summary: "The node resource group does not exist before the cluster.",
		cluster: func(r *review) {
			group := r.get("nodeResourceGroup").asked()
			name := group.text()
			if name == "" {
				return
			}
			_, exists := r.neighbour(r.ID.Parent().Parent().Child("resourceGroups", name))
			if r.basis.others = exists; exists || strings.EqualFold(name, r.ID.ResourceGroup()) {
				r.report(group, "Name a group that does not exist, and let AKS create it.", "%s names a group that already exists, but AKS must create that group itself", group)
			}
		},
	}, {
		id: "dns-prefix-invalid", evidence: documented(manual("learn/quick-kubernetes-deploy-rm-template")), stage: creation,
		summary: "A DNS prefix has up to 54 letters, digits and hyphens, and no hyphen at either end.",
		cluster: func(r *review) {
			if prefix := r.get("dnsPrefix").asked(); prefix.set() && !isDNSPrefix(prefix.text()) {
				r.report(prefix, "Choose a prefix that fits.", "%s is not 1 to 54 letters, digits and hyphens with a letter or digit at each end", prefix)
			}
		},
	}, {
		id: "pool-name-invalid", evidence: inSchema, code: "InvalidParameter", stage: creation,
		summary: "A pool's name is a lower-case letter followed by up to 11 lower-case letters or digits.",
		pool: func(r *review, p pool) {
			if name := p.resourceName(); !isPoolName(name.text()) {
				r.report(name, "Choose a name that fits.", "%s is not a lower-case letter followed by up to 11 lower-case letters or digits", name)
			}
		},
	}, {
		id: "windows-pool-name-too-long", evidence: inSchema, code: "InvalidParameter", stage: creation,
		summary: "A Windows pool's name has at most 6 characters.",
		pool: func(r *review, p pool) {
			if name := p.resourceName(); p.isWindows() && len(name.text()) > 6 {
				r.report(name, "Shorten the name to 6 characters.", "%s has %d characters, and a Windows pool's may have 6", name, len(name.text()))
			}
		},
	}, {
		id: "pool-name-reserved", evidence: enforced(releaseNote("2025-04-27")), since: "2025-04-27", stage: creation,
		summary: "No pool is named aksmanagedap.",
		pool: func(r *review, p pool) {
			if name := p.resourceName(); name.is("aksmanagedap") {
				r.report(name, "Choose another name.", "%s is reserved for AKS's own use", name)
			}
		},
	}, {
		id: "overlay-subnet-name-too-long", evidence: documented(manual("concepts-network-azure-cni-overlay")),
		summary: "With overlay networking, the names of a node subnet, its network and that network's group have at most 63 characters.",
		pool: func(r *review, p pool) {
			subnet := p.get("vnetSubnetID")
			id, ok := subnet.value.ID()
			for _, name := range []string{id.Name(), id.Parent().Name(), id.ResourceGroup()} {
				if ok && len(name) > 63 && r.isOverlay() {
					r.report(subnet, "Use a subnet, network and group with shorter names.",
						"%s contains the name %q, but overlay networking puts it in a node label, which holds 63 characters", subnet.title(), name)
				}
			}
		},
	}, {
		id: "node-label-in-kubernetes-namespace", evidence: enforced(publicReport("Azure/AKS", 2866)), code: "BadRequest",
		summary: "Node labels stay out of the kubernetes.io and k8s.io namespaces, except kubelet.kubernetes.io and node.kubernetes.io.",
		pool: func(r *review, p pool) {
			for _, label := range labelsOf(p) {
				if label.within("kubernetes.io", "k8s.io") && !label.within("kubelet.kubernetes.io", "node.kubernetes.io") {
					r.report(label.at, "Use a prefix of your own, such as example.com/.",
						"%s has the label %q, in a namespace that Kubernetes keeps for itself", p.get("nodeLabels").title(), label.key)
				}
			}
		},
	}, {
		id: "node-label-reserved-by-aks", evidence: documented(manual("use-labels")),
		summary: "Node labels do not begin with kubernetes.azure.com/, except the one that marks a spot pool.",
		pool: func(r *review, p pool) {
			for _, label := range labelsOf(p) {
				if label.prefix == "kubernetes.azure.com" && label.key != "kubernetes.azure.com/scalesetpriority" {
					r.report(label.at, "Use a prefix of your own, such as example.com/.",
						"%s has the label %q, whose prefix AKS keeps for itself", p.get("nodeLabels").title(), label.key)
				}
			}
		},
	}, {
		id: "windows-username-invalid", evidence: inSchema, code: "InvalidParameter", stage: creation,
		summary: "The Windows administrator's name has at most 20 characters, does not end in a dot and is not a common account name.",
		cluster: func(r *review) {
			user := r.get("windowsProfile.adminUsername").asked()
			if name := user.text(); utf8.RuneCountInString(name) > 20 || strings.HasSuffix(name, ".") || user.is(strings.Fields(bannedUsernames)...) {
				r.report(user, `Choose another name, such as "azureuser".`, "%s is over 20 characters, ends in a dot or is a name that Windows reserves", user)
			}
		},
	}, {
		id: "windows-password-too-short", evidence: enforced(releaseNote("2020-11-16")), code: "WindowsProfilePasswordInvalid",
		summary: "The Windows administrator's password has 14 to 123 characters.",
		cluster: func(r *review) {
			password := r.get("windowsProfile.adminPassword").asked()
			if n := utf8.RuneCountInString(password.text()); n > 0 && (n < 14 || n > 123) {
				r.report(password, "Use a password of 14 to 123 characters.", "%s has fewer than 14 characters or more than 123", password.title())
			}
		},
	}, {
		id: "windows-password-too-simple", evidence: inSchema, code: "WindowsProfilePasswordInvalid",
		summary: "The Windows administrator's password mixes three of lower case, upper case, digits and symbols.",
		cluster: func(r *review) {
			// The schema also bans ten passwords, all of which are too short anyway.
			if password := r.get("windowsProfile.adminPassword").asked(); password.set() && characterClasses(password.text()) < 3 {
				r.report(password, "Use a password with at least three of them.",
					"%s has fewer than three of lower case, upper case, digits and symbols", password.title())
			}
		},
	}}
}

const bannedUsernames = `administrator admin user user1 test user2 test1 user3 admin1 1 123 a actuser adm admin2 aspnet backup
	console david guest john owner root server sql support support_388945a0 sys test2 test3 user4 user5`

func characterClasses(text string) int {
	isSymbol := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	classes := 0
	for _, class := range []func(rune) bool{unicode.IsLower, unicode.IsUpper, unicode.IsDigit, isSymbol} {
		if strings.ContainsFunc(text, class) {
			classes++
		}
	}
	return classes
}

// nodeLabel is the key of one of a pool's labels.
type nodeLabel struct {
	at          property
	key, prefix string
}

func labelsOf(p pool) []nodeLabel {
	all := p.get("nodeLabels").asked()
	var labels []nodeLabel
	for key, value := range all.read().Fields() {
		if prefix, _, ok := strings.Cut(key, "/"); ok && !value.IsSecret() {
			labels = append(labels, nodeLabel{at: property{of: all.of, path: all.path.Key(key), value: value}, key: key, prefix: prefix})
		}
	}
	return labels
}

func (l nodeLabel) within(namespaces ...string) bool {
	return slices.ContainsFunc(namespaces, func(namespace string) bool {
		return l.prefix == namespace || strings.HasSuffix(l.prefix, "."+namespace)
	})
}
