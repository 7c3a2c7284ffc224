- id: slipway-check
  name: slipway check
  description: Say what AKS will refuse, rotate or replace.
  language: golang
  entry: slipway check
  args: [--base, HEAD, ./...]
  pass_filenames: false
  files: \.(tf|tofu|tfvars|bicep|bicepparam|json|hcl)$
