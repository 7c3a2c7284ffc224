package finding_test

import (
	"testing"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
)

func TestOnlyAClusterIsRefusedByAKS(t *testing.T) {
	rule := &finding.Rule{Outcome: finding.Refused, Evidence: finding.Evidence{Grade: finding.Enforced}}
	group := arm.GroupID("s", "g")
	cluster := group.Resource(arm.Clusters, "c")
	for id, want := range map[arm.ID]string{
		cluster: "AKS", cluster.Pool("p"): "AKS", cluster.Window("w"): "AKS",
		group.Resource(arm.Registries, "n"):        "Azure",
		cluster.Resource(arm.RoleAssignments, "n"): "Azure",
		cluster.Pool("p").Resource(arm.Locks, "n"): "Azure",
	} {
		f := finding.Finding{Rule: rule, Resource: id, Problem: finding.Plain("No.")}
		if f.Message() != "No. "+want+" will refuse the request." {
			t.Errorf("of %s it says %q", id, f.Message())
		}
	}
}
