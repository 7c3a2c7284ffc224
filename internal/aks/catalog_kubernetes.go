package aks

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/slipway-aks/slipway/internal/arm"
)

// version is a Kubernetes version. One written as 1.33 is an alias for that
// minor's latest patch.
type version struct{ major, minor, patch int }

const anyPatch = -1

func parseVersion(text string) (version, bool) {
	parts := strings.Split(strings.TrimPrefix(text, "v"), ".")
	if len(parts) < 2 || len(parts) > 3 {
		return version{}, false
	}
	numbers := [3]int{2: anyPatch}
	for i, part := range parts {
		n, err := strconv.ParseUint(part, 10, 16)
		if err != nil {
			return version{}, false
		}
		numbers[i] = int(n)
	}
	return version{numbers[0], numbers[1], numbers[2]}, true
}

func (v version) String() string {
	if v.patch == anyPatch {
		return fmt.Sprintf("%d.%d", v.major, v.minor)
	}
	return fmt.Sprintf("%d.%d.%d", v.major, v.minor, v.patch)
}

// line returns v without its patch.
func (v version) line() version { return version{v.major, v.minor, anyPatch} }

// compare orders versions. An alias is level with every patch of its minor.
func (v version) compare(w version) int {
	if v.patch == anyPatch || w.patch == anyPatch {
		v, w = v.line(), w.line()
	}
	return cmp.Or(cmp.Compare(v.major, w.major), cmp.Compare(v.minor, w.minor), cmp.Compare(v.patch, w.patch))
}

// atLeast reports whether v is 1.minor or later.
func (v version) atLeast(minor int) bool { return v.compare(version{1, minor, anyPatch}) >= 0 }

// release is the life of one minor version in AKS. end and ltsEnd are the last
// days of support; ltsEnd is zero where there is no long-term support.
type release struct {
	minor                 int
	upstream, preview, ga time.Time
	end, ltsEnd           time.Time
	defaultFrom           time.Time
}

// calendar lists the releases, oldest first and without gaps.
var calendar = sync.OnceValue(func() []release {
	var releases []release
	for row := range catalogRows("kubernetes.tsv", 7) {
		v, _ := parseVersion(row[0])
		r := release{
			minor: v.minor, upstream: day(row[1]), preview: day(row[2]), ga: day(row[3]),
			end: lastDay(row[4]), ltsEnd: lastDay(row[5]), defaultFrom: day(row[6]),
		}
		if n := len(releases); n > 0 && releases[n-1].defaultFrom.IsZero() {
			releases[n-1].defaultFrom = lastDay(row[3])
		}
		releases = append(releases, r)
	}
	return releases
})

// lookupRelease returns the life of v's minor, unless that is newer than the
// catalog. One older than the catalog had ended by the time the oldest there did.
func lookupRelease(v version) (release, bool) {
	releases := calendar()
	oldest := releases[0]
	switch i := v.minor - oldest.minor; {
	case v.major > 1 || v.major == 1 && i >= len(releases):
		return release{}, false
	case v.major < 1 || i < 0:
		return release{minor: v.minor, end: oldest.end}, true
	default:
		return releases[i], true
	}
}

// defaultRelease returns what a cluster that names no version gets.
func defaultRelease(date time.Time) release {
	for _, r := range slices.Backward(calendar()) {
		if !r.defaultFrom.IsZero() && !date.Before(r.defaultFrom) {
			return r
		}
	}
	return calendar()[0]
}

func (r release) line() version { return version{1, r.minor, anyPatch} }

// latestPatch estimates the newest patch that AKS offers. The real one differs
// by region; upstream makes one a month, and AKS follows about two months behind.
func (r release) latestPatch(date time.Time) version {
	const lag, monthsOfPatches = 2, 14
	months := 12*(date.Year()-r.upstream.Year()) + int(date.Month()-r.upstream.Month())
	return version{1, r.minor, min(max(months-lag, 0), monthsOfPatches)}
}

// resolve returns the patch that v stands for.
func (v version) resolve(date time.Time) version {
	if v.patch != anyPatch {
		return v
	}
	if r, ok := lookupRelease(v); ok && v.major == 1 {
		return r.latestPatch(date)
	}
	return version{v.major, v.minor, 0}
}

// Version returns the Kubernetes version that a cluster was given, or else the
// one that it runs, or "" if neither is known.
func Version(cluster arm.Value) string {
	return cluster.Get("properties.kubernetesVersion").Or(cluster.Get("properties.currentKubernetesVersion")).Text()
}

// SupportEnds returns the last day on which AKS supports a cluster's version
// under its support plan, if the catalog has it.
func SupportEnds(cluster arm.Value) (time.Time, bool) {
	v, ok := parseVersion(Version(cluster))
	if !ok {
		return time.Time{}, false
	}
	r, ok := lookupRelease(v)
	plan := cluster.Get("properties.supportPlan")
	switch {
	case !ok || r.ga.IsZero() || plan.IsUnknown():
		return time.Time{}, false
	case plan.Is(longTermSupport) && !r.ltsEnd.IsZero():
		return r.ltsEnd, true
	default:
		return r.end, true
	}
}

// The support plans.
const (
	communitySupport = "KubernetesOfficial"
	longTermSupport  = "AKSLongTermSupport"
)
