package avm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm/schema"
	"github.com/slipway-aks/slipway/internal/hcltext"
	"github.com/slipway-aks/slipway/internal/migrate/source"
)

// clusterAttribute returns an attribute of the old cluster, such as .kubelet_identity[0].object_id.
//
// Most of the new module's outputs are not known while the move is planned, so a role assignment or a provider that
// read one would be replaced or fail. azurerm's data source has the old attributes in their old shape, and is known.
func (c *call) clusterAttribute(steps string) string {
	switch steps {
	case ".id":
		return c.Address + ".resource_id"
	case ".name":
		return c.Address + ".name"
	case ".portal_fqdn":
		return c.Address + ".azure_portal_fqdn"
	case ".web_app_routing[0].web_app_routing_identity":
		return "[for it in [" + c.Address + ".ingress_profile_web_app_routing_identity] : " +
			"{ client_id = it.clientId, object_id = it.objectId, user_assigned_identity_id = it.resourceId }]"
	}
	return c.clusterData + steps
}

// networkProfile is the one output of which the data source has only a part.
const networkProfile = "network_profile"

func reportsOfNetwork(attribute string) bool {
	reported := schema.ClusterData.Encode(schema.Reference, arm.Object()).GetAttr(networkProfile)
	return reported.Type().ElementType().HasAttribute(attribute)
}

// asReported returns the state of a cluster as the data source reads it.
func asReported(cluster cty.Value) map[string]cty.Value {
	attributes := cluster.AsValueMap()
	reported := schema.ClusterData.Encode(schema.Reference, schema.Cluster.DecodeState(cluster))
	attributes[networkProfile] = reported.GetAttr(networkProfile)
	return attributes
}

// dataBlocks returns the data sources that stand for the cluster and its subscription, if some source reads them.
func (c *call) dataBlocks(readIn string) (blocks []string) {
	header := func(address string) string {
		names := strings.Split(address, ".")
		return fmt.Sprintf("data %q %q ", names[1], names[2])
	}
	provider := c.providerLines(schema.Cluster.Name)
	if mentions(readIn, c.clientConfig) {
		blocks = append(blocks, header(c.clientConfig)+braces(provider))
	}
	if mentions(readIn, c.clusterData) {
		blocks = append(blocks, "# Unlike the module's outputs, this is known while the cluster changes.\n"+
			"# It goes by the ID, so that it waits for a cluster that is yet to be made.\n"+
			header(c.clusterData)+braces(append(provider,
			"name = basename("+c.Address+".resource_id)",
			`resource_group_name = split("/", `+c.Address+".resource_id)[4]",
		)))
	}
	return blocks
}

// output returns what stands for an output of the old module, or "" if nothing does.
func (c *call) output(name string) string {
	definition, ok := c.old.outputs[name]
	if !ok {
		return ""
	}
	if name == "node_pool_name" {
		return "{ for key, pool in " + c.Address + ".agentpool_resource_ids : key => pool.name }"
	}
	r := request{name: name, candidates: []string{definition}}
	for _, d := range c.deployments {
		s := sample{deployment: d}
		r.wanted = append(r.wanted, wanted{s, s.evaluate(c.Name, definition)})
	}
	if text, ok := c.translate(definition, r); ok && !isConstant(text) && !strings.Contains(definition, "?") {
		return text
	}
	if text, ok := c.reuse(r); ok {
		return text
	}
	if allEmpty := !slices.ContainsFunc(r.wanted, func(w wanted) bool { return !w.value.IsEmpty() }); allEmpty {
		return literal(c.file, r.wanted[0].value)
	}
	return ""
}

// rewriteReads makes what reads the old module's outputs in a file read their successors.
func (c *call) rewriteReads(f *source.File) {
	body, diagnostics := hcltext.ParseConfig([]byte(f.Text()), f.Path)
	if !diagnostics.HasErrors() {
		c.rewriteReadsIn(f, body)
	}
}

func (c *call) rewriteReadsIn(f *source.File, body *hclsyntax.Body) {
	for _, block := range body.Blocks {
		if block.Type == "import" {
			c.leaveImport(f, block)
		}
		if block.Type != "moved" && block.Type != "removed" {
			c.rewriteReadsIn(f, block.Body)
		}
	}
	for _, name := range sortedKeys(body.Attributes) {
		for _, reference := range body.Attributes[name].Expr.Variables() {
			if len(reference) > 1 && reference.RootName() == "module" && stepName(reference[1]) == c.Name {
				c.rewriteRead(f, reference, name)
			}
		}
	}
}

// leaveImport lists an import block that aims at a resource of the old module, since the plan would fail on it.
func (c *call) leaveImport(f *source.File, block *hclsyntax.Block) {
	to := block.Body.Attributes["to"]
	if to == nil {
		return
	}
	at := to.Expr.Range()
	target := f.At(at.Start.Byte, at.End.Byte)
	if inner, ok := strings.CutPrefix(target.Text(), c.Address+"."); ok && !strings.HasPrefix(inner, "module.") {
		c.leaveAt(target.Mark(), "remove this import block, whose target is gone")
	}
}

func (c *call) rewriteRead(f *source.File, reference hcl.Traversal, argument string) {
	at := reference[:min(3, len(reference))].SourceRange()
	read := f.At(at.Start.Byte, at.End.Byte)
	switch {
	case argument == "depends_on":
		if len(reference) > 2 {
			read.Replace(c.Address)
		}
	case len(reference) == 2:
		c.leaveAt(read.Mark(), "%s is read whole here, and the new module has other outputs", c.Address)
	case c.old.outputs[stepName(reference[2])] == "": // it is the new module's, or no output at all
	default:
		name := stepName(reference[2])
		if name == networkProfile && len(reference) > 4 && !reportsOfNetwork(stepName(reference[4])) {
			c.leaveAt(read.Mark(), "azurerm's data source has no %s in its %s", stepName(reference[4]), name)
		}
		if successor := c.output(name); successor != "" {
			read.Replace(operand(successor))
			c.noteOutput(name)
		} else {
			c.leaveAt(read.Mark(), "the output %s has no successor in the same shape", name)
		}
	}
}

// noteOutput tells of the outputs whose successors hold less.
func (c *call) noteOutput(name string) {
	switch name {
	case "cluster_portal_fqdn":
		c.note("Not carried over: cluster_portal_fqdn is now azure_portal_fqdn, which version %s leaves null.", Version)
	case networkProfile:
		c.note("Not carried over: network_profile now comes from azurerm's data source, which has fewer attributes.")
	}
}
