variable "resource_group_name" {
  description = "A resource group that exists."
  type        = string
  default     = "quickstart"
}

variable "service_cidr" {
  description = "The range of Kubernetes services. Only a new cluster can have another."
  type        = string
  default     = "10.0.0.0/16"
}

variable "vm_size" {
  description = "The size of the system nodes. Only a new pool can have another."
  type        = string
  default     = "Standard_D4s_v5"
}

resource "azurerm_kubernetes_cluster" "this" {
  provider = slipway

  name                = "quickstart"
  location            = "westeurope"
  resource_group_name = var.resource_group_name
  dns_prefix          = "quickstart"

  default_node_pool {
    name       = "system"
    vm_size    = var.vm_size
    node_count = 2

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
    service_cidr        = var.service_cidr
    dns_service_ip      = cidrhost(var.service_cidr, 10)
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "work" {
  provider = slipway

  name                  = "work"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.this.id
  vm_size               = "Standard_D4s_v5"
  auto_scaling_enabled  = true
  min_count             = 1
  max_count             = 5

  upgrade_settings {
    max_surge = "10%"
  }
}
