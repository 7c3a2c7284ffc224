# The names and values that azurerm 4 changed.

resource "azurerm_kubernetes_cluster" "spellings" {
  name                = "spellings"
  location            = "westeurope"
  resource_group_name = "rg"
  dns_prefix          = "spellings"

  automatic_channel_upgrade       = steps("patch", "stable", null)
  node_os_channel_upgrade         = steps("SecurityPatch", "NodeImage")
  api_server_authorized_ip_ranges = steps(["192.0.2.0/24"], ["198.51.100.0/24"])
  public_network_access_enabled   = true
  enable_pod_security_policy      = false
  oidc_issuer_enabled             = true

  default_node_pool {
    name                    = "system"
    vm_size                 = local.size
    message_of_the_day      = "hello"
    enable_auto_scaling     = true
    min_count               = 1
    max_count               = steps(3, 4)
    enable_host_encryption  = true
    enable_node_public_ip   = true
    custom_ca_trust_enabled = false
    node_taints             = []

    upgrade_settings {
      max_surge = "10%"
    }
  }

  identity {
    type = "SystemAssigned"
  }

  network_profile {
    network_plugin      = "azure"
    network_plugin_mode = steps("Overlay", "overlay") # 3.62 reads back "overlay", and replaces the cluster over that
    ebpf_data_plane     = "cilium"
    docker_bridge_cidr  = "172.17.0.1/16"
  }

  azure_active_directory_role_based_access_control {
    managed                = true
    admin_group_object_ids = ["${local.guid}1"]
  }

  storage_profile {
    disk_driver_version = "v1"
  }

  web_app_routing {
    dns_zone_id = "${local.network}/dnsZones/example.com"
  }

  workload_autoscaler_profile {
    keda_enabled = steps(true, false)
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "spellings_work" {
  name                    = "work"
  kubernetes_cluster_id   = azurerm_kubernetes_cluster.spellings.id
  vm_size                 = local.size
  enable_auto_scaling     = steps(true, true, false)
  min_count               = steps(1, 1, null)
  max_count               = steps(3, 4, null)
  node_count              = steps(null, null, 1)
  enable_host_encryption  = true
  enable_node_public_ip   = true
  custom_ca_trust_enabled = false
  message_of_the_day      = "hello"

  upgrade_settings {
    max_surge = "10%"
  }
}
