package schema

import (
	"cmp"
	"fmt"
	"time"

	goversion "github.com/hashicorp/go-version"
)

// Version is a release of azurerm, or Slipway's provider.
type Version struct {
	Major, Minor int
	slipway      bool
}

// SlipwaySource is the source address of our provider.
const SlipwaySource = "slipway.internal/slipway/slipway"

// Versions with a meaning of their own.
var (
	// Slipway is our provider. It takes every spelling, and otherwise compares
	// as the release that it stands in for.
	Slipway = Version{Major: 4, Minor: 74, slipway: true}
	// Reference is the release that Slipway is tested against, and goes back to.
	Reference = Version{Major: 4, Minor: 74}
	// Oldest is the first release that the table knows.
	Oldest = v3
	// Newest is the last release that the table knows.
	Newest = Version{Major: 5, Minor: 2}
)

// The first release of each major that the table knows.
var v3, v4, v5 = Version{Major: 3}, Version{Major: 4}, Version{Major: 5}

// Releases returns every release that the table knows, oldest first.
func Releases() []Version {
	var releases []Version
	for major := v3.Major; major <= Newest.Major; major++ {
		for minor := range LastOf(major).Minor + 1 {
			releases = append(releases, Version{Major: major, Minor: minor})
		}
	}
	return releases
}

// NewestOn returns the last known release of the newest major that was out on a day.
func NewestOn(date time.Time) Version {
	major := v3.Major
	for _, released := range []string{"2024-08-22", "2026-07-27"} {
		if date.Format(time.DateOnly) >= released {
			major++
		}
	}
	return LastOf(major)
}

// LastOf returns the last known release of a major version.
func LastOf(major int) Version {
	return Version{Major: major, Minor: lastMinors[major]}
}

var lastMinors = map[int]int{2: 99, 3: 117, 4: 81, Newest.Major: Newest.Minor}

// ParseVersion reads "4.74.0", "4.74", or "4", which means the last known 4.
func ParseVersion(text string) (Version, error) {
	parsed, err := goversion.NewVersion(text)
	if err != nil {
		return Version{}, fmt.Errorf("%q is not an azurerm version, such as 4.74.0", text)
	}
	segments := parsed.Segments()
	if fmt.Sprint(segments[0]) == text {
		return LastOf(segments[0]), nil
	}
	return Version{Major: segments[0], Minor: segments[1]}, nil
}

// IsSlipway reports whether v is our provider.
func (v Version) IsSlipway() bool { return v.slipway }

// AtLeast reports whether v is the given release or a later one.
func (v Version) AtLeast(major, minor int) bool {
	return !v.before(Version{Major: major, Minor: minor})
}

func (v Version) before(other Version) bool { return v.compare(other) < 0 }

func (v Version) compare(other Version) int {
	return cmp.Or(cmp.Compare(v.Major, other.Major), cmp.Compare(v.Minor, other.Minor))
}

func (v Version) String() string {
	if v.slipway {
		return "Slipway"
	}
	return fmt.Sprintf("azurerm %d.%d", v.Major, v.Minor)
}
