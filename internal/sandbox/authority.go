package sandbox

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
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

// CADirVariable names the variable that sets [Options.CADir].
const CADirVariable = "SLIPWAY_SANDBOX_CA"

const (
	authorityFile   = "ca-key.pem" // the certificate and its private key
	certificateFile = "ca.pem"     // the certificate alone, for trust stores
)

// authority signs the server's certificate. Name constraints keep it from
// vouching for anything but loopback, so it is safe to put in a trust store.
type authority struct {
	keyPair        tls.Certificate
	certificatePEM []byte
}

// openAuthority loads the authority in dir, making one if there is none.
func openAuthority(dir string) (*authority, error) {
	path := filepath.Join(dir, authorityFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		text, err = createAuthority(path)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the sandbox's certificate authority: %w", err)
	}
	keyPair, err := tls.X509KeyPair(text, text)
	if err == nil && time.Now().After(keyPair.Leaf.NotAfter) {
		err = errors.New("it has expired")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is unusable (%w): delete it to get a new one", path, err)
	}
	a := &authority{keyPair: keyPair, certificatePEM: encodePEM("CERTIFICATE", keyPair.Leaf.Raw)}
	return a, writePrivate(filepath.Join(dir, certificateFile), a.certificatePEM)
}

// createAuthority returns the text at path afterwards, which is another
// sandbox's if that one came first.
func createAuthority(path string) ([]byte, error) {
	keyPair, err := newCertificate(nil, &x509.Certificate{
		Subject:                     pkix.Name{CommonName: "Slipway sandbox (loopback only)"},
		NotAfter:                    time.Now().AddDate(10, 0, 0),
		KeyUsage:                    x509.KeyUsageCertSign,
		BasicConstraintsValid:       true,
		IsCA:                        true,
		MaxPathLenZero:              true,
		PermittedDNSDomainsCritical: true,
		PermittedDNSDomains:         []string{"localhost"},
		PermittedIPRanges:           []*net.IPNet{{IP: net.IP{127, 0, 0, 0}, Mask: net.CIDRMask(8, 32)}},
	})
	if err != nil {
		return nil, err
	}
	certificate, key, err := encodeKeyPair(keyPair)
	if err != nil {
		return nil, err
	}
	if err := placePrivate(path, append(certificate, key...), os.Link); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return os.ReadFile(path)
}

// issue returns a certificate for the server.
func (a *authority) issue() (tls.Certificate, error) {
	return newCertificate(&a.keyPair, &x509.Certificate{
		Subject:     pkix.Name{CommonName: "localhost"},
		NotAfter:    time.Now().AddDate(1, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{{127, 0, 0, 1}},
	})
}

// newCertificate makes a key and has issuer sign it. With no issuer it signs itself.
func newCertificate(issuer *tls.Certificate, template *x509.Certificate) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.NotBefore = time.Now().Add(-time.Hour)
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, &key.PublicKey, issuer.PrivateKey)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}

func encodeKeyPair(keyPair tls.Certificate) (certificate, key []byte, err error) {
	der, err := x509.MarshalPKCS8PrivateKey(keyPair.PrivateKey)
	return encodePEM("CERTIFICATE", keyPair.Certificate[0]), encodePEM("PRIVATE KEY", der), err
}

func encodePEM(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}

// writePrivate replaces a file that only the user may read. Readers see the
// old text or the new, never a part.
func writePrivate(path string, text []byte) error { return placePrivate(path, text, os.Rename) }

func placePrivate(path string, text []byte, place func(from, to string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return fspath.WithDraft(filepath.Dir(path), text, 0o600, func(draft string) error { return place(draft, path) })
}
