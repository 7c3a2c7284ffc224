package azurerm

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm/schema"
	"github.com/slipway-aks/slipway/internal/finding"
)

// These are the drifts of values that are written, and that do not come back as they were.

const (
	accessProfile    arm.Path = "api_server_access_profile"
	authorizedRanges arm.Path = "api_server_access_profile.authorized_ip_ranges"
	spotKey                   = "kubernetes.azure.com/scalesetpriority"
)

// drifting returns one drift, whose problem follows the argument's name.
func (o outcome) drifting(argument arm.Path, problem, fix finding.Text) drift {
	return drift{argument, finding.Textf("%s %s", o.Spelling(argument), problem), fix}
}

func contains(list arm.Value, text string) bool {
	for _, item := range list.Items() {
		if item.Is(text) {
			return true
		}
	}
	return false
}

func spotMarksLeftOut(o outcome) (found []drift) {
	if !o.Arguments.Get(priority).Is("Spot") {
		return nil
	}
	labels, taints := o.Arguments.Field("node_labels"), o.Arguments.Field("node_taints")
	add := func(argument arm.Path, entry string) {
		found = append(found, o.drifting(argument,
			finding.Textf("lacks %s, which AKS adds to a spot pool, so every later plan offers to remove that.", entry),
			finding.Textf("Add %s to it.", entry)))
	}
	if labels.Len() > 0 && labels.Entry(spotKey).IsAbsent() {
		add("node_labels", `"`+spotKey+`" = "spot"`)
	}
	const taint = spotKey + "=spot:NoSchedule"
	if taints.Kind() == arm.KindList && taints.WhollyKnown() && taints.Len() > 0 && !contains(taints, taint) {
		add("node_taints", `"`+taint+`"`)
	}
	return found
}

func bareAddresses(o outcome) []drift {
	for _, item := range o.Arguments.Get(authorizedRanges).Items() {
		if address, err := netip.ParseAddr(item.Text()); err == nil && address.Is4() {
			return []drift{o.drifting(authorizedRanges,
				finding.Textf("has the bare address %s. AKS stores it as a range, "+
					"so every later apply updates the cluster.", item),
				finding.Plain(`Write "/32" after each single address.`))}
		}
	}
	return nil
}

func proxyExceptionsAdded(o outcome) []drift {
	const exceptions arm.Path = "http_proxy_config.no_proxy"
	hosts := o.Arguments.Get(exceptions)
	if hosts.Len() == 0 || contains(hosts, "konnectivity") { // one of AKS's own, so the user has copied those
		return nil
	}
	return []drift{o.drifting(exceptions,
		finding.Plain("gets further entries from AKS, such as the cluster's own ranges and its API server, "+
			"so every later plan offers to remove them."),
		finding.Plain("List http_proxy_config[0].no_proxy in ignore_changes."))}
}

// gpuDriverLeftOut is about new pools alone, since AKS reports no driver for those that are older than the property.
func gpuDriverLeftOut(o outcome) []drift {
	pool := poolBlock(o.Resource)
	driver, size := pool.Key("gpu_driver"), o.Arguments.Get(pool.Key("vm_size"))
	hasGPU := slices.ContainsFunc([]string{"standard_nc", "standard_nd", "standard_nv"}, func(series string) bool {
		return strings.HasPrefix(strings.ToLower(size.Text()), series)
	})
	if !hasGPU || !o.Version.AtLeast(4, 40) || schema.IsWritten(o.Before) || !o.Arguments.Get(driver).IsUnset() {
		return nil
	}
	return []drift{o.drifting(driver,
		finding.Textf(`is not set, but AKS reports "Install" for a pool of %s, so every later plan %s.`,
			size, nextPlanDoes[schema.Replace]),
		finding.Plain(`Set gpu_driver = "Install", or "None" if the GPU operator installs it.`))}
}

func emptyBlocks(o outcome) (found []drift) {
	pool := poolBlock(o.Resource)
	for _, block := range []arm.Path{
		accessProfile, "workload_autoscaler_profile", pool.Key("kubelet_config"), pool.Key("linux_os_config"),
	} {
		// From 4.46 azurerm sends a switch of the access profile even if it is off, and AKS may keep that.
		isSent := block == accessProfile && o.Version.AtLeast(4, 46)
		if !isBlank(o.Arguments.Get(block)) || isSent ||
			schema.IsWritten(o.Resource.FromARM(o.Version, o.held, arm.Value{}).Get(block)) {
			continue
		}
		found = append(found, o.drifting(block,
			finding.Plain("has nothing set, so azurerm reads it back as missing, and every later plan adds it again."),
			finding.Plain("Leave the block out while it has no values, as a dynamic block can.")))
	}
	return found
}

// isBlank reports whether v is a block whose arguments are all zero.
func isBlank(block arm.Value) bool {
	for _, argument := range block.Fields() {
		if !arm.IsZero(argument) {
			return false
		}
	}
	return block.Kind() == arm.KindObject
}

// scheduleArguments gives the frequencies with which azurerm sends each argument of a window.
var scheduleArguments = []struct {
	name        string
	frequencies []string
}{
	{"day_of_week", []string{"Weekly", "RelativeMonthly"}},
	{"day_of_month", []string{"AbsoluteMonthly"}},
	{"week_index", []string{"RelativeMonthly"}},
}

func scheduleArgumentsUnused(o outcome) (found []drift) {
	for _, w := range windows[1:] {
		frequency := o.Arguments.Get(w.block.Key("frequency"))
		for _, argument := range scheduleArguments {
			path := w.block.Key(argument.name)
			if frequency.IsSet() && !frequency.Is(argument.frequencies...) && schema.HasValue(o.Arguments.Get(path)) {
				found = append(found, o.drifting(path,
					finding.Textf("is %s, but azurerm does not send it with the frequency %s. "+
						"The window ignores it, and every later plan sets it again.", o.Arguments.Get(path), frequency),
					finding.Textf("Remove it, or set frequency = %q.", argument.frequencies[0])))
			}
		}
	}
	return found
}

func windowDatesWithTimes(o outcome) (found []drift) {
	check := func(argument arm.Path, date arm.Value) {
		instant, err := time.Parse(time.RFC3339, date.Text())
		day := instant.Format(time.DateOnly) + "T00:00:00Z"
		if err != nil || instant.UTC().Format(time.RFC3339) == day ||
			slices.ContainsFunc(found, func(d drift) bool { return d.argument == argument }) {
			return
		}
		found = append(found, o.drifting(argument,
			finding.Textf("has %s, but azurerm sends only the day and reads back midnight in UTC, "+
				"so every later plan changes it again.", date),
			finding.Textf("Write %q.", day)))
	}
	for _, w := range windows[1:] {
		start, spans := w.block.Key("start_date"), w.block.Key("not_allowed")
		check(start, o.Arguments.Get(start))
		for _, span := range o.Arguments.Get(spans).Items() {
			check(spans, span.Field("start"))
			check(spans, span.Field("end"))
		}
	}
	return found
}

// lostInRotation finds the arguments that azurerm leaves out when it makes the default pool anew.
func lostInRotation(o outcome) (found []drift) {
	if reaction, _ := o.Reaction(); o.Resource != schema.Cluster || reaction != schema.Rotate {
		return nil
	}
	lost := []string{"host_group_id"}
	if !o.Version.AtLeast(4, 60) {
		lost = append(lost, "capacity_reservation_group_id")
	}
	if o.Arguments.Get(defaultPool.Key("gpu_driver")).Is("None") { // AKS fills in the other value again
		lost = append(lost, "gpu_driver")
	}
	for _, name := range lost {
		if path := defaultPool.Key(name); !o.Arguments.Get(path).IsUnset() {
			found = append(found, o.drifting(path,
				finding.Plain("is not sent when azurerm rotates the default pool. "+
					"The new pool lacks it, and the next plan replaces the cluster."),
				finding.Plain("Undo the change, or use Slipway's provider: `slipway migrate --to slipway`.")))
		}
	}
	return found
}
