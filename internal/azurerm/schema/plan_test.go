package schema

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

func TestDifferences(t *testing.T) {
	const spot = `{"priority": "Spot", "eviction_policy": "Delete", "node_labels": {"a": "b"}}`
	const spotLabel = `{"properties": {"nodeLabels": {"kubernetes.azure.com/scalesetpriority": "spot"}}}`
	const scaling = `{"auto_scaling_enabled": true, "min_count": 1, "max_count": 5, "node_count": 2}`
	const version = `{"kubernetes_version": "1.33.1", "automatic_upgrade_channel": "patch"}`
	for _, test := range []struct {
		name                 string
		resource             *Resource
		version              Version
		before, added, after string
		want                 []string
	}{
		{"nothing", Cluster, Reference, `{}`, `{}`, `{}`, nil},
		{"a region's display name", Cluster, Reference, `{}`, `{}`, `{"location": "West Europe"}`, nil},
		{"a set's order", Pool, Reference, `{"zones": ["1", "2"]}`, `{}`, `{"zones": ["2", "1"]}`, nil},
		{"a list's order", Pool, Reference, `{"node_taints": ["a", "b"]}`, `{}`, `{"node_taints": ["b", "a"]}`,
			[]string{"node_taints update"}},
		{"a label's case", Pool, Slipway, `{"node_labels": {"Team": "a"}}`, `{}`, `{"node_labels": {"team": "a"}}`,
			[]string{"node_labels update"}},
		{"a tag's case", Cluster, Slipway, `{"tags": {"Team": "a"}}`, `{}`, `{"tags": {"team": "a"}}`,
			[]string{"tags update"}},
		{"a spot pool's label", Pool, Slipway, spot, spotLabel, spot, nil},
		{"a spot pool's label in azurerm", Pool, Reference, spot, spotLabel, spot, []string{"node_labels update"}},
		{"a label's case on a spot pool", Pool, Slipway, spot, spotLabel,
			`{"priority": "Spot", "node_labels": {"A": "b"}}`, []string{"node_labels update"}},
		{"a size's case", Pool, Slipway, `{}`, `{}`, `{"vm_size": "standard_d4ds_v5"}`, nil},
		{"a size", Pool, Reference, `{}`, `{}`, `{"vm_size": "a"}`, []string{"vm_size rotate"}},
		{"a size in azurerm 3", Pool, azurerm3, `{}`, `{}`, `{"vm_size": "a"}`, []string{"vm_size replace"}},
		{"an old spelling", Pool, Slipway, `{}`, `{}`, `{"enable_host_encryption": true}`,
			[]string{"enable_host_encryption rotate"}},
		{"a respelling", Pool, Slipway, `{"enable_host_encryption": true}`, `{}`,
			`{"host_encryption_enabled": true}`, nil},
		{"a block", Pool, Reference, `{}`, `{}`,
			`{"kubelet_config": {"pod_max_pid": 5, "cpu_cfs_quota_enabled": false}}`,
			[]string{"kubelet_config rotate", "kubelet_config.pod_max_pid rotate"}},
		{"switching on", Cluster, Reference, `{}`, `{}`, `{"oidc_issuer_enabled": true}`,
			[]string{"oidc_issuer_enabled update"}},
		{"switching off", Cluster, Reference, `{"oidc_issuer_enabled": true}`, `{}`, `{"oidc_issuer_enabled": false}`,
			[]string{"oidc_issuer_enabled replace"}},
		{"the autoscaler's count", Pool, Slipway, scaling, `{"properties": {"count": 4}}`, scaling, nil},
		{"an automatic patch", Cluster, Slipway, version, `{"properties": {"kubernetesVersion": "1.33.5"}}`,
			version, nil},
		{"a minor off the channel", Cluster, Slipway, version, `{"properties": {"kubernetesVersion": "1.34.0"}}`,
			version, []string{"kubernetes_version update"}},
		{"a default that azurerm 3 lacked", Cluster, Slipway, `{"node_os_upgrade_channel": "None"}`, `{}`, `{}`, nil},
		{"that default in azurerm 4", Cluster, Reference, `{"node_os_upgrade_channel": "None"}`, `{}`, `{}`,
			[]string{"node_os_upgrade_channel update"}},
		{"a block that Azure keeps", Pool, Slipway, `{"upgrade_settings": {"max_surge": "10%"}}`, `{}`, `{}`, nil},
		{"a value that Azure resets", Pool, Slipway, `{"upgrade_settings": {"max_surge": "1"}}`, `{}`, `{}`,
			[]string{"upgrade_settings.max_surge update"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, state := deploy(configure(test.resource, test.version, parse(test.before)), test.added)
			change := configure(test.resource, test.version, parse(test.after)).Plan(state)
			wantList(t, changed(change), test.want...)
			if change.After.Equal(state) != (test.want == nil) {
				t.Errorf("the state is %s, and the plan %s", state, change.After)
			}
		})
	}
}

func TestTheHarshestReactionHasItsCauses(t *testing.T) {
	_, state := deploy(configure(Pool, Reference, arm.Object()), `{}`)
	patch := parse(`{"tags": {"a": "b"}, "zones": ["1"], "kubelet_config": {"pod_max_pid": 5}}`)
	reaction, causes := configure(Pool, Reference, patch).Plan(state).Reaction()
	wantList(t, []Reaction{reaction}, Rotate)
	wantList(t, causes, "zones", "kubelet_config")
}

func TestUnknownsAreTheSameOnlyByIdentity(t *testing.T) {
	named := func(kind arm.UnknownKind, expression string) arm.Value {
		return arm.Unknown{Kind: kind, Expression: expression, Reason: "one reason"}.Value()
	}
	idOf := func(id arm.ID) arm.Value { return arm.Unknown{Kind: arm.NotSupplied, Resource: id}.Value() }
	chosen, awaited := named(arm.ChosenByAzure, ""), named(arm.UntilApply, "a")
	root := Pool.compiled(Reference)
	for name, test := range map[string]struct {
		a, b arm.Value
		same bool
	}{
		"one expression":         {named(arm.NotSupplied, "a"), named(arm.NotSupplied, "a"), true},
		"two expressions":        {named(arm.NotSupplied, "a"), named(arm.NotSupplied, "b"), false},
		"one reason":             {named(arm.NotSupplied, ""), named(arm.NotSupplied, ""), false},
		"one resource":           {idOf(clusterID), idOf(clusterID), true},
		"two resources":          {idOf(clusterID), idOf(clusterID + "2"), false},
		"carried over":           {chosen, chosen, true},
		"a part carried over":    {chosen.Field("a"), chosen.Field("a"), true},
		"two of Azure's choices": {chosen, named(arm.ChosenByAzure, ""), false},
		"until apply":            {awaited, awaited, false},
		"until apply on a side":  {awaited, named(arm.NotSupplied, "a"), false},
		"left to Azure":          {leftToAzure, leftToAzure, false},
		"known":                  {chosen, arm.String("?0"), false},
	} {
		known := arm.String("1")
		for path, pair := range map[arm.Path][2]arm.Value{
			"vm_size":        {test.a, test.b},
			"zones":          {arm.List(test.a, known), arm.List(known, test.b)},
			"tags":           {only("a", test.a), only("a", test.b)},
			"kubelet_config": {only("pod_max_pid", test.a), only("pod_max_pid", test.b)},
		} {
			if f := root.find(path); f.same(pair[0], pair[1]) != test.same || f.same(pair[1], pair[0]) != test.same {
				t.Errorf("%s in %s: same is not %t", name, path, test.same)
			}
		}
	}
}

func TestADeployedUnknownIsNoChange(t *testing.T) {
	config := configure(Cluster, Reference, parse(`{"auto_scaler_profile": {}}`))
	remote, state := deploy(config, `{}`)
	for _, path := range []arm.Path{"properties.nodeResourceGroup", "properties.networkProfile"} {
		remote.Body = remote.Body.With(path, arm.ChosenByAzure.Because("Azure assigned it"))
	}
	change := config.Plan(Cluster.FromARM(Reference, remote, state))
	wantList(t, changed(change))
	if !change.ToARM(remote).Body.Identical(remote.Body) {
		t.Errorf("%s is sent as %s", remote.Body, change.ToARM(remote).Body)
	}
}

func TestOnlyWhatIsLeftToAzureIsNotSent(t *testing.T) {
	given := arm.Unknown{Kind: arm.ChosenByAzure, Expression: "omitted"}.Value()
	change := configure(Pool, Reference, only("max_pods", given)).Plan(arm.Value{})
	body := change.ToARM(Remote{}).Body
	wantAt(t, body, "properties.maxPods", "(unknown)")
	wantAt(t, change.After, "os_disk_size_gb", "(unknown)")
	wantAt(t, body, "properties.osDiskSizeGB", "(absent)")
}

func TestTheEvaluatorKeepsWhatIsKnownOfAnUnknown(t *testing.T) {
	change := configure(Cluster, Reference, arm.Object()).Plan(arm.Value{})
	missing := arm.Unknown{Kind: arm.NotSupplied, Expression: "x", Prefix: "mc-", Length: 9, Reason: "missing"}
	chosen := arm.Unknown{Kind: arm.ChosenByAzure, Expression: "y", Resource: clusterID, Attribute: "a", Reason: "r"}
	change.After = change.After.With("node_resource_group", missing.Value()).With("fqdn", chosen.Value())
	planned := tfvalue.ToARM(cty.ObjectVal(change.Planned()))

	chosen.Kind = arm.NotSupplied
	wantList(t, []arm.Unknown{planned.Get("node_resource_group").Unknown(), planned.Get("fqdn").Unknown()},
		missing, chosen)
	if version := planned.Field("kubernetes_version"); !version.IsUnknownOf(arm.UntilApply) || IsLeftToAzure(version) {
		t.Errorf("another resource would be given %+v", version.Unknown())
	}
	if !planned.Field("kube_config_raw").IsSecret() {
		t.Error("the kubeconfig is no secret")
	}
	if Cluster.Encode(Reference, change.After).ContainsMarked() {
		t.Error("the provider's answer has marks")
	}
}

func TestAChangeRecomputesWhatDependsOnIt(t *testing.T) {
	_, state := deploy(configure(Cluster, Slipway, arm.Object()), `{"properties": {"fqdn": "a"}}`)
	config := configure(Cluster, Slipway, parse(`{"kubernetes_version": "1.34"}`))
	planned := Cluster.DecodeState(Cluster.Encode(Slipway, config.Plan(state).After))
	wantAt(t, planned, "current_kubernetes_version", "(unknown)")
	wantAt(t, planned, "fqdn", `"a"`)
	wantList(t, changed(config.Resume(state, planned)), "kubernetes_version update")
}

func TestIgnoreChangesHoldsAcrossSpellings(t *testing.T) {
	_, state := deploy(configure(Cluster, Slipway, parse(`{"automatic_upgrade_channel": "patch"}`)), `{}`)
	both := parse(`{"automatic_channel_upgrade": "patch", "automatic_upgrade_channel": "rapid"}`)
	wantList(t, changed(configure(Cluster, Slipway, both).Plan(state)))
}

func TestRemovalsNotSent(t *testing.T) {
	ranges := parse(`{"api_server_access_profile": {"authorized_ip_ranges": ["10.0.0.0/8"]}}`)
	_, state := deploy(configure(Cluster, Reference, ranges), `{}`)
	wantList(t, configure(Cluster, Reference, ranges).Plan(state).RemovalsNotSent())
	wantList(t, configure(Cluster, Reference, arm.Object()).Plan(state).RemovalsNotSent(),
		"api_server_access_profile.authorized_ip_ranges")
}

func TestOnlyFirmDefaultsArePlanned(t *testing.T) {
	change := configure(Pool, Slipway, arm.Object()).Plan(arm.Value{})
	predicted := change.ToARM(Remote{}).Body.Merge(parse(`{"properties": {"maxPods": 110, "osDiskSizeGB": 128}}`))
	planned := change.PlanWithDefaults(aks.Prediction{Result: predicted, Defaults: []aks.Default{
		{Path: "properties.maxPods", Firm: true}, {Path: "properties.osDiskSizeGB"},
	}})
	wantAt(t, planned, "max_pods", "110")
	wantAt(t, planned, "os_disk_size_gb", "(unknown)")

	_, actual := deploy(change.Config, `{"properties": {"maxPods": 250, "osDiskSizeGB": 64}}`)
	state, findings := change.FinalState(planned, actual)
	wantAt(t, state, "max_pods", "110")
	wantAt(t, state, "os_disk_size_gb", "64")
	wantList(t, summaries(findings), "default-differs-from-plan max_pods")
	if !state.WhollyKnown() || !Pool.DecodeState(cty.NilVal).IsAbsent() {
		t.Errorf("the state is %s", state)
	}
}
