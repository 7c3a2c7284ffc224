# A NAT gateway, Windows nodes behind it, and a move to Cilium beside it.

resource "azurerm_kubernetes_cluster" "network_nat" {
  name                = "network-nat"
  location            = "westeurope"
  resource_group_name = "rg"
  dns_prefix          = "network-nat"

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
    outbound_type       = "managedNATGateway"

    nat_gateway_profile {
      idle_timeout_in_minutes   = steps(10, 20, null)
      managed_outbound_ip_count = steps(2, 3, null)
    }
  }

  windows_profile {
    admin_username = "captain"
    admin_password = steps("Correct-Horse-42-Battery", "Another-Horse-43-Battery")
    license        = steps("Windows_Server", "Windows_Server", null)

    gmsa {
      dns_server  = steps("10.1.0.4", "10.1.0.5")
      root_domain = "example.com"
    }
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "network_nat_win" {
  name                  = "win"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.network_nat.id
  vm_size               = local.size
  os_type               = "Windows"
  os_sku                = "Windows2022"
  node_count            = 1

  windows_profile {
    outbound_nat_enabled = false
  }

  upgrade_settings {
    max_surge = "10%"
  }
}

data "azurerm_kubernetes_cluster" "network_nat" {
  name                = azurerm_kubernetes_cluster.network_nat.name
  resource_group_name = "rg"
}

resource "azurerm_kubernetes_cluster" "network_nat_cilium" {
  name                = "network-nat-cilium"
  location            = "westeurope"
  resource_group_name = "rg"
  dns_prefix          = "network-nat-cilium"

  default_node_pool {
    name       = "system"
    vm_size    = local.size
    node_count = 1

    upgrade_settings {
      max_surge = "10%"
    }
  }

  identity {
    type         = steps("SystemAssigned", "UserAssigned")
    identity_ids = steps(null, ["${local.identities}/control"])
  }

  network_profile {
    network_plugin      = "azure"
    network_plugin_mode = "overlay"
    network_data_plane  = steps(null, "cilium")
    network_policy      = steps(null, "cilium")
    outbound_type       = steps(null, null, "managedNATGateway")
  }

  node_provisioning_profile {
    during = [update, remove]
    mode   = steps(null, "Manual", "Auto")
  }
}
