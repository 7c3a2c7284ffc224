package provider_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	pkcs12 "software.sslmate.com/src/go-pkcs12"
)

// TestSignIn uses only the sandbox's own endpoints, and a job's token service on loopback.
func TestSignIn(t *testing.T) {
	key := must(rsa.GenerateKey(rand.Reader, 2048))
	certificate := must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key))))
	bundle := base64.StdEncoding.EncodeToString(must(pkcs12.Modern.Encode(key, certificate, nil, "password")))
	file := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(file, []byte("\ufeffsecret\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	job := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer job" {
			fmt.Fprint(w, `{"value": "assertion"}`)
		}
	}))
	defer job.Close()

	for name, test := range map[string]struct {
		env     map[string]string
		refusal string
	}{
		"secret in a file": {env: map[string]string{"ARM_CLIENT_SECRET_FILE_PATH": file}},
		"certificate":      {env: map[string]string{"ARM_CLIENT_CERTIFICATE": bundle, "ARM_CLIENT_CERTIFICATE_PASSWORD": "password"}},
		"OIDC token":       {env: map[string]string{"ARM_USE_OIDC": "true", "ARM_OIDC_TOKEN": "assertion"}},
		"a job's token":    {env: map[string]string{"ARM_USE_OIDC": "true", "ACTIONS_ID_TOKEN_REQUEST_URL": job.URL, "ACTIONS_ID_TOKEN_REQUEST_TOKEN": "job"}},
		"managed identity": {env: map[string]string{"ARM_USE_MSI": "true"}}, // the sandbox sets ARM_MSI_ENDPOINT
		"wrong password":   {env: map[string]string{"ARM_CLIENT_CERTIFICATE": bundle}, refusal: "client_certificate"},
		"no token":         {env: map[string]string{"ARM_USE_OIDC": "true"}, refusal: "id-token: write"},
		"nothing":          {refusal: "no credentials"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRoot(t)
			r.env["ARM_CLIENT_SECRET"] = ""
			maps.Copy(r.env, test.env)
			if test.refusal == "" {
				r.mustApply(cluster())
			} else {
				r.mustFail(r.apply(cluster()), test.refusal)
			}
		})
	}
}
