package cli_test

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"github.com/slipway-aks/slipway/internal/cli"
	"github.com/slipway-aks/slipway/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"slipway": func() {
			code := cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
			if code != 0 {
				fmt.Fprintln(os.Stderr, "exit "+strconv.Itoa(code)) // so that a script can tell 1 from 2
			}
			os.Exit(code)
		},
	})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("SLIPWAY_AS_OF", testenv.AsOf)
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// aspowershell FILE... saves files again as UTF-16, with a byte-order mark and CRLF.
			"aspowershell": func(ts *testscript.TestScript, _ bool, files []string) {
				for _, file := range files {
					text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(ts.ReadFile(file), "\n", "\r\n"))
					ts.Check(err)
					ts.Check(os.WriteFile(ts.MkAbs(file), []byte(text), 0o600))
				}
			},
		},
	})
}
