# The agent signs in with a managed identity, and then collects only what a rule tells it to.
resource "azurerm_monitor_data_collection_rule" "container_insights" {
  count = var.log_analytics_workspace == null ? 0 : 1

  name                = "MSCI-${var.name}"
  location            = coalesce(var.log_analytics_workspace.location, var.location)
  resource_group_name = var.resource_group_name
  tags                = var.tags

  data_sources {
    extension {
      name           = "ContainerInsightsExtension"
      extension_name = "ContainerInsights"
      streams        = ["Microsoft-ContainerInsights-Group-Default"]
      extension_json = jsonencode({ dataCollectionSettings = { enableContainerLogV2 = true, interval = "1m", namespaceFilteringMode = "Off" } })
    }
  }

  destinations {
    log_analytics {
      name                  = "workspace"
      workspace_resource_id = var.log_analytics_workspace.id
    }
  }

  data_flow {
    streams      = ["Microsoft-ContainerInsights-Group-Default"]
    destinations = ["workspace"]
  }
}

resource "azurerm_monitor_data_collection_rule_association" "container_insights" {
  count = var.log_analytics_workspace == null ? 0 : 1

  name                    = "ContainerInsightsExtension"
  target_resource_id      = azurerm_kubernetes_cluster.this.id
  data_collection_rule_id = azurerm_monitor_data_collection_rule.container_insights[0].id
}

resource "azurerm_monitor_diagnostic_setting" "control_plane" {
  count = var.log_analytics_workspace == null ? 0 : 1

  name                           = "control-plane"
  target_resource_id             = azurerm_kubernetes_cluster.this.id
  log_analytics_workspace_id     = var.log_analytics_workspace.id
  log_analytics_destination_type = "Dedicated"

  dynamic "enabled_log" {
    for_each = var.log_categories
    content {
      category = enabled_log.value
    }
  }

  enabled_metric {
    category = "AllMetrics"
  }
}
