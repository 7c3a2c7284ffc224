# Release 0.1.0 made these pools with Standard_D4s_v5. Its apply of this file then stopped at the deletion of "work",
# under --fault error,status=400,method=DELETE,path=agentPools/work,times=all.
terraform {
  required_providers {
    slipway = { source = "slipway.internal/slipway/slipway" }
  }
}

resource "azurerm_kubernetes_cluster" "shop" {
  provider            = slipway
  name                = "shop"
  location            = "westeurope"
  resource_group_name = "shop"
  dns_prefix          = "shop"
  kubernetes_version  = "1.35"
  default_node_pool {
    name       = "system"
    vm_size    = "Standard_D4s_v5"
    node_count = 2
  }
  identity {
    type = "SystemAssigned"
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "work" {
  provider                    = slipway
  kubernetes_cluster_id       = azurerm_kubernetes_cluster.shop.id
  name                        = "work"
  temporary_name_for_rotation = "spare"
  vm_size                     = "Standard_D8s_v5"
  auto_scaling_enabled        = true
  min_count                   = 2
  max_count                   = 5
  tags                        = { team = "shop" }
}
