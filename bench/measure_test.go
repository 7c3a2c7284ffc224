// Package bench_test measures Slipway beside its peers. docs/performance.md has the figures.
package bench_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// sideBySide runs two jobs in turn, and reports their median times and the ratio of the first to the second.
func sideBySide(b *testing.B, firstName string, first func(), secondName string, second func()) {
	b.Helper()
	var times [2][]float64
	for b.Loop() {
		for i, job := range []func(){first, second} {
			start := time.Now()
			job()
			times[i] = append(times[i], float64(time.Since(start))/float64(time.Millisecond))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[0]), firstName+"-ms")
	b.ReportMetric(median(times[1]), secondName+"-ms")
	b.ReportMetric(median(times[0])/median(times[1]), "ratio")
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// reportPeak runs a job, and reports the peak memory of the processes whose program has a name. It needs Linux.
func reportPeak(b *testing.B, unit, program string, job func()) {
	b.Helper()
	done, peak := make(chan struct{}), make(chan int)
	go func() {
		highest := 0
		for {
			links, _ := filepath.Glob("/proc/[0-9]*/exe")
			for _, link := range links {
				if target, _ := os.Readlink(link); strings.HasPrefix(filepath.Base(target), program) {
					status, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "status"))
					if match := highWater.FindSubmatch(status); match != nil {
						kB, _ := strconv.Atoi(string(match[1]))
						highest = max(highest, kB)
					}
				}
			}
			select {
			case <-done:
				peak <- highest
				return
			default:
			}
		}
	}()
	job()
	close(done)
	b.ReportMetric(float64(<-peak)/1024, unit)
}
