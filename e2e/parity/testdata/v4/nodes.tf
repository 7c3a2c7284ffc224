# What both providers change by rotating a pool.

resource "azurerm_kubernetes_cluster" "nodes" {
  name                = "nodes"
  location            = "westeurope"
  resource_group_name = "rg"
  dns_prefix          = "nodes"

  default_node_pool {
    name                         = "system"
    vm_size                      = steps("Standard_D4ds_v5", "Standard_D8ds_v5")
    node_count                   = 1
    only_critical_addons_enabled = steps(true, true, null)
    temporary_name_for_rotation  = "sysspare"
    max_pods                     = steps(40, 50, null)
    os_disk_size_gb              = steps(64, 100, null)
    os_disk_type                 = steps("Ephemeral", "Managed", null)
    kubelet_disk_type            = steps("OS", "Temporary", null)
    os_sku                       = steps("Ubuntu", "AzureLinux", null)
    zones                        = steps(["1", "2"], ["3"], null)
    ultra_ssd_enabled            = steps(true, true, null)
    fips_enabled                 = steps(false, true, null)
    host_encryption_enabled      = steps(true, true, null)
    workload_runtime             = "OCIContainer"

    kubelet_config {
      during                    = [create, update]
      allowed_unsafe_sysctls    = steps(["net.*", "kernel.msg*"], null)
      container_log_max_files   = steps(5, null)
      container_log_max_line    = steps(null, 6)
      container_log_max_size_mb = 100
      cpu_cfs_quota_enabled     = steps(false, null)
      cpu_cfs_quota_period      = "10ms"
      cpu_manager_policy        = steps("static", null)
      image_gc_high_threshold   = 90
      image_gc_low_threshold    = 70
      pod_max_pid               = steps(12345, null)
      topology_manager_policy   = "best-effort"
    }

    linux_os_config {
      during                        = [create, update]
      swap_file_size_mb             = steps(300, null)
      transparent_huge_page         = steps("always", null)
      transparent_huge_page_enabled = steps(null, "never")
      transparent_huge_page_defrag  = "madvise"

      sysctl_config {
        fs_aio_max_nr                      = 65536
        fs_file_max                        = 100000
        fs_inotify_max_user_watches        = 1000000
        fs_nr_open                         = 1048576
        kernel_threads_max                 = 200000
        net_core_netdev_max_backlog        = 1800
        net_core_optmem_max                = 30000
        net_core_rmem_default              = 300000
        net_core_rmem_max                  = 300001
        net_core_somaxconn                 = 5000
        net_core_wmem_default              = 300002
        net_core_wmem_max                  = 300003
        net_ipv4_ip_local_port_range_min   = 32768
        net_ipv4_ip_local_port_range_max   = 60000
        net_ipv4_neigh_default_gc_thresh1  = 128
        net_ipv4_neigh_default_gc_thresh2  = 512
        net_ipv4_neigh_default_gc_thresh3  = 1024
        net_ipv4_tcp_fin_timeout           = 60
        net_ipv4_tcp_keepalive_intvl       = 30
        net_ipv4_tcp_keepalive_probes      = 9
        net_ipv4_tcp_keepalive_time        = 6000
        net_ipv4_tcp_max_syn_backlog       = 2048
        net_ipv4_tcp_max_tw_buckets        = 100001
        net_ipv4_tcp_tw_reuse              = true
        net_netfilter_nf_conntrack_buckets = 65537
        net_netfilter_nf_conntrack_max     = 200001
        vm_max_map_count                   = 65538
        vm_swappiness                      = steps(45, 50)
        vm_vfs_cache_pressure              = 80
      }
    }

    upgrade_settings {
      max_surge = "10%"
    }
  }

  identity {
    type = "SystemAssigned"
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "nodes_work" {
  name                        = "work"
  kubernetes_cluster_id       = azurerm_kubernetes_cluster.nodes.id
  vm_size                     = steps("Standard_D4ds_v5", "Standard_D8ds_v5")
  node_count                  = 2
  temporary_name_for_rotation = "spare"
  max_pods                    = steps(40, 50, null)
  os_disk_size_gb             = steps(64, 100, null)
  os_disk_type                = steps("Ephemeral", "Managed", null)
  kubelet_disk_type           = steps("OS", "Temporary", null)
  os_sku                      = steps("Ubuntu", "AzureLinux", null)
  zones                       = steps(["1", "2"], ["3"], null)
  ultra_ssd_enabled           = steps(true, true, null)
  fips_enabled                = steps(false, true, null)
  host_encryption_enabled     = steps(true, true, null)
  workload_runtime            = "OCIContainer"

  kubelet_config {
    during                    = [create, update]
    allowed_unsafe_sysctls    = steps(["net.*", "kernel.msg*"], null)
    container_log_max_files   = steps(5, null)
    container_log_max_line    = steps(null, 6)
    container_log_max_size_mb = 100
    cpu_cfs_quota_enabled     = steps(false, null)
    cpu_cfs_quota_period      = "10ms"
    cpu_manager_policy        = steps("static", null)
    image_gc_high_threshold   = 90
    image_gc_low_threshold    = 70
    pod_max_pid               = steps(12345, null)
    topology_manager_policy   = "best-effort"
  }

  linux_os_config {
    during                        = [create, update]
    swap_file_size_mb             = steps(300, null)
    transparent_huge_page         = steps("always", null)
    transparent_huge_page_enabled = steps(null, "never")
    transparent_huge_page_defrag  = "madvise"

    sysctl_config {
      fs_aio_max_nr                      = 65536
      fs_file_max                        = 100000
      fs_inotify_max_user_watches        = 1000000
      fs_nr_open                         = 1048576
      kernel_threads_max                 = 200000
      net_core_netdev_max_backlog        = 1800
      net_core_optmem_max                = 30000
      net_core_rmem_default              = 300000
      net_core_rmem_max                  = 300001
      net_core_somaxconn                 = 5000
      net_core_wmem_default              = 300002
      net_core_wmem_max                  = 300003
      net_ipv4_ip_local_port_range_min   = 32768
      net_ipv4_ip_local_port_range_max   = 60000
      net_ipv4_neigh_default_gc_thresh1  = 128
      net_ipv4_neigh_default_gc_thresh2  = 512
      net_ipv4_neigh_default_gc_thresh3  = 1024
      net_ipv4_tcp_fin_timeout           = 60
      net_ipv4_tcp_keepalive_intvl       = 30
      net_ipv4_tcp_keepalive_probes      = 9
      net_ipv4_tcp_keepalive_time        = 6000
      net_ipv4_tcp_max_syn_backlog       = 2048
      net_ipv4_tcp_max_tw_buckets        = 100001
      net_ipv4_tcp_tw_reuse              = true
      net_netfilter_nf_conntrack_buckets = 65537
      net_netfilter_nf_conntrack_max     = 200001
      vm_max_map_count                   = 65538
      vm_swappiness                      = steps(45, 50)
      vm_vfs_cache_pressure              = 80
    }
  }

  upgrade_settings {
    max_surge = "10%"
  }
}
