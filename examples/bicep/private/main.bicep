// A private cluster in a network of its own, with its DNS zone, a registry and logs.
// Everything is made in one deployment.

param location string = resourceGroup().location

resource network 'Microsoft.Network/virtualNetworks@2023-11-01' = {
  name: 'private'
  location: location
  properties: {
    addressSpace: { addressPrefixes: ['10.10.0.0/16'] }
    subnets: [{ name: 'nodes', properties: { addressPrefix: '10.10.0.0/22' } }]
  }

  resource nodes 'subnets' existing = {
    name: 'nodes'
  }
}

resource zone 'Microsoft.Network/privateDnsZones@2020-06-01' = {
  name: 'privatelink.${location}.azmk8s.io'
  location: 'global'
}

resource registry 'Microsoft.ContainerRegistry/registries@2023-07-01' = {
  name: 'private${uniqueString(resourceGroup().id)}' // unique in all of Azure
  location: location
  sku: { name: 'Basic' }
}

resource workspace 'Microsoft.OperationalInsights/workspaces@2022-10-01' = {
  name: 'private'
  location: location
}

module aks '../../../modules/bicep/main.bicep' = {
  name: 'aks'
  params: {
    name: 'private'
    location: location
    network: { mode: 'overlay', nodeSubnet: { id: network::nodes.id } }
    apiServer: { access: 'private', privateDnsZone: { id: zone.id } }
    containerRegistryIds: [registry.id]
    logAnalyticsWorkspace: { id: workspace.id }
    maintenanceWindow: { dayOfWeek: 'Sunday', startTime: '02:00' }
    lock: { notes: 'Production runs here.' }
  }
}

output fqdn string = aks.outputs.fqdn
