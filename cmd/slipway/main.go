// Slipway provisions and changes AKS clusters, and says before the apply what
// Azure will do.
package main

import (
	"context"
	"os"

	"github.com/slipway-aks/slipway/internal/cli"
)

func main() {
	os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
