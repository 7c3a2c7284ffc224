output "id" {
  description = "The cluster's resource ID."
  value       = azurerm_kubernetes_cluster.this.id
}

output "name" {
  description = "The cluster's name."
  value       = azurerm_kubernetes_cluster.this.name
}

output "fqdn" {
  description = "The API server's host name, private or public."
  value       = local.private ? azurerm_kubernetes_cluster.this.private_fqdn : azurerm_kubernetes_cluster.this.fqdn
}

output "node_resource_group" {
  description = "The resource group in which AKS keeps the nodes."
  value       = azurerm_kubernetes_cluster.this.node_resource_group
}

output "oidc_issuer_url" {
  description = "The issuer to name in the federated credentials of workload identities."
  value       = azurerm_kubernetes_cluster.this.oidc_issuer_url
}

output "control_plane_principal_id" {
  description = "The control plane's identity, for further role assignments."
  value       = local.identity.principal_id
}

output "kubelet_principal_id" {
  description = "The nodes' identity, for further role assignments."
  value       = local.holders.kubelet
}

output "key_vault_client_id" {
  description = "The client ID to put in a SecretProviderClass, if there are key vaults."
  value       = try(azurerm_kubernetes_cluster.this.key_vault_secrets_provider[0].secret_identity[0].client_id, null)
}
