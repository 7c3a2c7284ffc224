# The least that azurerm takes, so that all else is a default, and the data sources.

resource "azurerm_kubernetes_cluster" "minimal" {
  name                = "minimal"
  location            = "westeurope"
  resource_group_name = "rg"
  dns_prefix          = "minimal"

  tags = steps(null, { team = "a" }, null)

  default_node_pool {
    name       = "system"
    vm_size    = local.size
    node_count = 1
  }

  identity {
    type = "SystemAssigned"
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "minimal_work" {
  name                  = "work"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.minimal.id
  vm_size               = local.size
  node_count            = steps(1, 2, null)
}

data "azurerm_kubernetes_cluster" "minimal" {
  name                = azurerm_kubernetes_cluster.minimal.name
  resource_group_name = "rg"
  depends_on          = [azurerm_kubernetes_cluster_node_pool.minimal_work]
}

data "azurerm_kubernetes_cluster_node_pool" "minimal" {
  name                    = azurerm_kubernetes_cluster_node_pool.minimal_work.name
  kubernetes_cluster_name = azurerm_kubernetes_cluster.minimal.name
  resource_group_name     = "rg"
}

data "azurerm_kubernetes_service_versions" "minimal" {
  location        = "West Europe"
  version_prefix  = steps(null, "1.35")
  include_preview = steps(null, false)
}
