# A cluster and what usually stands beside it, in spellings that azurerm 3 and 4 share.
# Locks, custom roles, zone links and diagnostic settings are left out: azurerm waits minutes on each.

provider "azurerm" {
  features {}
}

variable "stage" {
  type    = string
  default = "first"
}

variable "node_count" {
  type    = number
  default = 1
}

variable "vm_size" {
  type    = string
  default = "Standard_D4s_v5"
}

locals {
  group    = azurerm_resource_group.this.name
  location = azurerm_resource_group.this.location
  tags     = { stage = var.stage }
}

resource "azurerm_resource_group" "this" {
  name     = "platform"
  location = "West Europe"
  tags     = local.tags
}

resource "azurerm_virtual_network" "this" {
  name                = "platform"
  resource_group_name = local.group
  location            = local.location
  address_space       = ["10.10.0.0/16"]
  tags                = local.tags
}

resource "azurerm_subnet" "nodes" {
  name                 = "nodes"
  resource_group_name  = local.group
  virtual_network_name = azurerm_virtual_network.this.name
  address_prefixes     = ["10.10.0.0/20"]
}

resource "azurerm_route_table" "this" {
  name                = "platform"
  resource_group_name = local.group
  location            = local.location
  tags                = local.tags
}

resource "azurerm_route" "office" {
  name                = "office"
  resource_group_name = local.group
  route_table_name    = azurerm_route_table.this.name
  address_prefix      = "192.168.0.0/16"
  next_hop_type       = "VirtualNetworkGateway"
}

resource "azurerm_subnet_route_table_association" "nodes" {
  subnet_id      = azurerm_subnet.nodes.id
  route_table_id = azurerm_route_table.this.id
}

resource "azurerm_public_ip" "egress" {
  name                = "egress"
  resource_group_name = local.group
  location            = local.location
  allocation_method   = "Static"
  sku                 = "Standard"
  tags                = local.tags
}

resource "azurerm_nat_gateway" "this" {
  name                = "egress"
  resource_group_name = local.group
  location            = local.location
  tags                = local.tags
}

resource "azurerm_nat_gateway_public_ip_association" "egress" {
  nat_gateway_id       = azurerm_nat_gateway.this.id
  public_ip_address_id = azurerm_public_ip.egress.id
}

resource "azurerm_subnet_nat_gateway_association" "nodes" {
  subnet_id      = azurerm_subnet.nodes.id
  nat_gateway_id = azurerm_nat_gateway.this.id
}

resource "azurerm_private_dns_zone" "this" {
  name                = "internal.example.com"
  resource_group_name = local.group
  tags                = local.tags
}

resource "azurerm_user_assigned_identity" "cluster" {
  name                = "cluster"
  resource_group_name = local.group
  location            = local.location
  tags                = local.tags
}

resource "azurerm_role_assignment" "network" {
  scope                = azurerm_subnet.nodes.id
  role_definition_name = "Network Contributor"
  principal_id         = azurerm_user_assigned_identity.cluster.principal_id
}

resource "azurerm_log_analytics_workspace" "this" {
  name                = "platform"
  resource_group_name = local.group
  location            = local.location
  sku                 = "PerGB2018"
  retention_in_days   = 30
  tags                = local.tags
}

resource "azurerm_container_registry" "this" {
  name                = "platformimages"
  resource_group_name = local.group
  location            = local.location
  sku                 = "Standard"
  tags                = local.tags
}

resource "azurerm_kubernetes_cluster" "this" {
  name                = "platform"
  resource_group_name = local.group
  location            = local.location
  dns_prefix          = "platform"
  oidc_issuer_enabled = true
  tags                = local.tags

  default_node_pool {
    name                        = "system"
    temporary_name_for_rotation = "spare"
    vm_size                     = var.vm_size
    node_count                  = var.node_count
    vnet_subnet_id              = azurerm_subnet.nodes.id

    upgrade_settings {
      max_surge = "10%"
    }
  }

  identity {
    type         = "UserAssigned"
    identity_ids = [azurerm_user_assigned_identity.cluster.id]
  }

  network_profile {
    network_plugin = "azure"
    outbound_type  = "userAssignedNATGateway"
  }

  oms_agent {
    log_analytics_workspace_id = azurerm_log_analytics_workspace.this.id
  }

  maintenance_window {
    allowed {
      day   = "Sunday"
      hours = [1, 2, 3, 4]
    }
  }

  depends_on = [azurerm_subnet_nat_gateway_association.nodes, azurerm_subnet_route_table_association.nodes]
}

resource "azurerm_kubernetes_cluster_node_pool" "work" {
  name                  = "work"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.this.id
  vm_size               = "Standard_D8s_v5"
  node_count            = var.node_count
  vnet_subnet_id        = azurerm_subnet.nodes.id

  upgrade_settings {
    max_surge = "10%"
  }
}

resource "azurerm_role_assignment" "pull" {
  scope                = azurerm_container_registry.this.id
  role_definition_name = "AcrPull"
  principal_id         = azurerm_kubernetes_cluster.this.kubelet_identity[0].object_id
}

resource "azurerm_federated_identity_credential" "app" {
  name                = "app"
  resource_group_name = local.group
  parent_id           = azurerm_user_assigned_identity.cluster.id
  issuer              = azurerm_kubernetes_cluster.this.oidc_issuer_url
  audience            = ["api://AzureADTokenExchange"]
  subject             = "system:serviceaccount:default:app"
}

resource "azurerm_monitor_data_collection_rule" "insights" {
  name                = "insights"
  resource_group_name = local.group
  location            = local.location
  tags                = local.tags

  destinations {
    log_analytics {
      name                  = "workspace"
      workspace_resource_id = azurerm_log_analytics_workspace.this.id
    }
  }

  data_flow {
    streams      = ["Microsoft-ContainerLogV2"]
    destinations = ["workspace"]
  }
}

resource "azurerm_monitor_data_collection_rule_association" "insights" {
  name                    = "insights"
  target_resource_id      = azurerm_kubernetes_cluster.this.id
  data_collection_rule_id = azurerm_monitor_data_collection_rule.insights.id
}

data "azurerm_resource_group" "nodes" {
  name = azurerm_kubernetes_cluster.this.node_resource_group
}

data "azurerm_kubernetes_service_versions" "here" {
  location = local.location
}

output "host" {
  value = nonsensitive(azurerm_kubernetes_cluster.this.kube_config[0].host)
}

output "latest_version" {
  value = data.azurerm_kubernetes_service_versions.here.latest_version
}
