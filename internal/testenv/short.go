package testenv

import (
	"hash/crc32"
	"testing"
)

// SampleIfShort skips about two in three of a costly table's subtests under -short, and always the same ones.
func SampleIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() && crc32.ChecksumIEEE([]byte(t.Name()))%3 != 0 {
		t.Skip("-short runs only a sample of this table")
	}
}
