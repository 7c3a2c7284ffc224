package terraform

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/slipway-aks/slipway/internal/fspath"
	"github.com/slipway-aks/slipway/internal/textfile"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// unreadError says that a function needs something which the machine that runs
// Terraform may well have, so its result is unknown to us.
type unreadError struct{ error }

// templateError carries a failure inside a template out through its function.
type templateError struct{ *failure }

func (e templateError) Error() string { return e.problem.String() }

// impure returns a function that reads files, the clock or chance.
func (c call) impure() (function.Function, bool) {
	if digest, ok := digests[strings.TrimPrefix(c.name, "file")]; ok {
		return c.ofFile(func(data []byte) (string, error) { return digest(data), nil }), true
	}
	switch c.name {
	case "file":
		return c.ofFile(asText), true
	case "filebase64":
		return c.ofFile(func(data []byte) (string, error) { return base64.StdEncoding.EncodeToString(data), nil }), true
	case "fileexists":
		return ofTexts(1, cty.Bool, func(texts ...string) (cty.Value, error) {
			_, err := c.readFile(texts[0])
			if errors.Is(err, fs.ErrNotExist) {
				return cty.False, nil
			}
			return cty.True, err
		}), true
	case "fileset":
		return ofTexts(2, cty.Set(cty.String), func(texts ...string) (cty.Value, error) {
			return c.fileSet(texts[0], texts[1])
		}), true
	case "templatefile", "templatestring":
		return function.New(&function.Spec{
			Params: []function.Parameter{{Type: cty.String}, {Type: anything, AllowMarked: true}},
			Type:   function.StaticReturnType(anything),
			Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
				return c.render(args[0].AsString(), args[1])
			},
		}), true
	case "abspath", "pathexpand":
		return ofTexts(1, cty.String, func(texts ...string) (cty.Value, error) {
			if c.name == "abspath" {
				return cty.StringVal(filepath.ToSlash(fspath.Abs(c.config.inRoot(texts[0])))), nil
			}
			return cty.StringVal(texts[0]), checkNotHome(texts[0])
		}), true
	case "plantimestamp":
		return constantFunction(cty.StringVal(c.Now.UTC().Format(time.RFC3339))), true
	case "timestamp", "uuid", "bcrypt":
		var why any = tfvalue.Awaited{Address: c.name + "()"}
		if c.Deployed {
			reason := "only the state holds what " + c.name + "() gave: pass --state"
			why = tfvalue.Unsupplied{Subject: c.name + "()", Reason: reason}
		}
		return constantFunction(cty.UnknownVal(cty.String).RefineNotNull().Mark(why)), true
	}
	return function.Function{}, false
}

func constantFunction(result cty.Value) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Type: anything},
		Type:     function.StaticReturnType(result.Type()),
		Impl:     func([]cty.Value, cty.Type) (cty.Value, error) { return result, nil },
	})
}

func asText(data []byte) (string, error) {
	text, err := textfile.Decode(data)
	if err == nil && !utf8.Valid(text) {
		err = errors.New("the file is not UTF-8 text; filebase64() reads any file")
	}
	return string(text), err
}

func checkNotHome(name string) error {
	if strings.HasPrefix(name, "~") {
		return unreadError{fmt.Errorf("%s is in the home folder of whoever runs Terraform", name)}
	}
	return nil
}

func (c call) ofFile(read func([]byte) (string, error)) function.Function {
	return ofTexts(1, cty.String, func(texts ...string) (cty.Value, error) {
		data, err := c.readFile(texts[0])
		if err != nil {
			return cty.NilVal, err
		}
		text, err := read(data)
		return cty.StringVal(text), err
	})
}

func (c call) readFile(name string) ([]byte, error) {
	if err := checkNotHome(name); err != nil {
		return nil, err
	}
	file := c.config.inRoot(filepath.FromSlash(name))
	data, err := readBytes(c.config.source, file)
	if err != nil {
		return nil, unreadError{fmt.Errorf("%s() cannot read its file here: %w", c.name, err)}
	}
	return data, nil
}

func (e unreadError) Unwrap() error { return e.error }

func (c call) fileSet(dir, pattern string) (cty.Value, error) {
	var names []cty.Value
	pattern = path.Clean(pattern)
	var walk func(below string) error
	walk = func(below string) error {
		// A missing folder has no matches.
		entries, _ := c.config.source.ReadDir(c.config.inRoot(filepath.Join(dir, below)))
		if failed := c.spend(10*len(entries), c.at); failed != nil {
			return templateError{failed}
		}
		for _, entry := range entries {
			name := path.Join(below, entry.Name())
			matches, err := doublestar.Match(pattern, name)
			goesDeeper := strings.Contains(pattern, "**") || strings.Count(name, "/") < strings.Count(pattern, "/")
			if entry.IsDir() && goesDeeper {
				err = walk(name)
			} else if matches && !entry.IsDir() {
				names = append(names, cty.StringVal(name))
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	if err := walk(""); err != nil || len(names) == 0 {
		return cty.SetValEmpty(cty.String), err
	}
	return cty.SetVal(names), nil
}

// templateText returns what the file of a call of templatefile holds, or cty.NilVal.
func (c call) templateText() cty.Value {
	if c.name != "templatefile" || !c.args[0].IsKnown() {
		return cty.NilVal
	}
	data, err := c.readFile(keyName(c.args[0]))
	if err != nil || c.spend(len(data)/bytesPerStep, c.at) != nil {
		return cty.NilVal
	}
	return cty.StringVal(tfvalue.Digest(string(data)))
}

// render evaluates a template, or the file that holds one.
func (c call) render(template string, variables cty.Value) (cty.Value, error) {
	name, start := c.at.Filename, c.at.Start
	if c.name == "templatefile" {
		data, err := c.readFile(template)
		if err != nil {
			return cty.NilVal, err
		}
		name, start = c.config.inRoot(template), hcl.InitialPos
		template, err = asText(data)
		if err != nil {
			return cty.NilVal, err
		}
	}
	expr, err := parseTemplate([]byte(template), name, start)
	if err != nil {
		return cty.NilVal, err
	}
	if !isMapping(variables.Type()) {
		return cty.NilVal, function.NewArgErrorf(1, "the variables must be a map")
	}
	inner := scope{evaluation: c.evaluation}
	for key, v := range elements(variables) {
		inner = inner.with(bare(key).AsString(), v)
	}
	if c.templateDepth >= maxTemplateDepth {
		const limit = "templates render each other deeper than the limit of %d levels"
		return cty.NilVal, templateError{c.exceed(c.at, limit, maxTemplateDepth)}
	}
	c.templateDepth++
	defer func() { c.templateDepth-- }()
	result, failed := inner.value(expr)
	if failed != nil {
		return cty.NilVal, templateError{failed}
	}
	if place, ok := tfvalue.Place(result.Marks()); ok && place.Origin.File == name {
		result = replaceMark(result, place, c.place(c.at))
	}
	return result, nil
}
