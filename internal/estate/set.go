package estate

import (
	"maps"
	"slices"
)

// set is a set of names.
type set map[string]bool

func setOf(names []string) set {
	s := make(set, len(names))
	for _, name := range names {
		s[name] = true
	}
	return s
}

// and returns the names that are in both.
func (s set) and(other set) set {
	both := set{}
	for name := range s {
		if other[name] {
			both[name] = true
		}
	}
	return both
}

// without returns the names that other lacks.
func (s set) without(other set) set {
	rest := set{}
	for name := range s {
		if !other[name] {
			rest[name] = true
		}
	}
	return rest
}

func (s set) with(names ...string) set { return setOf(slices.AppendSeq(names, maps.Keys(s))) }

// shares returns how many names are in both.
func (s set) shares(other set) (n int) {
	for name := range s {
		n += count(other[name])
	}
	return n
}

func (s set) within(other set) bool { return len(s) <= len(other) && s.shares(other) == len(s) }
func (s set) meets(other set) bool  { return s.shares(other) > 0 }
