# Identities, Entra and encryption.

resource "azurerm_kubernetes_cluster" "access" {
  name                = "access"
  location            = "westeurope"
  resource_group_name = "rg"
  dns_prefix          = "access"

  role_based_access_control_enabled = true
  local_account_disabled            = steps(null, true, null)
  disk_encryption_set_id            = "${local.compute}/diskEncryptionSets/disks"

  default_node_pool {
    name       = "system"
    vm_size    = local.size
    node_count = 1

    upgrade_settings {
      max_surge = "10%"
    }
  }

  identity {
    type         = "UserAssigned"
    identity_ids = steps(["${local.identities}/control"], ["${local.identities}/other"])
  }

  azure_active_directory_role_based_access_control {
    tenant_id              = "${local.guid}9"
    azure_rbac_enabled     = steps(false, true, null)
    admin_group_object_ids = steps(["${local.guid}1"], ["${local.guid}2", "${local.guid}3"], null)
  }

  kubelet_identity {
    client_id                 = "${local.guid}4"
    object_id                 = "${local.guid}5"
    user_assigned_identity_id = "${local.identities}/kubelet"
  }

  key_management_service {
    during                   = [create, update]
    key_vault_key_id         = steps("https://vault.vault.azure.net/keys/etcd/1", "https://vault.vault.azure.net/keys/etcd/2")
    key_vault_network_access = steps("Public", null)
  }

  linux_profile {
    admin_username = "captain"

    ssh_key {
      key_data = "ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAAAgQC7"
    }
  }
}

data "azurerm_kubernetes_cluster" "access" {
  name                = azurerm_kubernetes_cluster.access.name
  resource_group_name = "rg"
}
