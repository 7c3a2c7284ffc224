# A private cluster with its own zone, VNet integration and pod subnets.

resource "azurerm_kubernetes_cluster" "private" {
  name                = "private"
  location            = "westeurope"
  resource_group_name = "rg"

  dns_prefix_private_cluster          = "private"
  private_cluster_enabled             = true
  private_cluster_public_fqdn_enabled = steps(false, true, null)
  private_dns_zone_id                 = "${local.network}/privateDnsZones/privatelink.westeurope.azmk8s.io"

  default_node_pool {
    name           = "system"
    vm_size        = local.size
    node_count     = 1
    vnet_subnet_id = "${local.subnets}/nodes"
    pod_subnet_id  = "${local.subnets}/pods"

    upgrade_settings {
      max_surge = "10%"
    }
  }

  identity {
    type         = "UserAssigned"
    identity_ids = ["${local.identities}/control"]
  }

  api_server_access_profile {
    virtual_network_integration_enabled = true
    subnet_id                           = "${local.subnets}/api"
  }

  network_profile {
    network_plugin = "azure"
    network_mode   = "transparent"
    network_policy = steps(null, "calico", null)
    service_cidr   = "172.20.0.0/16"
    dns_service_ip = "172.20.0.10"

    load_balancer_profile {
      outbound_ip_address_ids = steps(["${local.network}/publicIPAddresses/out1"], null)
      outbound_ip_prefix_ids  = steps(null, ["${local.network}/publicIPPrefixes/out"], null)
    }
  }

  bootstrap_profile {
    artifact_source       = steps("Cache", "Direct")
    container_registry_id = steps("${local.group}/Microsoft.ContainerRegistry/registries/images", null)
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "private_work" {
  name                        = "work"
  kubernetes_cluster_id       = azurerm_kubernetes_cluster.private.id
  vm_size                     = local.size
  vnet_subnet_id              = steps("${local.subnets}/nodes", "${local.subnets}/more")
  pod_subnet_id               = "${local.subnets}/pods"
  node_count                  = 1
  temporary_name_for_rotation = "spare"

  upgrade_settings {
    max_surge = "10%"
  }
}
