// User, spot and Windows pools, and virtual nodes whose subnet is made in the same deployment.

param location string = resourceGroup().location

resource network 'Microsoft.Network/virtualNetworks@2023-11-01' = {
  name: 'multi-pool'
  location: location
  properties: {
    addressSpace: { addressPrefixes: ['10.20.0.0/16'] }
    subnets: [
      { name: 'nodes', properties: { addressPrefix: '10.20.0.0/20' } }
      {
        name: 'virtual-nodes'
        properties: {
          addressPrefix: '10.20.16.0/24'
          delegations: [
            { name: 'container-instances', properties: { serviceName: 'Microsoft.ContainerInstance/containerGroups' } }
          ]
        }
      }
    ]
  }

  resource nodes 'subnets' existing = {
    name: 'nodes'
  }

  resource virtualNodes 'subnets' existing = {
    name: 'virtual-nodes'
  }
}

module aks '../../../modules/bicep/main.bicep' = {
  name: 'aks'
  params: {
    name: 'multi-pool'
    location: location
    network: {
      mode: 'flat'
      nodeSubnet: { id: network::nodes.id }
      virtualNodesSubnet: { id: network::virtualNodes.id }
    }
    systemPool: { minCount: 3, zones: ['1', '2', '3'] }
    nodePools: {
      apps: { vmSize: 'Standard_D8ds_v5', maxCount: 10, zones: ['1', '2', '3'], labels: { workload: 'apps' } }
      batch: { spot: true, minCount: 0, maxCount: 20 }
      win: { osType: 'Windows', taints: ['os=windows:NoSchedule'] }
    }
  }
}

output fqdn string = aks.outputs.fqdn
