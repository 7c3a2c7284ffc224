package aks

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
)

//go:embed sizes.tsv
var sizesTable string

// machineSize is what the rules and defaults need to know of a VM size.
type machineSize struct {
	vCPUs    int
	memoryGB float64
	// Local storage that can hold an ephemeral OS disk. Unless storageListed,
	// the size takes such a disk but the table does not say how large.
	cacheGiB, tempGiB, nvmeGiB int
	storageListed              bool
}

// ephemeralGiB returns the largest ephemeral OS disk that the size is known to hold.
func (m machineSize) ephemeralGiB() int { return max(m.cacheGiB, m.tempGiB, m.nvmeGiB) }

var sizeRows = sync.OnceValue(func() map[string]string {
	rows := map[string]string{}
	for line := range strings.Lines(sizesTable) {
		if name, row, _ := strings.Cut(strings.TrimSpace(line), "\t"); !strings.HasPrefix(name, "#") {
			rows[strings.ToLower(name)] = row
		}
	}
	return rows
})

// lookupSize finds a VM size in any letter case. One that is missing may be
// newer than the table.
func lookupSize(name string) (machineSize, bool) {
	row, ok := sizeRows()[strings.ToLower(name)]
	if !ok {
		return machineSize{}, false
	}
	var figures [5]float64
	columns := strings.Split(row, "\t")
	for i, column := range columns {
		figures[i], _ = strconv.ParseFloat(column, 64) // a test parses every row
	}
	return machineSize{
		vCPUs: int(figures[0]), memoryGB: figures[1],
		cacheGiB: int(figures[2]), tempGiB: int(figures[3]), nvmeGiB: int(figures[4]),
		storageListed: len(columns) == len(figures),
	}, true
}
