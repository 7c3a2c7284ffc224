package forecast

import (
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
)

// Reader is a cluster or pool that takes a value from some place in the code.
type Reader struct {
	Cluster *Cluster
	Address string
}

// field is one that clusters or pools have, in the user's spelling and in ARM's.
type field struct {
	name string
	path arm.Path
}

// markShared gives each hop what its edits reach besides their own targets, as through a shared module or default.
// The forecast of subjects[i] is clusters[i].
func markShared(subjects []*subject, clusters []*Cluster) {
	readers := map[field]map[arm.Origin][]Reader{}
	for _, c := range clusters {
		for i := range c.Route {
			hop := &c.Route[i]
			for _, e := range hop.Edits {
				if e.path == "" || hop.MakesCopies() {
					continue
				}
				f := field{e.Field, e.path}
				if readers[f] == nil {
					readers[f] = readersOf(f, e.resourceType, subjects, clusters)
				}
				for _, reader := range readers[f][e.Origin] {
					isMeant := func(e Edit) bool {
						return reader == Reader{c, strings.ReplaceAll(e.Address, copyPrefix, "")}
					}
					if !slices.ContainsFunc(hop.Edits, isMeant) && !slices.Contains(hop.AlsoReaches, reader) {
						hop.AlsoReaches = append(hop.AlsoReaches, reader)
					}
				}
			}
		}
	}
}

// readersOf returns the resources of a type by the place from which they take a field, or would.
func readersOf(f field, of arm.Type, subjects []*subject, clusters []*Cluster) map[arm.Origin][]Reader {
	readers := map[arm.Origin][]Reader{}
	for i, s := range subjects {
		for _, d := range s.Declarations {
			if d.IsCode() && d.ID.Type().Is(of) {
				origin, _ := d.Place(f.name, f.path)
				origin, _ = d.Editable(origin)
				readers[origin] = append(readers[origin], Reader{clusters[i], s.clean(d.Address)})
			}
		}
	}
	delete(readers, arm.Origin{})
	return readers
}
