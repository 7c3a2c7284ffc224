package check

import (
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/template"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// gatewayRules are the blocks of an azurerm_application_gateway that the ingress controller writes.
var gatewayRules = []string{"backend_address_pool", "backend_http_settings", "http_listener", "request_routing_rule"}

// contestedGateways reports the gateways whose rules both Terraform and the ingress add-on write.
func (r root) contestedGateways(instances []*terraform.Instance) (findings []Finding) {
	for _, gateway := range instances {
		if gateway.Address.Type != "azurerm_application_gateway" || !isConfigured(gateway) {
			continue
		}
		id := attribute(gateway.Planned(), "id")
		user := slices.IndexFunc(r.managed, func(m *managed) bool {
			given := m.ingressGateway()
			return given.Identical(id) || given.IsSet() && id.Is(given.Text())
		})
		managedByBoth := slices.DeleteFunc(slices.Clone(gatewayRules), func(block string) bool {
			return azurerm.Covers(gateway.Ignored, block)
		})
		if user < 0 || len(managedByBoth) == 0 {
			continue
		}
		findings = append(findings, Finding{Address: gateway.Address.String(), Finding: finding.Finding{
			Rule: gatewayReset, Field: "lifecycle.ignore_changes", Origin: gateway.Origin,
			Related: []finding.Place{r.managed[user].place()},
			Problem: finding.Textf("This is the gateway_id of %s, whose ingress controller writes its %s. "+
				"Each apply puts back what is written here, which takes every ingress offline.",
				r.managed[user].title(), finding.Series(managedByBoth)),
			Fix: finding.Textf("Add lifecycle { ignore_changes = [%s, frontend_port, probe, redirect_configuration, "+
				"ssl_certificate, url_path_map, tags] }.", strings.Join(gatewayRules, ", ")),
		}})
	}
	return findings
}

// ingressGateway returns the ID of the gateway that a cluster's ingress add-on is given.
func (m *managed) ingressGateway() arm.Value {
	switch {
	case m.Type != Cluster:
		return arm.Value{}
	case m.planned != nil:
		return m.planned.Arguments.Get("ingress_application_gateway.gateway_id")
	default:
		return ingressGatewayIn(m.body)
	}
}

func ingressGatewayIn(cluster arm.Value) arm.Value {
	addon := cluster.Get("properties.addonProfiles.ingressApplicationGateway")
	if !addon.Field("enabled").IsTrue() {
		return arm.Value{}
	}
	return addon.Get("config.applicationGatewayId")
}

// resetGateways reports the gateways whose rules both the template and the ingress add-on write.
func resetGateways(result *template.Result, written map[string]*template.Resource) (findings []Finding) {
	for i := range result.Resources {
		cluster := &result.Resources[i]
		id, _ := ingressGatewayIn(cluster.Body).ID()
		gateway := written[id.Key()]
		// Rules that are not known may have been read from the running gateway.
		if gateway == nil || gateway.OnlyIfNew || !gateway.Body.Get("properties.requestRoutingRules").IsSet() {
			continue
		}
		findings = append(findings, Finding{Address: gateway.Address, Finding: finding.Finding{
			Rule: gatewayReset, Field: "properties.requestRoutingRules", Origin: gateway.Origin,
			Problem: finding.Textf("This is the applicationGatewayId of %s, whose ingress controller writes its "+
				"httpListeners, backendAddressPools and requestRoutingRules. "+
				"Each deployment puts back what is written here, which takes every ingress offline.", cluster.Address),
			Fix: finding.Plain("Deploy the gateway only once: give it @onlyIfNotExists() or a condition, " +
				"or refer to it as existing."),
		}})
	}
	return findings
}
