version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  exclusions:
    presets: [std-error-handling]
  settings:
    modernize:
      disable: [stringsbuilder] # a few short strings read better with +=
    depguard:
      # What each package may import from this module: see docs/architecture.md.
      rules:
        arm:
          list-mode: lax
          files: ["**/internal/arm/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/arm
        finding:
          list-mode: lax
          files: ["**/internal/finding/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/arm
        resourcetype:
          list-mode: lax
          files: ["**/internal/resourcetype/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/arm
        textfile:
          list-mode: lax
          files: ["**/internal/textfile/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/textfile
        tfbackend:
          list-mode: lax
          files: ["**/internal/tfbackend/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
        helpers:
          list-mode: lax
          files: ["**/internal/fspath/**", "**/internal/hcltext/**", "**/internal/wildcard/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
        tfvalue:
          list-mode: lax
          files: ["**/internal/tfvalue/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/tfvalue
        aks:
          list-mode: lax
          files: ["**/internal/aks/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/aks
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/wildcard
        aks-rules: # a rule sees a request only through its pass
          list-mode: lax
          files: ["**/internal/aks/rules/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway/internal/aks, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/aks/analysis
            - github.com/slipway-aks/slipway/internal/aks/catalog
            - github.com/slipway-aks/slipway/internal/aks/cost
            - github.com/slipway-aks/slipway/internal/aks/evidence
            - github.com/slipway-aks/slipway/internal/aks/quota
        azurerm:
          list-mode: lax
          files: ["**/internal/azurerm/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/resourcetype
            - github.com/slipway-aks/slipway/internal/aks
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/azurerm
            - github.com/slipway-aks/slipway/internal/tfvalue
            - github.com/slipway-aks/slipway/internal/upgrade
        schema:
          list-mode: lax
          files: ["**/internal/azurerm/schema/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/aks
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/tfvalue
            - github.com/slipway-aks/slipway/internal/upgrade
        rollout:
          list-mode: lax
          files: ["**/internal/rollout/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/aks
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/azurerm/schema
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/rollout
            - github.com/slipway-aks/slipway/internal/shell
        azapi:
          list-mode: lax
          files: ["**/internal/azapi/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/aks
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/azapi
            - github.com/slipway-aks/slipway/internal/tfvalue
        git:
          list-mode: lax
          files: ["**/internal/git/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/git
        fetch:
          list-mode: lax
          files: ["**/internal/fetch/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/hcltext
            - github.com/slipway-aks/slipway/internal/git
            - github.com/slipway-aks/slipway/internal/textfile
            - github.com/slipway-aks/slipway/internal/fspath
        terraform:
          list-mode: lax
          files: ["**/internal/terraform/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/hcltext
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/git
            - github.com/slipway-aks/slipway/internal/terraform
            - github.com/slipway-aks/slipway/internal/textfile
            - github.com/slipway-aks/slipway/internal/tfbackend
            - github.com/slipway-aks/slipway/internal/tfvalue
            - github.com/slipway-aks/slipway/internal/fspath
        terragrunt:
          list-mode: lax
          files: ["**/internal/terragrunt/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/terraform
            - github.com/slipway-aks/slipway/internal/tfvalue
            - github.com/slipway-aks/slipway/internal/fspath
            - github.com/slipway-aks/slipway/internal/git
        template:
          list-mode: lax
          files: ["**/internal/template/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/template
            - github.com/slipway-aks/slipway/internal/textfile
            - github.com/slipway-aks/slipway/internal/fspath
        azure:
          list-mode: lax
          files: ["**/internal/azure/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/azure$
            - github.com/slipway-aks/slipway/internal/textfile
        provider:
          list-mode: lax
          files: ["**/internal/provider/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/fspath
            - github.com/slipway-aks/slipway/internal/aks
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/azure$
            - github.com/slipway-aks/slipway/internal/azurerm
            - github.com/slipway-aks/slipway/internal/provider
            - github.com/slipway-aks/slipway/internal/rollout
            - github.com/slipway-aks/slipway/internal/textfile
            - github.com/slipway-aks/slipway/internal/tfvalue
        snapshot:
          list-mode: lax
          files: ["**/internal/snapshot/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/fspath
            - github.com/slipway-aks/slipway/internal/aks
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/snapshot
            - github.com/slipway-aks/slipway/internal/textfile
        kube:
          list-mode: lax
          files: ["**/internal/kube/*.go", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/fspath
        nodes:
          list-mode: lax
          files: ["**/internal/kube/nodes/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/aks
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/kube$
        sandbox:
          list-mode: lax
          files: ["**/internal/sandbox/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/hcltext
            - github.com/slipway-aks/slipway/internal/fspath
            - github.com/slipway-aks/slipway/internal/aks
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/kube$
            - github.com/slipway-aks/slipway/internal/kube/nodes
            - github.com/slipway-aks/slipway/internal/resourcetype
            - github.com/slipway-aks/slipway/internal/sandbox
            - github.com/slipway-aks/slipway/internal/snapshot$
            - github.com/slipway-aks/slipway/internal/template
            - github.com/slipway-aks/slipway/internal/textfile
            - github.com/slipway-aks/slipway/internal/tfbackend
        estate:
          list-mode: lax
          files: ["**/internal/estate/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/template
            - github.com/slipway-aks/slipway/internal/terraform
            - github.com/slipway-aks/slipway/internal/textfile
            - github.com/slipway-aks/slipway/internal/fspath
            - github.com/slipway-aks/slipway/internal/git
        kubeprovider:
          list-mode: lax
          files: ["**/internal/kubeprovider/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/terraform
            - github.com/slipway-aks/slipway/internal/tfvalue
        check:
          list-mode: lax
          files: ["**/internal/check/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/git
            - github.com/slipway-aks/slipway/internal/resourcetype
            - github.com/slipway-aks/slipway/internal/aks
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/azapi
            - github.com/slipway-aks/slipway/internal/azurerm
            - github.com/slipway-aks/slipway/internal/check
            - github.com/slipway-aks/slipway/internal/estate
            - github.com/slipway-aks/slipway/internal/kubeprovider
            - github.com/slipway-aks/slipway/internal/rollout
            - github.com/slipway-aks/slipway/internal/snapshot
            - github.com/slipway-aks/slipway/internal/template
            - github.com/slipway-aks/slipway/internal/terraform
            - github.com/slipway-aks/slipway/internal/terragrunt
            - github.com/slipway-aks/slipway/internal/textfile
            - github.com/slipway-aks/slipway/internal/tfvalue
            - github.com/slipway-aks/slipway/internal/upgrade
            - github.com/slipway-aks/slipway/internal/fspath
            - github.com/slipway-aks/slipway/internal/wildcard
        upgrade:
          list-mode: lax
          files: ["**/internal/upgrade/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/upgrade
        migrate:
          list-mode: lax
          files: ["**/internal/migrate/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/hcltext
            - github.com/slipway-aks/slipway/internal/aks
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/azapi
            - github.com/slipway-aks/slipway/internal/azurerm
            - github.com/slipway-aks/slipway/internal/check
            - github.com/slipway-aks/slipway/internal/migrate
            - github.com/slipway-aks/slipway/internal/resourcetype
            - github.com/slipway-aks/slipway/internal/rollout
            - github.com/slipway-aks/slipway/internal/template
            - github.com/slipway-aks/slipway/internal/terraform
            - github.com/slipway-aks/slipway/internal/textfile
            - github.com/slipway-aks/slipway/internal/tfvalue
            - github.com/slipway-aks/slipway/internal/upgrade
        adopt:
          list-mode: lax
          files: ["**/internal/adopt/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/aks
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/azurerm
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/rollout
            - github.com/slipway-aks/slipway/internal/snapshot$
            - github.com/slipway-aks/slipway/internal/textfile
            - github.com/slipway-aks/slipway/internal/tfvalue
        rehearse:
          list-mode: lax
          files: ["**/internal/rehearse/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/aks$
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/check
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/kube$
            - github.com/slipway-aks/slipway/internal/kube/nodes
            - github.com/slipway-aks/slipway/internal/rehearse/dump
        forecast:
          list-mode: lax
          files: ["**/internal/forecast/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/aks$
            - github.com/slipway-aks/slipway/internal/aks/catalog
            - github.com/slipway-aks/slipway/internal/aks/support
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/azurerm
            - github.com/slipway-aks/slipway/internal/check
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/rollout
            - github.com/slipway-aks/slipway/internal/shell
        report:
          list-mode: lax
          files: ["**/internal/report/**", "!$test"]
          deny: [{pkg: github.com/slipway-aks/slipway, desc: see docs/architecture.md}]
          allow:
            - github.com/slipway-aks/slipway/internal/aks
            - github.com/slipway-aks/slipway/internal/arm
            - github.com/slipway-aks/slipway/internal/finding
            - github.com/slipway-aks/slipway/internal/check
            - github.com/slipway-aks/slipway/internal/forecast
            - github.com/slipway-aks/slipway/internal/migrate
            - github.com/slipway-aks/slipway/internal/report
            - github.com/slipway-aks/slipway/internal/snapshot$
            - github.com/slipway-aks/slipway/internal/textfile

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/slipway-aks/slipway]
