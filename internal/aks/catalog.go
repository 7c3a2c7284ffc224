package aks

import (
	"embed"
	"iter"
	"strings"
	"time"
)

//go:embed catalog/*.tsv
var catalogFiles embed.FS

// CatalogDate returns the day on which the catalog was last brought up to date.
// What Azure has released since is beyond it.
func CatalogDate() time.Time { return day("2026-08-21") }

// Preload parses the catalog, for a caller that has time to spare before its first [Predict].
func Preload() { _, _, _, _ = schemas(), sizeRows(), allRules(), costTables() }

// catalogRows yields the rows of one of the catalog's tables, each padded to
// the given number of columns.
func catalogRows(name string, columns int) iter.Seq[[]string] {
	table, err := catalogFiles.ReadFile("catalog/" + name)
	if err != nil {
		panic(err)
	}
	return func(yield func([]string) bool) {
		for line := range strings.Lines(string(table)) {
			if line = strings.TrimRight(line, "\r\n"); line == "" || line[0] == '#' {
				continue
			}
			row := make([]string, columns)
			copy(row, strings.Split(line, "\t"))
			if !yield(row) {
				return
			}
		}
	}
}

// day parses a date in the source or the catalog. A month stands for its first
// day, and "" for the zero time.
func day(text string) time.Time {
	if text == "" {
		return time.Time{}
	}
	date, err := time.Parse(time.DateOnly[:len(text)], text)
	if err != nil {
		panic(err)
	}
	return date
}

// lastDay is day for the end of a period: a month stands for its last day.
func lastDay(text string) time.Time {
	if len(text) == len("2006-01") {
		return day(text).AddDate(0, 1, -1)
	}
	return day(text)
}
