# The route for a change that needs a new cluster: here, another service range.
# Changing it on "blue" would destroy that cluster before its successor exists.
#
#  1. Add "green" with the new setting, and apply. Blue is not touched.
#  2. Deploy the workloads to green, set live to "green", and apply.
#  3. Once nothing uses blue, remove it from the map, and apply.

variable "clusters" {
  description = "The clusters that exist, and what differs between them."
  type        = map(object({ service_cidr = string }))
  default = {
    blue  = { service_cidr = "10.245.0.0/24" }
    green = { service_cidr = "10.245.0.0/16" }
  }
}

variable "live" {
  description = "The cluster that pipelines and traffic should use."
  type        = string
  default     = "blue"
}

resource "azurerm_resource_group" "this" {
  name     = "two-clusters"
  location = "westeurope"
}

module "aks" {
  source   = "../../../modules/terraform/aks"
  for_each = var.clusters

  name                = "shop-${each.key}"
  location            = azurerm_resource_group.this.location
  resource_group_name = azurerm_resource_group.this.name
  network             = { service_cidr = each.value.service_cidr }
}

output "fqdn" {
  value = module.aks[var.live].fqdn
}
