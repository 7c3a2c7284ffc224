# A cluster and a pool, written as for azurerm. Only `provider = slipway` is new.
#
#   slipway provider install
#   tofu init
#   slipway sandbox run --resource-group quickstart -- tofu apply
#
# Then plan a change that azurerm would make by destroying the cluster:
#
#   slipway sandbox run -- tofu plan -var service_cidr=10.100.0.0/16
#
# or one that rotates a pool:
#
#   slipway sandbox run -- tofu plan -var vm_size=Standard_D8s_v5

terraform {
  required_version = ">= 1.5"

  required_providers {
    slipway = {
      source  = "slipway.internal/slipway/slipway"
      version = ">= 0.1.0"
    }
  }
}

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

output "cluster" {
  description = "What Azure made of the configuration, its own choices included."
  value = {
    fqdn                    = azurerm_kubernetes_cluster.this.fqdn
    kubernetes_version      = azurerm_kubernetes_cluster.this.current_kubernetes_version
    node_os_upgrade_channel = azurerm_kubernetes_cluster.this.node_os_upgrade_channel
    node_resource_group     = azurerm_kubernetes_cluster.this.node_resource_group
    pod_cidr                = azurerm_kubernetes_cluster.this.network_profile[0].pod_cidr
  }
}
