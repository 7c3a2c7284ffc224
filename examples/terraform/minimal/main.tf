# The least that the module needs.

resource "azurerm_resource_group" "this" {
  name     = "minimal"
  location = "westeurope"
}

module "aks" {
  source = "../../../modules/terraform/aks"

  name                = "minimal"
  location            = azurerm_resource_group.this.location
  resource_group_name = azurerm_resource_group.this.name
}

output "fqdn" {
  value = module.aks.fqdn
}
