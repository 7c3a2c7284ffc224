package kube

import (
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAnAddressIsKeptIfItsPortIsSoonFree(t *testing.T) {
	holder, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	time.AfterFunc(100*time.Millisecond, func() { _ = holder.Close() })
	if got, err := freeAddress(holder.Addr().String()); got != holder.Addr().String() {
		t.Errorf("got %s (%v), want %s", got, err, holder.Addr())
	}
}

func TestAccessOfRelease020IsKept(t *testing.T) {
	dir := t.TempDir()
	const stored = `{"address":"127.0.0.1:0","certificate":"Y2VydGlmaWNhdGU=","key":"a2V5","token":"token"}`
	if err := os.WriteFile(filepath.Join(dir, "access.json"), []byte(stored), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := openAccess(dir)
	if err != nil || string(got.Certificate) != "certificate" || string(got.Key) != "key" || got.Token != "token" {
		t.Errorf("got %+v, %v", got, err)
	}
}
