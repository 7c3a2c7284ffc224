package arm_test

import (
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/arm"
)

const (
	group   arm.ID = "/subscriptions/s/resourcegroups/G"
	network arm.ID = group + "/providers/Microsoft.Network/virtualNetworks/v"
	subnet  arm.ID = network + "/subnets/n"
	lock    arm.ID = subnet + "/providers/Microsoft.Authorization/locks/l"
)

func TestIDsKnowTheirTypeAndParent(t *testing.T) {
	for _, c := range []struct {
		id, parent arm.ID
		t          arm.Type
	}{
		{"/subscriptions/s", "", arm.Subscriptions},
		{group, "/subscriptions/s", arm.ResourceGroups},
		{network, group, "microsoft.network/virtualnetworks"},
		{subnet, network, "Microsoft.Network/virtualNetworks/subnets"},
		{lock, subnet, "Microsoft.Authorization/locks"},
	} {
		id, err := arm.ParseID(string(c.id) + "/")
		if err != nil || id.Parent() != c.parent || !id.Type().Is(c.t) || id.Subscription() != "s" {
			t.Errorf("%s: parent %q, type %q, %v", c.id, id.Parent(), id.Type(), err)
		}
	}
	if !network.Contains(lock) || network.Contains(network+"2") || lock.ResourceGroup() != "G" {
		t.Error("Contains or ResourceGroup is wrong")
	}
}

func TestParseIDRefusesOtherText(t *testing.T) {
	for _, text := range []arm.ID{"", "/", "subscriptions/s", network + "/subnets",
		group + "/providers/Microsoft.Network", "/subscriptions//a/b", "/a/b"} {
		if id, err := arm.ParseID(string(text)); err == nil {
			t.Errorf("%q was read as %s", text, id)
		}
	}
}

func TestAnUnknownIDStillNamesItsResource(t *testing.T) {
	v := arm.Unknown{Kind: arm.UntilApply, Resource: subnet}.Value()
	if id, ok := v.ID(); !ok || id != subnet || !v.IsUnknown() {
		t.Errorf("ID = %q, %v", id, ok)
	}
	if _, ok := v.Field("name").ID(); ok {
		t.Error("a part of the ID names the resource too")
	}
}

func TestInventoryIgnoresCase(t *testing.T) {
	var inventory arm.Inventory
	inventory.Put(subnet, arm.Int(1))
	inventory.Put(network+"/subnets/m", arm.Int(2))
	inventory.Put(network+"/SUBNETS/N", arm.Int(3))
	inventory.Delete(network + "/subnets/M")
	if listed := inventory.List(network, subnet.Type()); len(listed) != 1 || !inventory.Get(subnet).Equal(arm.Int(3)) {
		t.Errorf("it holds %v", listed)
	}
}

func TestPathsQuoteUsersKeys(t *testing.T) {
	labels := arm.Path("pools").Index(0).Key("labels")
	path := labels.Key(`example.com/"team"`)
	if rest, ok := path.Under("Pools[0]"); path.Parent() != labels || !ok || rest.Parent() != "labels" {
		t.Errorf("%s has the parent %s, and the rest %s", path, path.Parent(), rest)
	}
	if _, ok := path.Under("pool"); ok {
		t.Error("a path is under a prefix of its first key")
	}
}

func TestNearestSuggestsOnlyWhatIsClose(t *testing.T) {
	names := []string{"vmSize", "userAssignedResourceIds"}
	if near, far := arm.Nearest("userAssignedResourcesIds", names), arm.Nearest("count", names); near != names[1] ||
		far != "" {
		t.Errorf("got %q and %q", near, far)
	}
}

func TestByKeyFindsWhatKeyIndexes(t *testing.T) {
	for _, id := range []arm.ID{"/subscriptions/S/resourceGroups/Äpfel", "/A/\xff", arm.ID(strings.Repeat("/Ab", 200))} {
		if got, ok := arm.ByKey(map[string]int{id.Key(): 1}, id); !ok || got != 1 {
			t.Errorf("%q is not found", id)
		}
		if _, ok := arm.ByKey(map[string]int{string(id): 1}, id); ok {
			t.Errorf("%q is found under a key that is not in lower case", id)
		}
	}
}
