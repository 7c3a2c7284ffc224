# A private cluster in a network of its own, with its DNS zone, a registry and logs.
# Everything is made in one apply.

resource "azurerm_resource_group" "this" {
  name     = "private"
  location = "westeurope"
}

resource "azurerm_virtual_network" "this" {
  name                = "private"
  location            = azurerm_resource_group.this.location
  resource_group_name = azurerm_resource_group.this.name
  address_space       = ["10.10.0.0/16"]
}

resource "azurerm_subnet" "nodes" {
  name                 = "nodes"
  resource_group_name  = azurerm_resource_group.this.name
  virtual_network_name = azurerm_virtual_network.this.name
  address_prefixes     = ["10.10.0.0/22"]
}

resource "azurerm_private_dns_zone" "api_server" {
  name                = "privatelink.${azurerm_resource_group.this.location}.azmk8s.io"
  resource_group_name = azurerm_resource_group.this.name
}

resource "azurerm_container_registry" "this" {
  name                = "private${substr(sha1(azurerm_resource_group.this.id), 0, 13)}" # unique in all of Azure
  location            = azurerm_resource_group.this.location
  resource_group_name = azurerm_resource_group.this.name
  sku                 = "Basic"
}

resource "azurerm_log_analytics_workspace" "this" {
  name                = "private"
  location            = azurerm_resource_group.this.location
  resource_group_name = azurerm_resource_group.this.name
}

module "aks" {
  source = "../../../modules/terraform/aks"

  name                = "private"
  location            = azurerm_resource_group.this.location
  resource_group_name = azurerm_resource_group.this.name

  network    = { node_subnet = { id = azurerm_subnet.nodes.id } }
  api_server = { access = "private", private_dns_zone = { id = azurerm_private_dns_zone.api_server.id } }

  container_registry_ids  = { main = azurerm_container_registry.this.id }
  log_analytics_workspace = { id = azurerm_log_analytics_workspace.this.id }
  maintenance_window      = { day_of_week = "Sunday", start_time = "02:00" }
  lock                    = { notes = "Production runs here." }
}

output "fqdn" {
  value = module.aks.fqdn
}
