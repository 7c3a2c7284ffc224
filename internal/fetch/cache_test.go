package fetch

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Nothing listens at the sources' address, so each module can only come from the cache.
func TestCacheOfRelease020NeedsNoNetwork(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/release-0.2.0.txtar")
	must(t, err)
	c := newCache(t)
	for i, file := range archive.Files {
		archive.Files[i].Data = []byte(strings.TrimSpace(string(file.Data))) // txtar adds the line end
	}
	must(t, txtar.Write(archive, c.Dir()))

	dir, _, err := c.Fetch("git::https://127.0.0.1:1/shop/infra.git//aks?ref="+strings.Repeat("ab", 20), "")
	must(t, err)
	wantMain(t, dir, "# from Git")
	dir, _, err = c.Fetch("127.0.0.1:1/shop/aks/azurerm", "1.0.0")
	must(t, err)
	wantMain(t, dir, "# from a registry")
}
