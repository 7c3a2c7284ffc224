package avm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azapi"
	"github.com/slipway-aks/slipway/internal/check"
	"github.com/slipway-aks/slipway/internal/resourcetype"
	"github.com/slipway-aks/slipway/internal/terraform"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// Comparison is what a move does in one environment.
type Comparison struct {
	Compared int // how many clusters, pools, windows and carried resources
	Changes  []check.Resource
	Doubts   []Doubt // why there may be other changes
	Notes    []string
}

// Doubt is something that could not be compared, or that may not stay as it is.
type Doubt struct {
	At   arm.Origin
	Text string
}

func (c *Comparison) doubt(at arm.Origin, format string, args ...any) {
	c.Doubts = append(c.Doubts, Doubt{at, fmt.Sprintf(format, args...)})
}

// Compare evaluates the edited root of the environment at an index, and compares it with what is deployed there.
func (m *Move) Compare(index int, edited *terraform.Config, options terraform.Options) (Comparison, error) {
	var c Comparison
	env := m.environments[index]
	options.Planner = terraform.PlannerFunc(func(instance *terraform.Instance) terraform.Answer {
		return m.plan(index, instance)
	})
	options.Values = env.tokenLike
	after, err := terraform.Evaluate(edited, options)
	if err != nil {
		return c, err
	}
	for _, call := range m.calls {
		c.compareDocuments(call.deployments[index], call.Address, after)
	}
	c.compareOthers(m, env, after)
	return c, nil
}

// plan stands in for the providers after the move, which changes nothing but the resources of the new module.
func (m *Move) plan(index int, instance *terraform.Instance) terraform.Answer {
	address := instance.Address.Resource()
	for _, c := range m.calls {
		d := c.deployments[index]
		switch {
		case isIn(c.Address, instance.Address):
			return terraform.Answer{Action: terraform.Update}
		case address == c.clusterData && instance.Reason == "":
			return terraform.Answer{Planned: asReported(d.cluster.instance.Prior)}
		case address == c.clientConfig && instance.Reason == "":
			subscription := cty.StringVal(d.cluster.id.Subscription())
			return terraform.Answer{Planned: map[string]cty.Value{"subscription_id": subscription}}
		}
		for from, r := range c.carried {
			if was := d.others[from]; r.to.Data && r.to.String() == address && len(was) == 1 && was[0].Exists() {
				return terraform.Answer{Planned: tfvalue.Attributes(was[0].Prior)}
			}
		}
	}
	return terraform.Answer{Action: terraform.None}
}

func isIn(call string, address terraform.Address) bool {
	return address.Module == call || strings.HasPrefix(address.Module, call+".")
}

// isInCall reports whether something lies in one of the calls that are moved.
func (m *Move) isInCall(address terraform.Address) bool {
	return slices.ContainsFunc(m.calls, func(c *call) bool { return isIn(c.Address, address) })
}

// sent is all that the new module sends to one resource.
type sent struct {
	id       arm.ID
	body     arm.Value
	instance *terraform.Instance // the azapi_resource, or else the first that amends it
}

func sentBy(call string, after *terraform.Result) map[string]*sent {
	all := map[string]*sent{}
	for _, instance := range after.Instances {
		kind := instance.Address.Type
		if !isIn(call, instance.Address) || kind != azapi.Resource && kind != azapi.UpdateResource ||
			instance.Address.Data || instance.Written == cty.NilVal {
			continue
		}
		request := azapi.Decode(tfvalue.ToARM(instance.Written), "", instance.Address.String())
		// The module ignores changes to the pools in the cluster's body, and amends the default pool by itself.
		body := request.Body.Without(poolsPath)
		if earlier := all[request.ID.Key()]; earlier != nil {
			earlier.body = earlier.body.Merge(body)
		} else {
			all[request.ID.Key()] = &sent{request.ID, body, instance}
		}
	}
	return all
}

func (c *Comparison) compareDocuments(d *deployment, call string, after *terraform.Result) {
	all := sentBy(call, after)
	for _, deployed := range d.documents() {
		s := all[deployed.id.Key()]
		delete(all, deployed.id.Key())
		if s == nil {
			c.doubt(arm.Origin{}, "the new call is not known to manage %s", deployed.id)
			continue
		}
		c.Compared++
		c.compareDocument(deployed, s)
	}
	for _, s := range valuesByKey(all) {
		c.doubt(s.instance.Call, "%s is not known to be anything that is deployed", s.instance.Address)
	}
}

func nounOf(id arm.ID) check.Type { return check.Type(resourcetype.Of(id.Type()).Noun) }

func (c *Comparison) compareDocument(deployed *document, s *sent) {
	r := check.Resource{
		Address: s.instance.Address.String(), Type: nounOf(s.id), ID: s.id, Name: s.id.Name(), Origin: s.instance.Call,
	}
	amends := s.instance.Address.Type == azapi.UpdateResource
	importedID, _ := azapi.ImportedID(s.instance.ImportID)
	switch priorID := tfvalue.ToARM(cmp.Or(s.instance.Prior, cty.EmptyObjectVal)).Field("id").Text(); {
	case amends, s.instance.Imported && s.id.Equal(importedID):
	case !s.instance.Exists():
		c.doubt(r.Origin, "%s exists, and no moved or import block gives it to the new module", r.Address)
	case !s.id.Equal(arm.ID(priorID)) || s.id.Name() != arm.ID(priorID).Name():
		r.Action, r.Causes = aks.Replace, []string{"name"}
	}
	var omitted []string
	for _, d := range differences("", deployed.body.Without("name", "id"), s.body.Without("name")) {
		switch {
		case !d.To.WhollyKnown():
			c.doubt(r.Origin, "%s of %s is not known: pass --var or --var-file", d.Field, r.Address)
		case d.From.IsUnset() && d.To.Is("Disabled") && strings.HasPrefix(d.Field, "properties.ingressProfile."):
			c.Notes = append(c.Notes, "With application routing the new module needs two settings of the Gateway API, "+
				"which no state records. They are written as Disabled: correct them if you have enabled it with az.")
		case d.To.IsAbsent() && !isLeftToAzure(deployed, arm.Path(d.Field)):
			omitted = append(omitted, d.Field)
		case !d.To.IsAbsent():
			r.Action, r.Changes = max(r.Action, aks.Update), append(r.Changes, d)
			if slices.Contains(replacing, d.Field) && !amends {
				r.Action, r.Causes = aks.Replace, append(r.Causes, d.Field)
			}
		}
	}
	switch list := strings.Join(omitted, ", "); {
	case len(omitted) > 0 && amends:
		c.Notes = append(c.Notes, fmt.Sprintf("Not carried over: the new module has no input for %s of the default "+
			"pool. Azure keeps the values, but a new cluster would lack them.", list))
	case len(omitted) > 0:
		c.doubt(r.Origin, "%s no longer sends %s, and Azure may reset what is left out", r.Address, list)
	}
	c.doubtState(deployed, r.Origin)
	if r.Action != aks.None {
		c.Changes = append(c.Changes, r)
	}
}

// doubtState lists what a state cannot be relied on for.
func (c *Comparison) doubtState(d *document, at arm.Origin) {
	// The old module upgrades by a second resource, so the state of the first may lag behind Azure.
	version := map[arm.Type]arm.Path{arm.Clusters: clusterVersion, arm.Pools: poolVersion}[d.id.Type()]
	if given := d.given(version); version != "" && given.IsSet() && !same(given, d.body.Get(version)) {
		c.doubt(at, "the old call gives %s the version %s, and its state has %s: "+
			"run `terraform apply -refresh-only`, and make the two agree", d.id.Name(), given, d.body.Get(version))
	}
	if d.body.Get("properties.securityProfile.azureKeyVaultKms.keyVaultNetworkAccess").Is("Private") {
		c.doubt(at, "the state lacks the ID of the private vault that holds the KMS key: write it as "+
			"security_profile.azure_key_vault_kms.key_vault_resource_id")
	}
}

// replacing are the properties for which azapi, as the new module sets it up, replaces a resource.
var replacing = []string{"location", "properties.nodeResourceGroup", "properties.vmSize"}
