# Features that a running cluster gains, and a move from kubenet to overlay.

resource "azurerm_kubernetes_cluster" "late" {
  name                = "late"
  location            = "westeurope"
  resource_group_name = "rg"
  dns_prefix          = "late"

  open_service_mesh_enabled           = steps(null, true, null)
  oidc_issuer_enabled                 = steps(false, true)
  custom_ca_trust_certificates_base64 = steps(null, [base64encode("certificate")], null)

  default_node_pool {
    name       = "system"
    vm_size    = local.size
    node_count = 1

    upgrade_settings {
      max_surge = "10%"
    }
  }

  identity {
    type = "SystemAssigned"
  }

  network_profile {
    network_plugin      = steps("kubenet", "kubenet", "azure")
    network_plugin_mode = steps(null, null, "overlay")
    pod_cidr            = "192.168.0.0/16"
  }

  api_server_access_profile {
    during               = [update]
    authorized_ip_ranges = ["203.0.113.0/24", "198.51.100.7/32"]
  }

  ingress_application_gateway {
    during      = [update]
    subnet_cidr = "10.225.0.0/24"
  }

  key_vault_secrets_provider {
    during                  = [update]
    secret_rotation_enabled = true
  }

  monitor_metrics {
    during = [update]
  }

  maintenance_window_auto_upgrade {
    during      = [update, remove]
    frequency   = "Weekly"
    interval    = 1
    day_of_week = "Sunday"
    duration    = steps(4, 4, 5)
    start_time  = "03:00"
    utc_offset  = "+00:00"
  }

  maintenance_window_node_os {
    during     = [update]
    frequency  = "Daily"
    interval   = 1
    duration   = 4
    start_time = "03:00"
    utc_offset = "+00:00"
  }

  http_proxy_config {
    http_proxy  = steps("http://proxy.example.com:3128/", "http://other.example.com:3128/")
    https_proxy = "http://proxy.example.com:3129/"
    no_proxy    = steps(["localhost"], ["localhost", "example.com"])
    trusted_ca  = steps(null, base64encode("authority"))
  }
}
