// The route for a change that needs a new cluster: here, another service range.
// AKS would refuse to change it on "blue".
//
//  1. Add "green" with the new setting, and deploy. Blue is not touched.
//  2. Deploy the workloads to green, set live to 'green', and deploy.
//  3. Once nothing uses blue, remove it from the list, and delete it with `az aks delete`.

@description('The clusters that exist, and what differs between them.')
param clusters { colour: string, serviceCidr: string }[] = [
  { colour: 'blue', serviceCidr: '10.245.0.0/24' }
  { colour: 'green', serviceCidr: '10.245.0.0/16' }
]

@description('The cluster that pipelines and traffic should use.')
param live string = 'blue'

module aks '../../../modules/bicep/main.bicep' = [
  for cluster in clusters: {
    name: 'aks-${cluster.colour}'
    params: {
      name: 'shop-${cluster.colour}'
      network: { mode: 'overlay', serviceCidr: cluster.serviceCidr }
    }
  }
]

output fqdn string = aks[indexOf(map(clusters, cluster => cluster.colour), live)].outputs.fqdn
