# Two address families on Cilium, and the load balancer.

resource "azurerm_kubernetes_cluster" "network_dual" {
  name                = "network-dual"
  location            = "westeurope"
  resource_group_name = "rg"
  dns_prefix          = "network-dual"

  default_node_pool {
    name       = "system"
    vm_size    = local.size
    node_count = 1

    upgrade_settings {
      max_surge = "10%"
    }
  }

  identity {
    type = "SystemAssigned"
  }

  network_profile {
    network_plugin      = "azure"
    network_plugin_mode = "overlay"
    network_data_plane  = "cilium"
    network_policy      = "cilium"
    ip_versions         = ["IPv4", "IPv6"]
    pod_cidrs           = ["192.168.0.0/16", "fd12:3456:789a::/64"]
    service_cidrs       = ["10.0.0.0/16", "fd12:3456:789a:1::/108"]
    dns_service_ip      = "10.0.0.10"
    load_balancer_sku   = "standard"
    outbound_type       = "loadBalancer"

    load_balancer_profile {
      managed_outbound_ip_count   = steps(2, 3, null)
      managed_outbound_ipv6_count = steps(1, 2, null)
      outbound_ports_allocated    = steps(1024, 2048, null)
      idle_timeout_in_minutes     = steps(10, 20, null)
      backend_pool_type           = steps("NodeIPConfiguration", "NodeIP", null)
    }

    advanced_networking {
      during                = [create, update]
      observability_enabled = true
      security_enabled      = steps(null, true)
    }
  }

  node_provisioning_profile {
    mode               = "Manual"
    default_node_pools = steps("None", "Auto")
  }
}
