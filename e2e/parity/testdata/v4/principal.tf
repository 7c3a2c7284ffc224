# A service principal that is renewed and then given up, on a cluster without RBAC in an edge zone.

resource "azurerm_kubernetes_cluster" "principal" {
  name                = "principal"
  location            = "westeurope"
  resource_group_name = "rg"
  dns_prefix          = "principal"

  role_based_access_control_enabled = false
  edge_zone                         = "microsoftamsterdam1"

  default_node_pool {
    name       = "system"
    vm_size    = local.size
    node_count = 1

    upgrade_settings {
      max_surge = "10%"
    }
  }

  identity {
    during = [remove]
    type   = "SystemAssigned"
  }

  service_principal {
    during        = [create, update]
    client_id     = steps("${local.guid}1", "${local.guid}2")
    client_secret = steps("first-secret", "second-secret")
  }
}

data "azurerm_kubernetes_cluster" "principal" {
  name                = azurerm_kubernetes_cluster.principal.name
  resource_group_name = "rg"
}
