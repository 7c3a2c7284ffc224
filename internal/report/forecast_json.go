package report

import (
	"cmp"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"

	"github.com/slipway-aks/slipway/internal/aks/support"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/forecast"
)

// The keys below are a promise to programs, as those of a check are.
type (
	jsonForecast struct {
		FormatVersion string                `json:"format_version"`
		AsOf          string                `json:"as_of"`
		Until         string                `json:"until"`
		CatalogDate   string                `json:"catalog_date"`
		Complete      bool                  `json:"complete"`
		Items         []jsonItem            `json:"items"`
		Clusters      []jsonForecastCluster `json:"clusters"`
		Unread        []jsonUnchecked       `json:"unread"`
		Limits        []string              `json:"limits"`
	}
	jsonItem struct {
		Date      string        `json:"date"`
		OrEarlier bool          `json:"or_earlier,omitempty"`
		Overdue   bool          `json:"overdue"`
		ByChannel bool          `json:"by_channel"`
		Cluster   string        `json:"cluster"`
		Kind      support.Kind  `json:"kind"`
		Subject   string        `json:"subject"`
		Event     support.Event `json:"event"`
		Pools     []string      `json:"pools,omitempty"`
		AfterHop  int           `json:"after_hop,omitempty"`
		Rule      string        `json:"rule"`
		Link      string        `json:"link"`
	}
	jsonForecastCluster struct {
		Label string `json:"cluster"`
		jsonRoot
		Name            string    `json:"name,omitempty"`
		ID              arm.ID    `json:"id,omitempty"`
		Address         string    `json:"address,omitempty"`
		Live            bool      `json:"live"`
		Version         string    `json:"version,omitempty"`
		Channel         string    `json:"channel,omitempty"`
		LongTermSupport bool      `json:"long_term_support"`
		Status          string    `json:"status"`
		Route           []jsonHop `json:"route"`
		Unknown         []string  `json:"unknown,omitempty"`
		Notes           []string  `json:"notes,omitempty"`
	}
	jsonHop struct {
		Does      string           `json:"does"`
		For       string           `json:"for"`
		From      string           `json:"from"`
		By        string           `json:"by"`
		How       forecast.How     `json:"how"`
		Why       string           `json:"why,omitempty"`
		Commands  []string         `json:"commands,omitempty"`
		Edits     []jsonEdit       `json:"edits,omitempty"`
		Shared    []string         `json:"shared,omitempty"`
		ByHand    string           `json:"by_hand,omitempty"`
		Judged    bool             `json:"judged"`
		Blocked   bool             `json:"blocked"`
		Obstacles []jsonObstacle   `json:"obstacles,omitempty"`
		Nodes     []jsonPoolEffect `json:"nodes,omitempty"`
		Hazards   []string         `json:"hazards,omitempty"`
		Unknown   []string         `json:"unknown,omitempty"`
	}
	jsonEdit struct {
		Address  string    `json:"address"`
		Field    string    `json:"field"`
		Value    arm.Value `json:"value"`
		New      bool      `json:"new,omitempty"`
		InModule bool      `json:"in_module,omitempty"`
		jsonPlace
	}
	jsonObstacle struct {
		Rule    string `json:"rule"`
		Certain bool   `json:"certain"`
		Message string `json:"message"`
		Fix     string `json:"fix,omitempty"`
	}
	jsonPoolEffect struct {
		Pool string `json:"pool"`
		jsonCount
		Reimages int    `json:"reimages"`
		NewPool  string `json:"replaced_by,omitempty"`
		Surge    int    `json:"surge,omitempty"`
		FromOS   string `json:"from_os,omitempty"`
		ToOS     string `json:"to_os,omitempty"`
	}
)

func forecastJSON(w io.Writer, f *forecast.Forecast) error {
	v := newForecastView(f)
	out := jsonForecast{
		FormatVersion: "1.0", AsOf: day(f.AsOf), Until: day(f.Until), CatalogDate: day(f.Catalog.Date),
		Complete: f.IsComplete(), Limits: v.limits(),
		Items: []jsonItem{}, Clusters: []jsonForecastCluster{}, Unread: []jsonUnchecked{},
	}
	for _, c := range f.Clusters {
		for _, item := range c.Items {
			out.Items = append(out.Items, jsonItem{
				Date: day(item.Date), OrEarlier: item.OrEarlier, Overdue: item.Overdue, ByChannel: item.ByChannel,
				Cluster: v.labels[c], Kind: item.Kind, Subject: item.Subject, Event: item.Event, Pools: item.Pools,
				AfterHop: item.AfterHop, Rule: item.Rule, Link: item.Link,
			})
		}
		out.Clusters = append(out.Clusters, v.clusterJSON(c))
	}
	slices.SortStableFunc(out.Items, func(a, b jsonItem) int {
		switch {
		case a.Overdue == b.Overdue:
			return cmp.Compare(a.Date, b.Date)
		case a.Overdue:
			return -1
		default:
			return 1
		}
	})
	for _, u := range f.Unread {
		root := jsonRoot{filepath.ToSlash(u.Root), u.Environment}
		out.Unread = append(out.Unread, jsonUnchecked{root, u.Address, u.Reason, placeJSON(u.Origin), nil})
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(out)
}

func (v forecastView) clusterJSON(c *forecast.Cluster) jsonForecastCluster {
	out := jsonForecastCluster{
		Label: v.labels[c], jsonRoot: jsonRoot{filepath.ToSlash(c.Root), c.Environment}, Name: c.Name, ID: c.ID,
		Address: c.Address, Live: c.IsLive, Version: c.Version, Channel: c.Channel, LongTermSupport: c.LongTermSupport,
		Status: c.Status().String(), Route: []jsonHop{}, Unknown: c.Unknown, Notes: c.Notes,
	}
	for _, hop := range c.Route {
		out.Route = append(out.Route, v.hopJSON(c, hop))
	}
	return out
}

func (v forecastView) hopJSON(c *forecast.Cluster, hop forecast.Hop) jsonHop {
	out := jsonHop{
		Does: hop.Does, For: hop.For.Subject, From: day(hop.Day), By: day(hop.For.Date), How: hop.How, Why: hop.Why,
		Commands: hop.Commands, ByHand: hop.ByHand, Judged: len(hop.Operations) > 0, Blocked: hop.IsBlocked(),
		Shared: v.alsoReached(c, hop), Hazards: hop.Hazards, Unknown: hop.Unknown,
	}
	for _, e := range hop.Edits {
		out.Edits = append(out.Edits, jsonEdit{
			e.Address, e.Field, public(e.Value), e.IsNew, e.InModule, placeJSON(e.Origin),
		})
	}
	for _, o := range hop.Obstacles {
		out.Obstacles = append(out.Obstacles, jsonObstacle{o.Rule, o.IsCertain, o.Problem, o.Fix})
	}
	for _, e := range hop.Pools {
		out.Nodes = append(out.Nodes, jsonPoolEffect{
			e.Pool, countJSON(effectCount(e)), e.Reimage, e.NewPool, e.Surge, e.FromOS, e.ToOS,
		})
	}
	return out
}
