package aks

import (
	"regexp"
	"strings"
	"sync"
	"time"
)

// api is what the catalog says of an api-version.
type api struct {
	date    string // the version without its suffix
	preview bool
	known   bool      // the catalog lists it
	newer   bool      // it is well formed, and later than all of its kind in the catalog
	end     time.Time // the day on which it stops working, if one is announced
}

type apiCatalog struct {
	byName                      map[string]api
	newestStable, newestPreview string
}

const previewSuffix = "-preview"

var apiVersions = sync.OnceValue(func() apiCatalog {
	c := apiCatalog{byName: map[string]api{}}
	for row := range catalogRows("apiversions.tsv", 2) {
		date, preview := strings.CutSuffix(row[0], previewSuffix)
		c.byName[row[0]] = api{date: date, preview: preview, known: true, end: day(row[1])}
		if preview {
			c.newestPreview = date
		} else {
			c.newestStable = date
		}
	}
	return c
})

var apiDate = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d{4}-\d\d-\d\d$`) })

func lookupAPI(name string) api {
	c, name := apiVersions(), strings.ToLower(name)
	if a, ok := c.byName[name]; ok {
		return a
	}
	date, preview := strings.CutSuffix(name, previewSuffix)
	newest := c.newestStable
	if preview {
		newest = c.newestPreview
	}
	return api{date: date, preview: preview, newer: date > newest && apiDate().MatchString(date)}
}

// apiAtLeast reports whether an api-version, stable or preview, is of the given date or later.
func apiAtLeast(name, date string) bool { return name >= date }

// described reports whether the catalog lists the api-version's properties.
func (a api) described() bool { return a.known && a.date >= "2022-01-01" }

// stableAPIOn returns the newest stable api-version that is surely served on a
// day: a version goes live a few months after the date in its name.
func stableAPIOn(date time.Time) string {
	limit, newest := date.AddDate(0, -3, 0).Format(time.DateOnly), "2022-01-01"
	for _, a := range apiVersions().byName {
		if !a.preview && a.date <= limit {
			newest = max(newest, a.date)
		}
	}
	return newest
}
