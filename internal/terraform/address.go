package terraform

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/hcltext"
)

// Address names a resource instance.
type Address struct {
	Module string // such as module.aks["east"], or "" in the root
	Data   bool
	Type   string
	Name   string
	Key    string // such as [0] or ["system"], or ""
}

func (a Address) String() string { return within(a.Module, a.local()+a.Key) }

// IsZero reports whether a names nothing.
func (a Address) IsZero() bool { return a == Address{} }

// Resource returns the address of the block that declares a: a without any keys.
func (a Address) Resource() string { return within(withoutKeys(a.Module), a.local()) }

func (a Address) local() string {
	if a.Data {
		return "data." + a.Type + "." + a.Name
	}
	return a.Type + "." + a.Name
}

// ParseAddress reads an address as Terraform prints it.
func ParseAddress(text string) (Address, error) {
	traversal, diags := hcltext.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if address, ok := addressOf(traversal); ok && !diags.HasErrors() && address.Type != "" {
		return address, nil
	}
	return Address{}, fmt.Errorf("%q is not the address of a resource", text)
}

// addressOf reads the address of a resource or, with no Type, of a module.
func addressOf(traversal hcl.Traversal) (address Address, ok bool) {
	name := func() string {
		name := stepName(traversal, 0)
		if name != "" {
			traversal = traversal[1:]
		}
		return name
	}
	key := func() string {
		if len(traversal) > 0 {
			if index, ok := traversal[0].(hcl.TraverseIndex); ok {
				traversal = traversal[1:]
				return keyText(index.Key)
			}
		}
		return ""
	}
	first := name()
	for ; first == "module"; first = name() {
		address.Module = within(address.Module, "module."+name()+key())
	}
	if first == "" {
		return address, address.Module != "" && len(traversal) == 0
	}
	address.Data = first == "data"
	if address.Data {
		first = name()
	}
	address.Type, address.Name, address.Key = first, name(), key()
	return address, address.Name != "" && len(traversal) == 0
}

// stepName returns the name at a step of a traversal, or "" if it has none there.
func stepName(traversal hcl.Traversal, at int) string {
	if at < len(traversal) {
		switch step := traversal[at].(type) {
		case hcl.TraverseRoot:
			return step.Name
		case hcl.TraverseAttr:
			return step.Name
		}
	}
	return ""
}

// keyText writes an instance key or index in brackets.
func keyText(key cty.Value) string {
	if key.Type() == cty.String && !key.IsNull() && !strings.ContainsAny(key.AsString(), "$%") {
		if quoted := strconv.Quote(key.AsString()); len(quoted) == len(key.AsString())+2 {
			return "[" + quoted + "]"
		}
	}
	return "[" + string(hclwrite.TokensForValue(key).Bytes()) + "]"
}

func indexText(index int) string { return "[" + strconv.Itoa(index) + "]" }

// within joins the parts of an address, of which either may be empty.
func within(module, rest string) string {
	if module == "" || rest == "" {
		return module + rest
	}
	return module + "." + rest
}

// afterKey returns what follows the key in brackets that text starts with, if it has one.
func afterKey(text string) string {
	if !strings.HasPrefix(text, "[") {
		return text
	}
	quoted, _ := strconv.QuotedPrefix(text[1:])
	end := len(quoted) + strings.IndexByte(text[len(quoted):], ']') + 1
	if end == len(quoted) {
		return ""
	}
	return text[end:]
}

func withoutKeys(address string) string {
	for {
		open := strings.IndexByte(address, '[')
		if open < 0 {
			return address
		}
		address = address[:open] + afterKey(address[open:])
	}
}
