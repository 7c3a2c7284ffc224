package arm

import (
	"iter"
	"strconv"
	"strings"
)

// Path leads to a value inside a resource, as in
//
//	properties.agentPoolProfiles[0].nodeLabels["example.com/team"]
//
// Write fixed paths as constants. Add users' text with [Path.Key], which quotes it.
type Path string

// Key returns the path of one field below p.
func (p Path) Key(key string) Path {
	if key == "" || strings.ContainsFunc(key, isPathSyntax) {
		return p + "[" + Path(strconv.Quote(key)) + "]"
	}
	return p.Join(Path(key))
}

func isPathSyntax(r rune) bool { return r == '.' || r == '[' || r == ']' || r == '"' }

// Index returns the path of one list item below p.
func (p Path) Index(i int) Path { return p + "[" + Path(strconv.Itoa(i)) + "]" }

// Join returns the path that follows p and then rest.
func (p Path) Join(rest Path) Path {
	if p == "" || rest == "" || rest[0] == '[' {
		return p + rest
	}
	return p + "." + rest
}

// Under returns what is left of p below ancestor, and whether p is ancestor or
// lies below it. Letter case is ignored.
func (p Path) Under(ancestor Path) (rest Path, ok bool) {
	if len(p) < len(ancestor) || !strings.EqualFold(string(p[:len(ancestor)]), string(ancestor)) {
		return "", false
	}
	rest = p[len(ancestor):]
	switch {
	case ancestor == "" || rest == "" || rest[0] == '[':
		return rest, true
	case rest[0] == '.':
		return rest[1:], true
	default:
		return "", false
	}
}

// Overlaps reports whether one of the two paths is the other or lies below it.
func (p Path) Overlaps(other Path) bool {
	_, below := p.Under(other)
	_, above := other.Under(p)
	return below || above
}

// Parent returns p without its last step.
func (p Path) Parent() Path {
	last := p
	for rest := p; rest != ""; _, rest = rest.cut() {
		last = rest
	}
	return Path(strings.TrimSuffix(string(p[:len(p)-len(last)]), "."))
}

// Keys yields the key of each of p's steps, or "" for a list's index.
func (p Path) Keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := p; rest != ""; {
			var next step
			next, rest = rest.cut()
			if !yield(next.key) {
				return
			}
		}
	}
}

// step is one key or index of a path.
type step struct {
	key     string
	index   int
	isIndex bool
	isExact bool // the key must match in letter case too
}

// cut splits off the first step. It always advances: malformed text is a key.
func (p Path) cut() (step, Path) {
	text := string(p)
	after := func(n int) Path { return Path(strings.TrimPrefix(text[n:], ".")) }
	inside, bracketed := strings.CutPrefix(text, "[")
	if !bracketed {
		for end := range len(text) {
			if text[end] == '.' || text[end] == '[' {
				return step{key: text[:end]}, after(end)
			}
		}
		return step{key: text}, ""
	}
	if quoted, err := strconv.QuotedPrefix(inside); err == nil && strings.HasPrefix(inside[len(quoted):], "]") {
		key, _ := strconv.Unquote(quoted)
		return step{key: key}, after(len(quoted) + len("[]"))
	}
	if digits, _, closed := strings.Cut(inside, "]"); closed {
		if index, err := strconv.Atoi(digits); err == nil {
			return step{index: index, isIndex: true}, after(len(digits) + len("[]"))
		}
	}
	return step{key: text}, ""
}
