package template

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/slipway-aks/slipway/internal/arm"
)

func stringFunctions() map[string]function {
	return map[string]function{
		"format":     {takes: "s *?+", traits: tolerant, pure: format},
		"join":       {takes: "a s", pure: join},
		"padLeft":    {takes: "is i s?", pure: padLeft},
		"replace":    {takes: "s s s", pure: replace},
		"split":      {takes: "s sa", traits: tolerant, pure: split},
		"substring":  {takes: "s i i?", pure: substring},
		"like":       {takes: "s s", pure: like},
		"startsWith": affix(strings.HasPrefix),
		"endsWith":   affix(strings.HasSuffix),
		"toLower":    mapping(strings.ToLower),
		"toUpper":    mapping(strings.ToUpper),
		"trim":       mapping(strings.TrimSpace),
		"string": {takes: "*", traits: tolerant, pure: func(args []arm.Value) (arm.Value, error) {
			text, err := stringOf(args[0])
			return spelled(text), err
		}},
	}
}

func mapping(convert func(string) string) function {
	return function{takes: "s", pure: func(args []arm.Value) (arm.Value, error) {
		return arm.String(convert(args[0].Text())), nil
	}}
}

func affix(has func(text, affix string) bool) function {
	return function{takes: "s s", pure: func(args []arm.Value) (arm.Value, error) {
		return arm.Bool(has(strings.ToUpper(args[0].Text()), strings.ToUpper(args[1].Text()))), nil
	}}
}

// stringOf converts a value to text as .NET does, or gives an unknown's spelling.
func stringOf(v arm.Value) (string, error) {
	switch {
	case v.Kind() == arm.KindString || v.IsUnknown():
		return spelling(v), nil
	case v.Kind() == arm.KindNull:
		return "", nil
	case v.IsTrue():
		return "True", nil
	case v.IsFalse():
		return "False", nil
	}
	text, err := v.MarshalJSON()
	if err != nil {
		return "", errUnknown
	}
	return string(text), nil
}

// units returns the characters of text as .NET counts them.
func units(text string) []uint16 { return utf16.Encode([]rune(text)) }

func fromUnits(text []uint16) arm.Value { return arm.String(string(utf16.Decode(text))) }

func joinStrings(values []arm.Value, separator string) (_ arm.Value, err error) {
	if len(values)*len(separator) > MaxSize {
		return arm.Value{}, errTooLarge
	}
	texts := make([]string, len(values))
	for i, v := range values {
		if texts[i], err = stringOf(v); err != nil {
			return arm.Value{}, err
		}
	}
	return spelled(strings.Join(texts, separator)), nil
}

func join(args []arm.Value) (arm.Value, error) { return joinStrings(itemsOf(args[0]), args[1].Text()) }

func padLeft(args []arm.Value) (arm.Value, error) {
	text, _ := stringOf(args[0])
	width, padding := integer(args[1]), " "
	if len(args) > 2 {
		padding = args[2].Text()
	}
	switch {
	case width < 0 || len(units(padding)) != 1:
		return arm.Value{}, errors.New("it needs a width of 0 or more, and one character to pad with")
	case width > MaxSize:
		return arm.Value{}, errTooLarge
	}
	return arm.String(strings.Repeat(padding, max(0, int(width)-len(units(text)))) + text), nil
}

func replace(args []arm.Value) (arm.Value, error) {
	text, old, replacement := args[0].Text(), args[1].Text(), args[2].Text()
	switch {
	case old == "":
		return arm.Value{}, blame(args[1], errors.New("the text to replace is empty"))
	case strings.Count(text, old)*len(replacement) > MaxSize:
		return arm.Value{}, errTooLarge
	}
	return arm.String(strings.ReplaceAll(text, old, replacement)), nil
}

func split(args []arm.Value) (arm.Value, error) {
	text := spelling(args[0])
	// The segments of an ID hold no slashes, even those that are not known.
	if _, err := arm.ParseID(text); !args[1].WhollyKnown() || args[0].IsUnknown() && (err != nil || !args[1].Is("/")) {
		return arm.Value{}, errUnknown
	}
	var delimiters []string
	for _, delimiter := range toArray(args[1]).Items() {
		if delimiter.Text() != "" {
			delimiters = append(delimiters, delimiter.Text())
		}
	}
	if len(text)*len(delimiters) > maxWork {
		return arm.Value{}, errTooMuchWork
	}
	var parts []arm.Value
	start := 0
	for i := 0; i < len(text); i++ {
		if found := slices.IndexFunc(delimiters, func(d string) bool { return strings.HasPrefix(text[i:], d) }); found >= 0 {
			parts = append(parts, spelled(text[start:i]))
			start = i + len(delimiters[found])
			i = start - 1
		}
	}
	return arm.List(append(parts, spelled(text[start:]))...), nil
}

func substring(args []arm.Value) (arm.Value, error) {
	text, start := units(args[0].Text()), integer(args[1])
	rest := int64(len(text)) - start
	length := integer(optional(args, 2).Or(arm.Int(rest)))
	if start < 0 || length < 0 || length > rest {
		return arm.Value{}, blame(args[0], fmt.Errorf("%s characters from position %s do not lie within %s", optional(args, 2).Or(arm.Int(0)), args[1], describe(args[0])))
	}
	return fromUnits(text[start : start+length]), nil
}

func like(args []arm.Value) (arm.Value, error) {
	pattern, err := regexp.Compile("(?is)^" + strings.ReplaceAll(regexp.QuoteMeta(args[1].Text()), `\*`, ".*") + "$")
	if err != nil || len(args[0].Text())*len(args[1].Text()) > maxWork {
		return arm.Value{}, errTooMuchWork
	}
	return arm.Bool(pattern.MatchString(args[0].Text())), nil
}
