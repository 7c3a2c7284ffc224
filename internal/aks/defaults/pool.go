package defaults

import (
	"fmt"
	"strings"
	"time"

	"github.com/slipway-aks/slipway/internal/aks/catalog"
	"github.com/slipway-aks/slipway/internal/aks/resource"
	"github.com/slipway-aks/slipway/internal/arm"
)

// completePool returns a pool as its cluster will hold it, and the defaults in it.
// The cluster is unknown, and never absent, if it is out of sight.
func completePool(req *resource.Request, world arm.World, cluster, deployed, sent arm.Value) (arm.Value, []Default) {
	doc := document{
		req: req, world: world, schema: catalog.ProfileSchema(), table: poolTable(),
		base: "properties", cluster: cluster, deployed: deployed, sent: sent,
	}
	if req.ID.Type().Is(arm.Pools) {
		doc.id = req.ID
	} else if name := sent.Field("name").Text(); name != "" {
		doc.id = req.ID.Pool(name)
	}
	profile, defaults := doc.complete(fillPool)
	return notePoolEstimates(cluster, deployed, sent, profile), defaults
}

// fillPool completes a pool's profile. Later steps read what earlier ones chose.
func fillPool(d draft) {
	d.setComputed("provisioningState", arm.String("Succeeded"))
	d.setComputed("powerState.code", arm.String("Running"))
	if d.get("mode").Is("Machines") {
		return // each of its machines is a resource with settings of its own
	}
	fillPoolScale(d)
	fillPoolPriority(d)
	fillPoolVersion(d)
	fillPoolMachine(d)
	fillPoolNetwork(d)
	d.setFromTable("")
	if isSpot(d) && !isAvailabilitySet(d) { // azurerm's source says that AKS returns an empty object for these
		d.setComputed("upgradeSettings", arm.Object())
	}
	fillLocalDNS(d.in("localDNSProfile"))
}

func fillPoolScale(d draft) {
	scale := d.in("virtualMachinesProfile.scale")
	if scale.requests("") {
		scale.removeUnlessRequested("manual", "autoscale")
	}
	d.setFromTable("type", "mode", "enableAutoScaling")
	switch scaling := d.get("enableAutoScaling"); {
	case hasMachineGroups(d):
		d.removeUnlessRequested("count", "vmSize")
		d.set("virtualMachineNodesStatus", scale.get("manual").Map(func(_ string, group arm.Value) arm.Value {
			return resource.Object("size", group.Field("size").Or(group.Get("sizes[0]")), "count", group.Field("count"))
		}))
	case scaling.IsTrue() || scaling.IsUnknown():
		d.setLikelyDefault("count", ifKnown(d.get("minCount"), scaling))
	case d.changes("enableAutoScaling"):
		d.removeUnlessRequested("minCount", "maxCount")
	}
	d.setFromTable("count", "scaleDownMode")
}

// spotLabel is the key of the label, and of the taint, that AKS puts on spot nodes.
const spotLabel = "kubernetes.azure.com/scalesetpriority"

func fillPoolPriority(d draft) {
	switch priority := d.get("scaleSetPriority"); {
	case priority.Is("Spot"):
		d.setFromTable("scaleSetEvictionPolicy", "spotMaxPrice", "nodeLabels")
		addTaint(d, spotLabel+"=spot:NoSchedule")
	case priority.IsUnset() || priority.Is("Regular"):
		d.removeUnlessDeployed("scaleSetPriority")
		if d.get("scaleSetEvictionPolicy").Is("Delete") {
			d.removeUnlessDeployed("scaleSetEvictionPolicy")
		}
		if price, ok := d.get("spotMaxPrice").AsFloat(); ok && price <= 0 {
			d.removeUnlessDeployed("spotMaxPrice")
		}
	}
}

// addTaint gives a pool a taint of AKS's own, beside those of the user.
func addTaint(d draft, text string) {
	taint := arm.Strings(text)
	d.setDefault("nodeTaints", taint)
	if taints := d.get("nodeTaints"); taints.Len() > 0 && taints.WhollyKnown() && !resource.ContainsAll(taints, taint) {
		d.set("nodeTaints", taints.Append(taint.Item(0)))
	}
}

func fillPoolVersion(d draft) {
	running := d.cluster.Get("properties.currentKubernetesVersion")
	d.setComputed("orchestratorVersion", d.get("currentOrchestratorVersion"))
	d.setLikelyDefault("orchestratorVersion", ifKnown(d.cluster.Get(clusterVersionPath).Or(running), d.cluster))
	followVersion(d, "orchestratorVersion", "currentOrchestratorVersion", running)
}

func fillPoolMachine(d draft) {
	d.setFromTable("osType", "osSKU")
	if !d.has("virtualMachinesProfile") {
		d.setComputed("vmSize", arm.ChosenByAzure.Because("AKS picks a size by capacity and quota"))
	}
	fillOSDisk(d)
	if strings.HasPrefix(strings.ToLower(d.get("vmSize").Text()), "standard_n") && d.get("osType").Is("Windows") {
		d.setLikelyDefault("gpuProfile.driverType", arm.String("CUDA"))
		d.setComputed("gpuProfile.installGPUDriver", arm.Bool(true))
	}
	d.setFromTable("kubeletDiskType", "enableFIPS", "securityProfile")

	if d.changes("osSKU") || d.changes("orchestratorVersion") {
		d.remove("nodeImageVersion")
	}
	d.setComputed("nodeImageVersion", resource.If(!isAvailabilitySet(d), NodeImage(d.body(), d.req.Date)))
}

// fillOSDisk chooses an ephemeral disk where the size has room for one.
func fillOSDisk(d draft) {
	const usualGB = 128
	if gb, ok := d.get("osDiskSizeGB").AsInt(); ok && gb == 0 { // clients' way to say "the default"
		d.set("osDiskSizeGB", d.prior("osDiskSizeGB"))
	}
	name, wanted := d.get("vmSize"), d.get("osDiskSizeGB")
	if name.IsUnset() {
		d.setLikelyDefault("osDiskType", arm.String("Managed"))
		d.setLikelyDefault("osDiskSizeGB", arm.Int(usualGB))
		return
	}
	size, listed := catalog.LookupSize(name.Text())
	if !listed {
		unknown := ifKnown(arm.ChosenByAzure.Because("the VM size is not in the catalog"), name)
		d.setComputed("osDiskType", unknown)
		d.setComputed("osDiskSizeGB", unknown)
		return
	}
	needed, _ := wanted.Or(arm.Int(usualGB)).AsInt()
	fits := int64(size.EphemeralGiB()) >= needed || !size.StorageListed && size.VCPUs >= 4
	if fits && !d.get("scaleDownMode").Is("Deallocate") && !isAvailabilitySet(d) {
		d.setLikelyDefault("osDiskType", ifKnown(arm.String("Ephemeral"), wanted))
	}
	d.setLikelyDefault("osDiskType", ifKnown(arm.String("Managed"), wanted))

	if kind := d.get("osDiskType"); !kind.Is("Ephemeral") {
		d.setLikelyDefault("osDiskSizeGB", ifKnown(arm.Int(managedDiskGB(size.VCPUs)), kind))
		return
	}
	d.setFromTable("osDiskSizeGB")
	d.setLikelyDefault("osDiskSizeGB", resource.If(size.StorageListed, arm.Int(min(size.EphemeralGiB(), usualGB))))
	d.setLikelyDefault("osDiskSizeGB", arm.Int(usualGB))
}

func managedDiskGB(vCPUs int) int {
	switch {
	case vCPUs >= 64:
		return 1024
	case vCPUs >= 16:
		return 512
	case vCPUs >= 8:
		return 256
	default:
		return 128
	}
}

// NodeImage names the image of a new node. The date in it is an estimate.
func NodeImage(profile arm.Value, date time.Time) arm.Value {
	sku, version := profile.Field("osSKU"), profile.Field("orchestratorVersion")
	built := date.AddDate(0, 0, -14)
	release := built.Format("200601.02") + ".0"
	var image string
	switch name := strings.ToLower(sku.Text()); {
	case strings.HasPrefix(name, "windows"):
		image, release = "Windows-"+sku.Text()[len("windows"):]+"-containerd", "20348.0."+built.Format("060102")
	case name == "ubuntu2404" || name == "ubuntu" && versionFrom(version, catalog.Ubuntu2404From):
		image = "Ubuntu-2404gen2containerd"
	case strings.HasPrefix(name, "ubuntu"):
		image = "Ubuntu-2204gen2containerd"
	case name == "azurelinux3" || versionFrom(version, catalog.AzureLinux3From):
		image = "AzureLinux-V3gen2"
	default:
		image = "AzureLinux-V2gen2"
	}
	return ifKnown(arm.String(fmt.Sprintf("AKS%s-%s", image, release)), sku, version)
}

func fillPoolNetwork(d draft) {
	network := d.cluster.Get("properties.networkProfile")
	plugin, mode, podSubnet := network.Field("networkPlugin"), network.Field("networkPluginMode"), d.get("podSubnetID")
	switch {
	case mode.Is("overlay") || plugin.Is("none"):
		d.setDefault("maxPods", arm.Int(250))
	case !podSubnet.IsUnset():
		d.setLikelyDefault("maxPods", arm.Int(250)) // one page of the manual says 110
	case plugin.Is("kubenet"):
		d.setDefault("maxPods", arm.Int(110))
	case plugin.IsUnset():
		d.setComputed("maxPods", arm.ChosenByAzure.Because("the cluster's network plugin is not known"))
	default:
		d.setDefault("maxPods", ifKnown(arm.Int(30), plugin, mode))
	}
	d.setFromTable("podIPAllocationMode")
	if d.get("mode").Is("Gateway") {
		addTaint(d, "kubernetes.azure.com/mode=gateway:NoSchedule")
	}
	d.setFromTable("enableNodePublicIP")
	if d.isNew() && !d.cluster.IsUnknown() { // in a network of the user's, a further pool joins the first
		d.setLikelyDefault("vnetSubnetID", d.cluster.Get("properties.agentPoolProfiles[0].vnetSubnetID"))
	}
}

func fillLocalDNS(d draft) {
	if mode := d.get("mode"); !mode.IsUnset() {
		state := "Enabled"
		if mode.Is("Disabled") {
			state = "Disabled"
		}
		d.set("state", ifKnown(arm.String(state), mode))
	}
	if !d.get("mode").Is("Required", "Preferred") || d.has("vnetDNSOverrides") || d.has("kubeDNSOverrides") {
		return
	}
	zone := func(protocol, destination string) arm.Value {
		return resource.Object(
			"queryLogging", "Error", "protocol", protocol, "forwardDestination", destination,
			"forwardPolicy", "Sequential",
			"maxConcurrent", arm.Int(1000), "cacheDurationInSeconds", arm.Int(3600),
			"serveStaleDurationInSeconds", arm.Int(3600), "serveStale", "Immediate",
		)
	}
	inCluster := zone("ForceTCP", "ClusterCoreDNS")
	zones := func(destination string) arm.Value {
		return resource.Object(".", zone("PreferUDP", destination), "cluster.local", inCluster)
	}
	d.setLikelyDefault("vnetDNSOverrides", zones("VnetDNS"))
	d.setLikelyDefault("kubeDNSOverrides", zones("ClusterCoreDNS"))
}
