// The least that the module needs.

module aks '../../../modules/bicep/main.bicep' = {
  name: 'aks'
  params: {
    name: 'minimal'
  }
}

output fqdn string = aks.outputs.fqdn
