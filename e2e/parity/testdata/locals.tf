locals {
  group      = "/subscriptions/5a4db0c5-0000-4000-8000-000000000001/resourceGroups/rg/providers"
  network    = "${local.group}/Microsoft.Network"
  compute    = "${local.group}/Microsoft.Compute"
  subnets    = "${local.network}/virtualNetworks/net/subnets"
  identities = "${local.group}/Microsoft.ManagedIdentity/userAssignedIdentities"
  workspaces = "${local.group}/Microsoft.OperationalInsights/workspaces"
  guid       = "00000000-0000-0000-0000-00000000000" # lacks its last digit
  size       = "Standard_D4s_v5"
}
