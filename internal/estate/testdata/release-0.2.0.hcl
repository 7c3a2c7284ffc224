# Every setting of release 0.2.0. Later releases must read this file as it is.
version = 1
exclude = ["legacy", "**/scratch.tfvars"]

environment "prod" {
  root        = "aks"
  var_files   = ["common.tfvars", "prod.tfvars"]
  vars        = { zones = ["1", "2"] }
  workspace   = "production"
  state       = "prod.tfstate"
  module_dirs = { "aks@9.4.1" = "vendor/aks" }
}

environment "prod" {
  root           = "main.bicep"
  parameters     = "prod.bicepparam"
  subscription   = "00000000-0000-0000-0000-000000000001"
  resource_group = "shop"
  location       = "westeurope"
}

waiver "rotation" {
  address = "module.aks"
  reason  = "Agreed."
  expires = "2027-01-31"
}
