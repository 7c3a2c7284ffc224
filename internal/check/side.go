package check

import (
	"time"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
)

// side is one input on its way to Azure: either what is deployed, or the change
// under check. A front end reads the input and calls send, report, skip and hide.
type side struct {
	Input
	date time.Time
	// world is what Azure holds. The deployed side fills it for the other.
	world *arm.Inventory

	writes  []write
	result  Result
	secrets []arm.Value
}

// write is one ARM request, for a resource of any type.
type write struct {
	ID         arm.ID // parts that are not known hold an [arm.Placeholder]
	APIVersion string
	Body       arm.Value // its values carry their origins and secrecy
	Spell      aks.Speller

	Address string
	Origin  arm.Origin // where the resource is declared
}

// send hands in a request, in the order of deployment. AKS's own resources are
// judged once the whole input is read, so that rules see every neighbour.
func (s *side) send(w write) {
	s.hide(w.Body)
	if typeOf(w.ID) == "" {
		s.world.Put(w.ID, w.Body)
		return
	}
	s.writes = append(s.writes, w)
}

// report adds a finding of the front end's own.
func (s *side) report(address string, f arm.Finding) {
	s.result.Findings = append(s.result.Findings, Finding{Finding: f, Address: address})
}

// skip records something that could not be judged.
func (s *side) skip(address string, u arm.Unchecked) {
	s.result.Unchecked = append(s.result.Unchecked, Unchecked{Address: address, Reason: u.Reason, Origin: u.Origin})
}

// hide keeps the secret parts of values out of every message and excerpt.
func (s *side) hide(values ...arm.Value) {
	for _, v := range values {
		if v.HasSecret() {
			s.secrets = append(s.secrets, v)
		}
	}
}

// typeOf returns the type that id is reported as, or "" for a neighbour.
func typeOf(id arm.ID) Type {
	switch t := id.Type(); {
	case t.Is(aks.Clusters):
		return Cluster
	case t.Is(aks.Pools):
		return Pool
	case t.Is(aks.MaintenanceWindows):
		return MaintenanceWindow
	default:
		return ""
	}
}
