# The three kinds of maintenance window.

resource "azurerm_kubernetes_cluster" "maintenance" {
  name                = "maintenance"
  location            = "westeurope"
  resource_group_name = "rg"
  dns_prefix          = "maintenance"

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

  maintenance_window {
    during = [create, update]

    allowed {
      day   = "Sunday"
      hours = steps([1, 2], [3, 4, 5])
    }

    allowed {
      during = [update]
      day    = "Monday"
      hours  = [0]
    }

    not_allowed {
      during = [create]
      start  = "2027-12-20T00:00:00Z"
      end    = "2027-12-31T00:00:00Z"
    }
  }

  maintenance_window_auto_upgrade {
    during       = [create, update]
    frequency    = steps("RelativeMonthly", "AbsoluteMonthly")
    interval     = steps(1, 2)
    day_of_week  = steps("Friday", null)
    week_index   = steps("Last", null)
    day_of_month = steps(null, 15)
    duration     = steps(4, 6)
    start_date   = "2027-06-01T00:00:00Z"
    start_time   = steps("01:00", "02:30")
    utc_offset   = steps("+01:00", "-05:00")

    not_allowed {
      start = steps("2027-12-20T00:00:00Z", "2027-12-22T00:00:00Z")
      end   = "2027-12-31T00:00:00Z"
    }
  }

  maintenance_window_node_os {
    during       = [create, update]
    frequency    = steps("AbsoluteMonthly", "RelativeMonthly")
    interval     = steps(1, 2)
    day_of_week  = steps(null, "Monday")
    week_index   = steps(null, "First")
    day_of_month = steps(1, null)
    duration     = steps(4, 6)
    start_date   = "2027-06-01T00:00:00Z"
    start_time   = steps("01:00", "02:30")
    utc_offset   = steps("+01:00", "-05:00")

    not_allowed {
      start = steps("2027-12-20T00:00:00Z", "2027-12-22T00:00:00Z")
      end   = "2027-12-31T00:00:00Z"
    }
  }
}
