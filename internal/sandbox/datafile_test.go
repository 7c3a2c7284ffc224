package sandbox_test

import (
	"bytes"
	"compress/gzip"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/sandbox"
	"github.com/slipway-aks/slipway/internal/seed"
	"github.com/slipway-aks/slipway/internal/testenv"
)

// releasedData returns a data file that a release wrote. Every later one must open it.
func releasedData(t *testing.T, name string) []byte {
	t.Helper()
	file, err := os.Open(name)
	mustSucceed(t, err)
	defer file.Close()
	reader, err := gzip.NewReader(file)
	mustSucceed(t, err)
	data, err := io.ReadAll(reader)
	mustSucceed(t, err)
	return data
}

const firstRelease = "testdata/release-0.1.0.db.gz"

func dataFileOf(t *testing.T, data []byte) string {
	t.Helper()
	return filepath.Join(writeFiles(t, map[string]string{"sandbox.db": string(data)}), "sandbox.db")
}

// storedResources reads a data file's records without the sandbox's own reader.
func storedResources(t *testing.T, file string) map[string]arm.Value {
	t.Helper()
	db, err := bolt.Open(file, 0, &bolt.Options{ReadOnly: true})
	mustSucceed(t, err)
	defer db.Close()
	stored := map[string]arm.Value{}
	mustSucceed(t, db.View(func(tx *bolt.Tx) error {
		return tx.Bucket([]byte("resources")).ForEach(func(_, record []byte) error {
			id, body, _ := strings.Cut(string(record[crc32.Size:]), "\x00")
			stored[id] = arm.MustParseJSON(body)
			return nil
		})
	}))
	return stored
}

func TestDataOfEveryReleaseOpensWhole(t *testing.T) {
	releases, _ := filepath.Glob("testdata/release-*.db.gz")
	if len(releases) == 0 {
		t.Fatal("no data files in testdata")
	}
	for _, release := range releases {
		file := dataFileOf(t, releasedData(t, release))
		stored := storedResources(t, file)
		if len(stored) == 0 {
			t.Fatalf("%s is empty", release)
		}
		wantKept := func(id string, was, is arm.Value) {
			for path, value := range was.Leaves() {
				if got := is.Get(path); !got.Equal(value) && !changedByResuming.MatchString(string(path)) {
					t.Errorf("%s: %s of %s was %s, and is %s", release, path, id, value, got)
				}
			}
		}
		a := startAzure(t, sandbox.Options{Data: file})
		for id, body := range stored {
			if arm.ID(id).Type().Is(arm.Clusters) { // it is stored with the properties of every api-version
				body = aks.Project(arm.Clusters, body, "2025-10-01")
			}
			if !strings.HasSuffix(id, "/sandbox/record") { // no route leads to that
				wantKept(id, body, a.get(id).is(200).body)
			}
		}
		mustSucceed(t, a.Close())
		after := storedResources(t, file)
		for id, body := range stored {
			wantKept(id, body, after[id])
		}
	}
}

// changedByResuming matches what changes when a sandbox finishes the operations that were under way.
var changedByResuming = regexp.MustCompile(`(provisioningState|eTag)$`)

func TestDataOfRelease010CanBeChanged(t *testing.T) {
	a := startAzure(t, sandbox.Options{Data: dataFileOf(t, releasedData(t, firstRelease))})
	a.get(workPoolID).is(200).has("properties.count", "2").has(provisioningState, "Succeeded")
	a.get(clusterID + "/maintenanceConfigurations").lists(1)
	a.get(networkID).has("properties.subnets[0].properties.addressPrefix", "10.1.0.0/20")
	a.send("DELETE", subnetID, "").is(400)
	a.send("PATCH", clusterID, `{"tags": {"opened": "yes"}}`).is(200)
}

// The file was seeded with this snapshot, and its cluster was then tagged.
func TestDataOfRelease020KnowsItsSeed(t *testing.T) {
	same, _, err := seed.Read(testenv.Root("internal", "snapshot", "testdata", "format-1.json"), testenv.Date())
	mustSucceed(t, err)
	file := dataFileOf(t, releasedData(t, "testdata/release-0.2.0.db.gz"))
	a := startAzure(t, sandbox.Options{Data: file, Seed: same})
	cluster := arm.GroupID("5a4db0c5-0000-4000-8000-0000000000aa", "shop").Resource(arm.Clusters, "shop")
	a.get(string(cluster)).is(200).has("tags.changed", "yes")
}

func TestARestartKeepsWritesAndFinishesOperations(t *testing.T) {
	options := sandbox.Options{Data: filepath.Join(t.TempDir(), "sandbox.db")}
	a := startAzure(t, options)
	a.send("PUT", clusterID, clusterJSON).is(201)
	a.send("PUT", networkID, networkJSON).is(201)
	fqdn := a.get(clusterID).text("properties.fqdn")
	a.inject("stuck,times=all")
	a.send("PUT", workPoolID, poolJSON).is(201)
	a.send("DELETE", networkID, "").is(202)
	mustSucceed(t, a.Close())

	if clusters, err := sandbox.ReadClusters(options.Data); err != nil || len(clusters) != 1 {
		t.Errorf("the file holds %v, %v", clusters, err)
	}
	a = startAzure(t, options)
	a.get(clusterID).has("properties.fqdn", fqdn)
	a.get(workPoolID).has(provisioningState, "Succeeded")
	a.get(networkID).is(404)
}

// refusesUntouched checks that a sandbox does not start, and leaves its data file as it is.
func refusesUntouched(t *testing.T, options sandbox.Options, message string) {
	t.Helper()
	before, err := os.ReadFile(options.Data)
	mustSucceed(t, err)
	_, err = sandbox.Start(options)
	wantError(t, err, message)
	wantError(t, err, options.Data)
	if after, _ := os.ReadFile(options.Data); !bytes.Equal(before, after) {
		t.Error("the file was changed")
	}
}

func TestUnusableDataIsLeftUntouched(t *testing.T) {
	good := releasedData(t, firstRelease)
	for name, data := range map[string][]byte{
		"text":          []byte("not a database"),
		"noise":         bytes.Repeat([]byte("noise"), 10_000),
		"cut short":     good[:3*4096],
		"a changed bit": bytes.ReplaceAll(good, []byte("dnsPrefix"), []byte("dnsPrefiy")),
	} {
		t.Run(name, func(t *testing.T) {
			refusesUntouched(t, sandbox.Options{Data: dataFileOf(t, data)}, "is damaged")
		})
	}
	t.Run("newer", func(t *testing.T) {
		file := dataFileOf(t, good)
		db, err := bolt.Open(file, 0, nil)
		mustSucceed(t, err)
		mustSucceed(t, db.Update(func(tx *bolt.Tx) error {
			return tx.Bucket([]byte("meta")).Put([]byte("format"), []byte("999"))
		}))
		mustSucceed(t, db.Close())
		refusesUntouched(t, sandbox.Options{Data: file}, "upgrade Slipway")
	})
	t.Run("another subscription", func(t *testing.T) {
		refusesUntouched(t, sandbox.Options{Data: dataFileOf(t, good), Subscription: otherSubscription},
			"holds the subscription")
	})
	t.Run("locked", func(t *testing.T) {
		options := sandbox.Options{Data: dataFileOf(t, good)}
		a := startAzure(t, options)
		refusesUntouched(t, options, "in use by another sandbox")
		a.get(clusterID).is(200)
	})
}

// bbolt trusts the headers of its pages, so that is where damage could crash.
func TestDamagedPagesNeverCrash(t *testing.T) {
	const pageSize = 4096
	good, random := releasedData(t, firstRelease), rand.New(rand.NewPCG(1, 2))
	file, refused := dataFileOf(t, nil), 0
	for range 300 {
		data := bytes.Clone(good)
		data[random.IntN(len(data)/pageSize)*pageSize+random.IntN(128)] ^= 1 << random.IntN(8)
		mustSucceed(t, os.WriteFile(file, data, 0o600))
		if _, err := sandbox.ReadClusters(file); err != nil {
			wantError(t, err, file)
			refused++
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}
