// Package arm is Azure Resource Manager's vocabulary: resource IDs, paths into
// a resource, errors, findings, and a document whose values are absent,
// unknown or known. It knows nothing of AKS or Terraform.
package arm
