package aks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/aks/catalog"
	"github.com/slipway-aks/slipway/internal/aks/resource"
	"github.com/slipway-aks/slipway/internal/arm"
)

// UnnamedPool stands in an ID for the name of the pool that its cluster lists with an unknown name.
var UnnamedPool = resource.UnnamedPool

// PoolIndex returns the position of a pool in a cluster's [InlinePools].
func PoolIndex(cluster arm.Value, name string) (int, bool) { return resource.PoolIndex(cluster, name) }

// PoolOf returns one of a cluster's pools as a resource of its own, or an absent value.
func PoolOf(clusterID arm.ID, cluster arm.Value, name string) arm.Value {
	i, ok := PoolIndex(cluster, name)
	if !ok {
		return arm.Value{}
	}
	profile := cluster.Get(InlinePools).Item(i)
	return resource.AsPool(clusterID.Pool(cmp.Or(profile.Field("name").Text(), name)), profile)
}

// PoolsOf returns those of a cluster's pools whose names are known, as resources of their own.
func PoolsOf(clusterID arm.ID, cluster arm.Value) []arm.Resource {
	var pools []arm.Resource
	for _, profile := range cluster.Get(InlinePools).Items() {
		if name := profile.Field("name"); name.IsSet() {
			id := clusterID.Pool(name.Text())
			pools = append(pools, arm.Resource{ID: id, Body: resource.AsPool(id, profile)})
		}
	}
	return pools
}

// Project returns a stored resource as a GET at an api-version shows it: with
// only the properties of that version, and without passwords.
func Project(t arm.Type, body arm.Value, apiVersion string) arm.Value {
	s := catalog.SchemaOf(t)
	if s == nil {
		return body
	}
	if t.Is(arm.Clusters) {
		for _, path := range writeOnly {
			if !body.Get(path).IsAbsent() {
				body = body.Without(path)
			}
		}
	}
	a := catalog.LookupAPI(apiVersion)
	if t.Is(arm.Clusters) {
		body = withSKUNamesOf(a, body)
	}
	for key, v := range body.Fields() {
		if f := s.Member(key).In(a); f != nil && f.Flag == "lower-case" {
			body = body.Without(arm.Path(key)).With(arm.Path(strings.ToLower(key)), v)
		}
	}
	return filter(s, body, func(s *catalog.Schema, v arm.Value) bool {
		f := s.In(a)
		if f == nil {
			return a.Newer && s == nil
		}
		// Before it had a name, having no policy engine was shown by having no value.
		return f.Flag != "withheld" && (s.Name != "networkPolicy" || !v.Is("none") || f.Allows(v))
	})
}

// withSKUNamesOf gives a cluster's SKU and tier the names that an api-version has for them.
func withSKUNamesOf(a catalog.API, cluster arm.Value) arm.Value {
	for key, synonyms := range map[string][]string{"name": {"Basic", "Base"}, "tier": {"Paid", "Standard"}} {
		path, form := arm.Path("sku").Key(key), catalog.SchemaOf(arm.Clusters).Member("sku").Member(key).In(a)
		if v := cluster.Get(path); form == nil || !v.Is(synonyms...) || form.Allows(v) {
			continue
		}
		for _, name := range synonyms {
			if form.Allows(arm.String(name)) {
				cluster = cluster.With(path, arm.String(name))
			}
		}
	}
	return cluster
}

// writeOnly lists what AKS takes and never gives back.
var writeOnly = []arm.Path{
	"properties.servicePrincipalProfile.secret",
	"properties.windowsProfile.adminPassword",
	"properties.aadProfile.serverAppSecret",
}

// IsWriteOnly reports whether AKS never gives back a cluster's property, in any letter case.
func IsWriteOnly(path arm.Path) bool {
	return slices.ContainsFunc(writeOnly, func(secret arm.Path) bool {
		return strings.EqualFold(string(secret), string(path))
	})
}

// Concealed returns a request's body with what AKS never gives back marked as secret, in any letter case.
func Concealed(body arm.Value) arm.Value {
	for path, leaf := range body.Leaves() {
		if leaf.Kind() == arm.KindString && IsWriteOnly(path) {
			body = body.With(path, leaf.Secret())
		}
	}
	return body
}

// Writable returns a resource without what only Azure sets, ready to be changed and sent back.
func Writable(t arm.Type, body arm.Value) arm.Value {
	return filter(catalog.SchemaOf(t), body, func(s *catalog.Schema, _ arm.Value) bool {
		return s.Latest() == nil || !s.Latest().ReadOnly()
	})
}

// filter returns v with only those of its parts, at any depth, that keep accepts.
func filter(s *catalog.Schema, v arm.Value, keep func(*catalog.Schema, arm.Value) bool) arm.Value {
	if s == nil || s.Members == nil && s.Element == nil || v.Len() == 0 {
		return v
	}
	return v.Map(func(key string, item arm.Value) arm.Value {
		m := s.Member(key)
		if key == resource.EstimatesKey || !keep(m, item) {
			return arm.Value{}
		}
		return filter(m, item, keep)
	})
}

// WithPower returns a cluster after it has been started or stopped.
func WithPower(cluster arm.Value, running bool) arm.Value {
	state := resource.Object("code", "Stopped")
	if running {
		state = resource.Object("code", "Running")
	}
	pools := cluster.Get(InlinePools).Map(func(_ string, profile arm.Value) arm.Value {
		return profile.With("powerState", state)
	})
	return cluster.With("properties.powerState", state).With(InlinePools, pools)
}
