package catalog

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-aks/slipway/internal/wildcard"
)

// Role is a role definition. A built-in one has only the actions that concern a cluster's surroundings.
type Role struct {
	ID, Name    string // the ID is a GUID
	Permissions []Permission
}

// Permission is what a role allows, as patterns in which * stands for any text.
type Permission struct{ Actions, NotActions, DataActions, NotDataActions []string }

// Allows reports whether the role allows an action of the control plane.
func (r Role) Allows(action string) bool {
	return slices.ContainsFunc(r.Permissions, func(p Permission) bool {
		return matchesAny(p.Actions, action) && !matchesAny(p.NotActions, action)
	})
}

// AllowsData reports whether the role allows an action on data, such as the use of a key. Owner allows none.
func (r Role) AllowsData(action string) bool {
	return slices.ContainsFunc(r.Permissions, func(p Permission) bool {
		return matchesAny(p.DataActions, action) && !matchesAny(p.NotDataActions, action)
	})
}

func matchesAny(patterns []string, action string) bool {
	action = strings.ToLower(action)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = strings.ToLower(pattern)
		// A whole segment of * also stands for none, as in Managed Identity Operator's */assign/action.
		return wildcard.Match(pattern, action) || wildcard.Match(strings.ReplaceAll(pattern, "/*/", "/"), action)
	})
}

// Roles returns the built-in roles in order of name. The caller must not change them.
func Roles() []Role { return builtInRoles() }

var (
	//go:embed roles.tsv
	rolesText string

	roleRows     = sync.OnceValue(func() []string { return splitRows(rolesText) })
	builtInRoles = sync.OnceValue(func() []Role { return parseRoles(roleRows()) })

	roleRowsByKey = sync.OnceValue(func() map[string][]string {
		byKey := make(map[string][]string, 2*len(roleRows()))
		for _, line := range roleRows() {
			id, rest, _ := strings.Cut(line, "\t")
			name, _, _ := strings.Cut(rest, "\t")
			name = strings.ToLower(name)
			byKey[id], byKey[name] = append(byKey[id], line), append(byKey[name], line)
		}
		return byKey
	})
)

// parseRoles reads rows in which those of one role follow each other.
func parseRoles(lines []string) (roles []Role) {
	for _, line := range lines {
		var row [6]string
		copy(row[:], strings.Split(line, "\t"))
		if len(roles) == 0 || roles[len(roles)-1].ID != row[0] {
			roles = append(roles, Role{ID: row[0], Name: row[1]})
		}
		last := &roles[len(roles)-1]
		last.Permissions = append(last.Permissions, Permission{
			strings.Fields(row[2]), strings.Fields(row[3]), strings.Fields(row[4]), strings.Fields(row[5]),
		})
	}
	return roles
}

// LookupRole finds a built-in role by its GUID or its name, in any letter case. One
// that is missing may be a custom role, or newer than the table.
func LookupRole(key string) (Role, bool) {
	lines := roleRowsByKey()[strings.ToLower(key)] // only these are parsed, since most checks need one or two roles
	if len(lines) == 0 {
		return Role{}, false
	}
	return parseRoles(lines)[0], true
}
