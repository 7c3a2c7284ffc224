package kube

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/slipway-aks/slipway/internal/fspath"
)

const (
	adminGroup = "system:masters"
	// portTimeout is for an API server that was just killed, which holds its port until its memory is freed.
	portTimeout = 10 * time.Second
)

// Access is what a kubeconfig needs. It stays the same when a control plane is
// started again in its folder, but for an address that something else has taken.
type Access struct {
	Address string `json:"address"` // a port on loopback
	// Certificate, in PEM, is signed by its own Key. It is both the server's and the administrator's.
	Certificate []byte `json:"certificate"`
	Key         []byte `json:"key"`
	Token       string `json:"token"` // also the administrator's
}

// URL returns the API server's.
func (a Access) URL() string { return "https://" + a.Address }

// openAccess loads the access that is kept in dir, or makes one.
func openAccess(dir string) (Access, error) {
	var access Access
	file := filepath.Join(dir, "access.json")
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		access, err = newAccess()
	} else if err == nil {
		err = json.Unmarshal(text, &access)
	}
	if err != nil {
		return access, fmt.Errorf("opening %s: %w", file, err)
	}
	if access.Address, err = freeAddress(access.Address); err != nil {
		return access, err
	}
	if text, err = json.Marshal(access); err != nil {
		return access, err
	}
	return access, fspath.WriteWhole(file, text, 0o600)
}

func newAccess() (Access, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Access{}, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "masterclient", Organization: []string{adminGroup}},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().AddDate(10, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
		IPAddresses: []net.IP{{127, 0, 0, 1}},
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return Access{}, err
	}
	private, err := x509.MarshalECPrivateKey(key)
	return Access{
		Certificate: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		Key:         pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: private}),
		Token:       rand.Text(),
	}, err
}

// freeAddress returns preferred if that is a free port on loopback, and otherwise another.
func freeAddress(preferred string) (string, error) {
	_, port, _ := net.SplitHostPort(preferred)
	listener, err := net.Listen("tcp", "127.0.0.1:"+port)
	for start := time.Now(); err != nil && time.Since(start) < portTimeout; time.Sleep(startPoll) {
		listener, err = net.Listen("tcp", "127.0.0.1:"+port)
	}
	if err != nil {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
