package sandbox

import (
	"crypto/tls"
	"crypto/x509"
	"net"
	"testing"
	"time"
)

// Certify has authority sign a certificate for host.
func Certify(t *testing.T, authority tls.Certificate, host string) *x509.Certificate {
	t.Helper()
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), DNSNames: []string{host}}
	if ip := net.ParseIP(host); ip != nil {
		template.DNSNames, template.IPAddresses = nil, []net.IP{ip}
	}
	signed, err := newCertificate(&authority, template)
	if err != nil {
		t.Fatal(err)
	}
	leaf, err := x509.ParseCertificate(signed.Certificate[0])
	if err != nil {
		t.Fatal(err)
	}
	return leaf
}
