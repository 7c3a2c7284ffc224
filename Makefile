# Real programs are installed here, and nowhere else but for the Azure CLI.
export SLIPWAY_TOOLS ?= $(CURDIR)/.tools

.PHONY: build tools lint test

build:
	go build -trimpath -o bin/slipway ./cmd/slipway

tools:
	@scripts/install-tool "$(SLIPWAY_TOOLS)" golangci-lint tofu terraform azurerm bicep az

lint: tools
	go vet ./...
	"$(SLIPWAY_TOOLS)/bin/golangci-lint" run

test: lint build
	go test -count=1 -timeout=40m ./...
