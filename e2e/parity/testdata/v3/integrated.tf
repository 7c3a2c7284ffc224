# VNet integration under its old name, and defaults that azurerm 4 changed.

resource "azurerm_kubernetes_cluster" "integrated" {
  name                  = "integrated"
  location              = "westeurope"
  resource_group_name   = "rg"
  dns_prefix            = "integrated"
  image_cleaner_enabled = true
  oidc_issuer_enabled   = true

  image_cleaner_interval_hours = 48

  default_node_pool {
    name           = "system"
    vm_size        = local.size
    node_count     = 1
    vnet_subnet_id = "${local.subnets}/nodes"

    upgrade_settings {
      max_surge = "10%"
    }
  }

  identity {
    type         = "UserAssigned"
    identity_ids = ["${local.identities}/control"]
  }

  api_server_access_profile {
    vnet_integration_enabled = true
    subnet_id                = "${local.subnets}/api"
  }
}
