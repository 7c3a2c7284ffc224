package fetch

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// registry is a module registry on loopback that wants a token. Another server holds its archives.
type registry struct {
	*httptest.Server
	host, module string
	requests     atomic.Int32
}

func newRegistry(t *testing.T) *registry {
	store := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "":
			t.Errorf("the token went to %s", r.URL)
		case r.URL.Path == "/gone.zip":
			http.NotFound(w, r)
		case r.URL.Query().Has("terraform-get"):
			w.Header().Set(referralHeader, strings.Replace(r.URL.Path, "referred", "referred.zip", 1))
		default:
			_, _ = w.Write(tarball(t, "top/main.tf="+r.URL.Path, "top/pool/main.tf=pool"))
		}
	}))
	t.Cleanup(store.Close)
	places := map[string]string{
		"1.0.0": store.URL + "/1.0.0//*?archive=tar.gz", "1.10.0": "/moved.tgz//top", "1.9.0": "",
		"2.0.0": store.URL + "/referred//top", "3.0.0-rc1": store.URL + "/rc.tgz//top",
		"0.1.0": store.URL + "/gone.zip?sig=hunter2", "0.2.0": "git::file:///srv/a", "0.3.0": store.URL + "/circle",
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/.well-known/terraform.json", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"modules.v1": "/v1/", "login.v1": {}}`)
	})
	mux.Handle("/moved.tgz", http.RedirectHandler(store.URL+"/1.10.0.tgz", http.StatusFound))
	mux.HandleFunc("/v1/shop/aks/azurerm/versions", func(w http.ResponseWriter, _ *http.Request) {
		var versions []string
		for version := range places {
			versions = append(versions, fmt.Sprintf(`{"version": %q}`, version))
		}
		fmt.Fprintf(w, `{"modules": [{"versions": [%s]}]}`, strings.Join(versions, ","))
	})
	mux.HandleFunc("/v1/shop/aks/azurerm/{version}/download", func(w http.ResponseWriter, r *http.Request) {
		if version := r.PathValue("version"); version == "2.0.0" {
			fmt.Fprintf(w, `{"location": %q}`, places[version])
		} else {
			w.Header().Set(referralHeader, places[version])
			w.WriteHeader(http.StatusNoContent)
		}
	})
	s := &registry{}
	s.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		if strings.HasPrefix(r.URL.Path, "/v1/") && r.Header.Get("Authorization") != "Bearer secret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	s.host = s.Listener.Addr().String()
	s.module = s.host + "/shop/aks/azurerm"
	return s
}

func (s *registry) cache(t *testing.T, dir, token string) *Cache {
	return New(t.Context(), Options{
		Dir: dir, Timeout: time.Minute, Transport: s.Client().Transport,
		Environ: []string{"TF_TOKEN_" + strings.ReplaceAll(s.host, ".", "_") + "=" + token},
	})
}

func TestRegistryVersions(t *testing.T) {
	s := newRegistry(t)
	c := s.cache(t, t.TempDir(), "secret")
	for _, test := range []struct{ subdir, constraint, version, main string }{
		{"", "1.0.0", "1.0.0", "/1.0.0"},
		{"", "~> 1.0", "1.10.0", "/1.10.0.tgz"},
		{"//pool", "~> 1.0", "1.10.0", "pool"},
		{"", "", "2.0.0", "/referred.zip"},
		{"", "= 3.0.0-rc1", "3.0.0-rc1", "/rc.tgz"},
	} {
		dir, version, err := c.Fetch(s.module+test.subdir, test.constraint)
		if err != nil || version != test.version {
			t.Fatalf("%q: got %q, %v; want %s", test.constraint, version, err, test.version)
		}
		wantMain(t, dir, test.main)
	}

	asked := s.requests.Load()
	dir, _, err := s.cache(t, c.Dir(), "").Fetch(s.module, "1.0.0")
	must(t, err)
	wantMain(t, dir, "/1.0.0")
	if s.requests.Load() != asked {
		t.Error("a later run asked for an exact version that is in the cache")
	}
}

func TestRegistryFailures(t *testing.T) {
	s := newRegistry(t)
	c := s.cache(t, t.TempDir(), "secret")
	for constraint, want := range map[string]string{
		"~> 7.0": "no version that suits", "newest": "no version constraint",
		"0.1.0": "404 Not Found", "0.2.0": "a folder of this machine", "0.3.0": "too many times",
		"1.9.0": "does not answer as a module registry",
	} {
		_, _, err := c.Fetch(s.module, constraint)
		if wantError(t, err, want); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("%v shows a signature", err)
		}
	}
	_, _, err := c.Fetch(s.module+"//absent", "1.0.0")
	wantError(t, err, `no folder "absent"`)
	_, _, err = s.cache(t, t.TempDir(), "wrong").Fetch(s.module, "")
	wantError(t, err, "terraform login "+s.host)
}

func TestSlowHostIsNotAskedAgain(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/first.zip" {
			t.Errorf("asked for %s", r.URL)
		}
		<-r.Context().Done()
	}))
	defer server.Close()
	c := newCache(t)
	c.options.Timeout = 50 * time.Millisecond
	for _, path := range []string{"/first.zip", "/second.zip"} {
		_, _, err := c.Fetch(server.URL+path, "")
		wantError(t, err, "took longer than 50ms")
	}
}

func TestTokens(t *testing.T) {
	home := t.TempDir()
	must(t, os.Mkdir(filepath.Join(home, ".terraform.d"), 0o700))
	for name, text := range map[string]string{
		".terraformrc": "\ufeffdisable_checkpoint = true\r\ncredentials \"a.example\" {\r\n token = \"rc\"\r\n}\r\n",
		".tofurc":      `credentials "d.example" { token = hunter2 }`,
		".terraform.d/credentials.tfrc.json": `{"credentials": {
			"B.example": {"token": "login"}, "c-c.example": {"token": "old"}}}`,
	} {
		must(t, os.WriteFile(filepath.Join(home, name), []byte(text), 0o600))
	}
	got, err := readTokens([]string{"HOME=" + home, "TF_TOKEN_c__c_example=variable"})
	if diff := cmp.Diff(tokens{"a.example": "rc", "b.example": "login", "c-c.example": "variable"}, got); diff != "" {
		t.Error(diff)
	}
	wantError(t, err, ".tofurc cannot be read")

	deep := filepath.Join(home, "deep.tfrc")
	must(t, os.WriteFile(deep, []byte("a = "+strings.Repeat("[", 100_000)), 0o600))
	_, err = readTokens([]string{"TF_CLI_CONFIG_FILE=" + deep})
	wantError(t, err, "deep.tfrc cannot be read: this nests deeper than the limit")
}
