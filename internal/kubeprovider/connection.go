package kubeprovider

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/terraform"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// The attributes of a cluster that hold a kubeconfig.
const (
	userConfig  = "kube_config"
	adminConfig = "kube_admin_config"
)

var kubeconfigParts = []string{
	"host", "cluster_ca_certificate", "client_certificate", "client_key", "username", "password",
}

// Trace lets Review tell which part of the kubeconfigs of the cluster id a value is.
// They are made unknown even where a state has them, since only an unknown has an identity.
func Trace(answer terraform.Answer, id arm.ID) terraform.Answer {
	if answer.Unknowns == nil {
		answer.Unknowns = map[string]arm.Unknown{}
	}
	if answer.Planned == nil {
		answer.Planned = map[string]cty.Value{}
	}
	for _, config := range []string{userConfig, adminConfig} {
		paths := []arm.Path{arm.Path(config + "_raw"), arm.Path(config), arm.Path(config).Index(0)}
		for _, part := range kubeconfigParts {
			paths = append(paths, arm.Path(config).Index(0).Key(part))
		}
		for _, path := range paths {
			answer.Unknowns[string(path)] = arm.Unknown{Resource: id, Attribute: path}
		}
		answer.Planned[config] = cty.DynamicVal.Mark(tfvalue.Sensitive{})
		answer.Planned[config+"_raw"] = cty.UnknownVal(cty.String).Mark(tfvalue.Sensitive{})
	}
	return answer
}

// credential is a value that comes from a cluster's kubeconfig. It is zero for any other.
type credential struct {
	cluster arm.ID
	config  string // the cluster's attribute
	part    string // "" for the whole text
	decoded bool   // base64decode has been applied
}

func credentialOf(v arm.Value) credential {
	u := v.Unknown()
	keys := slices.Collect(u.Attribute.Keys()) // the attribute, an index, the part and what was done to it
	if len(keys) == 0 || !slices.Contains([]string{userConfig, adminConfig}, strings.TrimSuffix(keys[0], "_raw")) {
		return credential{}
	}
	c := credential{cluster: u.Resource, config: keys[0], decoded: slices.Contains(keys, terraform.Decoded)}
	if len(keys) > 2 {
		c.part = keys[2]
	}
	return c
}

func (c credential) String() string {
	if c.part == "" {
		return c.config
	}
	return c.config + "[0]." + c.part
}

// connection is one provider block, and the instances that reach a cluster through it.
type connection struct {
	root      Root
	provider  *terraform.Provider
	arguments arm.Value // those that say how to connect
	users     []*terraform.Instance

	source  credential // the first that it takes from a cluster
	cluster *Cluster   // that cluster, or nil if the root only reads it
}

func newConnection(root Root, provider *terraform.Provider) *connection {
	c := &connection{root: root, provider: provider, arguments: tfvalue.ToARM(provider.Config)}
	if provider.Type() == "helm" {
		c.arguments = single(c.arguments.Field("kubernetes"))
	}
	for _, name := range append(slices.Clone(kubeconfigParts), "token", "config_path") {
		c.source = cmp.Or(c.source, c.credential(name))
	}
	if c.source.cluster != "" {
		c.cluster = root.Cluster(c.source.cluster)
	}
	return c
}

// single returns an object, whether it is written as one or as a block.
func single(v arm.Value) arm.Value {
	if v.Kind() == arm.KindList {
		return v.Item(0)
	}
	return v
}

func (c *connection) credential(argument string) credential {
	return credentialOf(c.arguments.Field(argument))
}

// has reports whether any of the arguments may have a value.
func (c *connection) has(arguments ...string) bool {
	return slices.ContainsFunc(arguments, func(name string) bool { return !c.arguments.Field(name).IsEmpty() })
}

// mayReadKubeconfig reports whether a file may supply what the arguments lack. The kubectl provider reads one unasked.
func (c *connection) mayReadKubeconfig() bool {
	return c.has("config_path", "config_paths") ||
		c.provider.Type() == "kubectl" && !c.arguments.Field("load_config_file").IsFalse()
}

// finding returns a finding about one of the block's arguments.
func (c *connection) finding(rule *finding.Rule, argument string, problem, fix finding.Text) finding.Finding {
	f := finding.Finding{Rule: rule, Field: argument, Origin: c.provider.Place(argument), Problem: problem, Fix: fix}
	if c.provider.Type() == "helm" {
		f.Origin = c.provider.Place("kubernetes." + argument)
	}
	if c.cluster != nil {
		f.Related = []finding.Place{{Origin: c.cluster.Origin, Label: finding.Plain("the cluster")}}
	}
	return f
}

// user returns the first of the provider's instances that matches, or nil.
func (c *connection) user(matches func(*terraform.Instance) bool) *terraform.Instance {
	if i := slices.IndexFunc(c.users, matches); i >= 0 {
		return c.users[i]
	}
	return nil
}

func waitsFor(later, earlier *terraform.Instance) bool {
	waits, _ := later.WaitsFor(earlier) // which source always tells
	return waits
}

func argumentsOf(instance *terraform.Instance) arm.Value {
	if instance.Written == cty.NilVal {
		return arm.Value{}
	}
	return tfvalue.ToARM(instance.Written)
}
