# User, spot and Windows pools, and virtual nodes whose subnet is made in the same apply.

resource "azurerm_resource_group" "this" {
  name     = "multi-pool"
  location = "westeurope"
}

resource "azurerm_virtual_network" "this" {
  name                = "multi-pool"
  location            = azurerm_resource_group.this.location
  resource_group_name = azurerm_resource_group.this.name
  address_space       = ["10.20.0.0/16"]
}

resource "azurerm_subnet" "nodes" {
  name                 = "nodes"
  resource_group_name  = azurerm_resource_group.this.name
  virtual_network_name = azurerm_virtual_network.this.name
  address_prefixes     = ["10.20.0.0/20"]
}

resource "azurerm_subnet" "virtual_nodes" {
  name                 = "virtual-nodes"
  resource_group_name  = azurerm_resource_group.this.name
  virtual_network_name = azurerm_virtual_network.this.name
  address_prefixes     = ["10.20.16.0/24"]

  delegation {
    name = "container-instances"

    service_delegation {
      name    = "Microsoft.ContainerInstance/containerGroups"
      actions = ["Microsoft.Network/virtualNetworks/subnets/action"]
    }
  }
}

module "aks" {
  source = "../../../modules/terraform/aks"

  name                = "multi-pool"
  location            = azurerm_resource_group.this.location
  resource_group_name = azurerm_resource_group.this.name

  network = {
    mode                 = "flat"
    node_subnet          = { id = azurerm_subnet.nodes.id }
    virtual_nodes_subnet = { id = azurerm_subnet.virtual_nodes.id }
  }

  system_pool = { min_count = 3, zones = ["1", "2", "3"] }

  node_pools = {
    apps  = { vm_size = "Standard_D8ds_v5", max_count = 10, zones = ["1", "2", "3"], labels = { workload = "apps" } }
    batch = { spot = true, min_count = 0, max_count = 20 }
    win   = { os_type = "Windows", taints = ["os=windows:NoSchedule"] }
  }
}

output "fqdn" {
  value = module.aks.fqdn
}
