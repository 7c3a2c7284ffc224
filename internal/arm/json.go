package arm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// MaxDepth is how deeply a document may nest. A cluster needs about ten levels,
// and a template of nested deployments about forty.
const MaxDepth = 200

// MaxValues is how many values a document may hold. A real plan of that many is over 100 MB long.
const MaxValues = 5_000_000

// CheckJSONSize refuses text with more than limit values, before a parser takes the time and memory for them.
func CheckJSONSize(file string, data []byte, limit int) error {
	values, quoted := 0, false
	for i := 0; i < len(data) && len(data) > limit; i++ {
		switch c := data[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case !quoted && (c == ',' || c == '[' || c == '{'):
			if values++; values > limit {
				return errorAt(Origin{File: file, Line: 1 + bytes.Count(data[:i], []byte("\n"))},
					fmt.Errorf("the JSON has more than the limit of %d values", limit))
			}
		}
	}
	return nil
}

func errorAt(at Origin, err error) error {
	if at.File == "" {
		return fmt.Errorf("line %d: %w", at.Line, err)
	}
	return fmt.Errorf("%s: %w", at, err)
}

// ParseJSON reads one strict JSON value.
func ParseJSON(data []byte) (Value, error) { return ParseJSONFile("", data) }

// ParseJSONFile is ParseJSON that gives each value its line in file as origin.
func ParseJSONFile(file string, data []byte) (Value, error) {
	if err := CheckJSONSize(file, data, MaxValues); err != nil {
		return Value{}, err
	}
	p := jsonParser{decoder: json.NewDecoder(bytes.NewReader(data)), data: data, file: file, line: 1}
	p.decoder.UseNumber()
	v, err := p.value(0)
	if err == nil {
		_, err = p.decoder.Token()
		if errors.Is(err, io.EOF) {
			return v, nil
		}
		err = errors.New("more text follows the JSON value")
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the JSON ends too early")
	}
	return Value{}, errorAt(p.position(), err)
}

// MustParseJSON is ParseJSON for literals in source code.
func MustParseJSON(text string) Value {
	v, err := ParseJSON([]byte(text))
	if err != nil {
		panic(err)
	}
	return v
}

type jsonParser struct {
	decoder *json.Decoder
	data    []byte
	file    string
	line    int
	counted int64   // the offset up to which line has been counted
	origin  *Origin // the latest, which the values on one line share
}

func (p *jsonParser) position() Origin {
	offset := p.decoder.InputOffset()
	p.line += bytes.Count(p.data[p.counted:offset], []byte("\n"))
	p.counted = offset
	return Origin{File: p.file, Line: p.line}
}

func (p *jsonParser) value(depth int) (Value, error) {
	if depth > MaxDepth {
		return Value{}, fmt.Errorf("the JSON nests deeper than %d levels", MaxDepth)
	}
	token, err := p.decoder.Token()
	if err != nil {
		return Value{}, err
	}
	if p.file != "" {
		if at := p.position(); p.origin == nil || p.origin.Line != at.Line {
			p.origin = new(at)
		}
	}
	v, origin := Null(), p.origin
	switch token := token.(type) {
	case bool:
		v = Bool(token)
	case string:
		v = String(token)
	case json.Number:
		v = Value{kind: KindNumber, text: token.String()}
	case json.Delim:
		v, err = p.collection(token, depth)
	}
	v.origin = origin
	return v, err
}

func (p *jsonParser) collection(opening json.Delim, depth int) (Value, error) {
	v := List()
	if opening == '{' {
		v = Object()
	}
	for p.decoder.More() {
		if v.kind == KindObject {
			token, err := p.decoder.Token()
			if err != nil {
				return Value{}, err
			}
			key, _ := token.(string) // the decoder allows nothing else here
			v.members.keys = append(v.members.keys, key)
		}
		item, err := p.value(depth + 1)
		if err != nil {
			return Value{}, err
		}
		v.members.items = append(v.members.items, item)
	}
	_, err := p.decoder.Token()
	return v, err
}

// UnmarshalJSON implements [json.Unmarshaler].
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	*v, err = ParseJSON(data)
	return err
}

// MarshalJSON writes v for Azure or for storage, secrets included. It fails on
// an unknown. Text for people comes from [Value.String].
func (v Value) MarshalJSON() ([]byte, error) { return v.appendJSON(nil, false) }

func (v Value) appendJSON(out []byte, forPeople bool) ([]byte, error) {
	switch {
	case forPeople && v.secret:
		return append(out, Redacted...), nil
	case forPeople && (v.IsUnknown() || v.IsAbsent()):
		return append(out, "("+v.kind.String()+")"...), nil
	}
	switch v.kind {
	case KindUnknown:
		return nil, fmt.Errorf("an unknown value has no JSON form: %s", v.unknown.Reason)
	case KindAbsent, KindNull:
		return append(out, "null"...), nil
	case KindString:
		return appendQuoted(out, v.text), nil
	case KindList:
		return v.appendMembers(out, '[', ']', forPeople)
	case KindObject:
		return v.appendMembers(out, '{', '}', forPeople)
	default:
		return append(out, v.text...), nil
	}
}

func (v Value) appendMembers(out []byte, opening, closing byte, forPeople bool) (_ []byte, err error) {
	out = append(out, opening)
	for i, item := range v.items() {
		if i > 0 {
			out = append(out, ',')
		}
		if v.kind == KindObject {
			out = append(appendQuoted(out, v.keys()[i]), ':')
		}
		out, err = item.appendJSON(out, forPeople)
		if err != nil {
			return nil, err
		}
	}
	return append(out, closing), nil
}

func appendQuoted(out []byte, text string) []byte {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return append(append(append(out, '"'), text...), '"')
	}
	buffer := bytes.NewBuffer(out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}
