package source_test

import (
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/migrate/source"
)

type edit func(*source.Object)

func newEntry(path, value string) source.NewEntry {
	return source.NewEntry{Path: strings.Split(path, "."), Source: value}
}

// inO makes an edit in the object or block named o.
func inO(e edit) edit { return func(o *source.Object) { e(o.Nested("o")) } }

func add(d source.NewEntry) edit     { return func(o *source.Object) { o.Add(d) } }
func prepend(d source.NewEntry) edit { return func(o *source.Object) { o.Prepend(d) } }
func remove(key string) edit         { return func(o *source.Object) { o.Entry(key).Remove() } }

func appendToA(item string) edit {
	return func(o *source.Object) { o.Entry("a").Value.AppendItem(item) }
}

func rewrite(key string, d source.NewEntry) edit {
	return func(o *source.Object) { o.Entry(key).Rewrite(d) }
}

func move(key, path string) edit {
	return func(o *source.Object) { o.Entry(key).Rewrite(newEntry(path, o.Entry(key).Source())) }
}

func set(key string, v arm.Value) edit { return func(o *source.Object) { o.Entry(key).Set(v) } }

type editTest struct {
	name          string
	edit          edit
	before, after string
}

// testEdits runs each test between head and tail, with LF and with CRLF.
func testEdits(t *testing.T, file, head, tail string, tests []editTest) {
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			for _, newline := range []string{"\n", "\r\n"} {
				whole := func(body string) string { return strings.ReplaceAll(head+body+tail, "\n", newline) }
				files, f := open(t, file, whole(test.before))
				test.edit(arguments(f))
				commit(t, files)
				if want := whole(test.after); f.Text() != want {
					t.Errorf("got  %q\nwant %q", f.Text(), want)
				}
			}
		})
	}
}

func TestEditHCL(t *testing.T) {
	testEdits(t, "main.tf", "resource \"t\" \"n\" {\n", "\n}\n", []editTest{
		{"rename", move("old", "newer"), "  old = (1) # why", "  newer = (1) # why"},
		{"rename in a column", move("longer", "b"), "  a      = 1\n  longer = 2", "  a = 1\n  b = 2"},
		{"add a longer key", add(newEntry("long", "2")), "  a = 1 # why", "  a    = 1 # why\n  long = 2"},
		{
			"rename in a file that is not formatted", move("longer", "b"),
			"  a      = 1\n  longer = 2\n\n  c=3", "  a      = 1\n  b      = 2\n\n  c=3",
		},
		{"move into a block", move("a", "b.c"), "  a = 1 # why", "  b {\n    c = 1 # why\n  }"},
		{
			"move into a block from one line", inO(move("a", "b.c")),
			"  o { a = 1 }", "  o {\n    b {\n      c = 1\n    }\n  }",
		},
		{
			"move a heredoc", move("a", "b.c"),
			"  a = <<T\n text\nT", "  b {\n    c = <<T\n text\nT\n  }",
		},
		{
			"replace a value with a comment inside", rewrite("a", newEntry("a", "2")),
			"  a = [\n    1, # why\n  ]", "  # why\n  a = 2",
		},
		{
			"wrap a value of several lines", rewrite("a", newEntry("a", "toset([\n  1,\n])")),
			"  a = [\n    1,\n  ]", "  a = toset([\n    1,\n  ])",
		},
		{"set", set("a", arm.String("${x}")), `  a = "old" # why`, `  a = "$${x}" # why`},
		{"set what is so", set("a", arm.MustParseJSON("[1]")), "  a = [ 1, ]", "  a = [ 1, ]"},
		{"remove", remove("b"), "  a = 1\n  b = 2\n  c = 3", "  a = 1\n  c = 3"},
		{"remove a paragraph", remove("b"), "  a = 1\n\n  b = 2\n\n  c = 3", "  a = 1\n\n  c = 3"},
		{"remove, and keep the comment", remove("a"), "  a = \"#x\" # why\n  b = 2", "  # why\n  b = 2"},
		{"remove the first member", inO(remove("a")), "  o = { a = 1, b = 2 }", "  o = { b = 2 }"},
		{"remove the last member", inO(remove("b")), "  o = { a = 1, b = 2 }", "  o = { a = 1 }"},
		{"add in a column", add(newEntry("b", "2")), "  long = 1\n  o {}", "  long = 1\n  b    = 2\n  o {}"},
		{"add a block", add(newEntry("b.c", "2")), "  a = 1", "  a = 1\n\n  b {\n    c = 2\n  }"},
		{
			"add a block under a condition",
			add(source.NewEntry{Path: []string{"b", "c"}, Source: "2", Condition: "on"}),
			"  a = 1",
			"  a = 1\n\n  dynamic \"b\" {\n    for_each = on ? [1] : []\n    content {\n      c = 2\n    }\n  }",
		},
		{"add to an empty block", inO(add(newEntry("a", "1"))), "  o {}", "  o {\n    a = 1\n  }"},
		{
			"add to a block on one line", inO(add(newEntry("b", "2"))),
			"  o { a = 1 }", "  o {\n    a = 1\n    b = 2\n  }",
		},
		{
			"add to an object on one line",
			inO(add(source.NewEntry{Path: []string{"b c"}, Source: "2", Comment: "# why"})),
			"  o = { a = 1 }", "  # why\n  o = { a = 1, \"b c\" = 2 }",
		},
		{"prepend", prepend(newEntry("provider", "p")), "  a = 1", "  provider = p\n\n  a = 1"},
		{"prepend on one line", inO(prepend(newEntry("b", "2"))), "  o = { a = 1 }", "  o = { b = 2, a = 1 }"},
		{"append to an empty list", appendToA("1"), "  a = []", "  a = [1]"},
		{"append on one line", appendToA("2"), "  a = [1]", "  a = [1, 2]"},
		{"append a line", appendToA("2"), "  a = [\n    1 # one\n  ]", "  a = [\n    1, # one\n    2,\n  ]"},
		{
			"cut and paste",
			func(o *source.Object) {
				d := newEntry("b", o.Entry("a").Source())
				d.Comment = o.Entry("a").Cut(d.Source)
				o.Nested("o").Add(d)
			},
			"  a = 1 # why\n  o {\n    c = 2\n  }", "  o {\n    c = 2\n    b = 1 # why\n  }",
		},
	})
}

func TestEditBicep(t *testing.T) {
	testEdits(t, "main.bicep", "module m 'aks.bicep' = {\n  params: {\n", "\n  }\n}\n", []editTest{
		{"rename", move("old", "new"), "    'old': (1) // why", "    new: (1) // why"},
		{"move into an object", move("a", "b.c"), "    a: 1", "    b: {\n      c: 1\n    }"},
		{"move on one line", inO(move("a", "b.c")), "    o: { a: 1 }", "    o: { b: { c: 1 } }"},
		{"set", set("a", arm.String("it's ${x}")), "    a: 1", `    a: 'it\'s \${x}'`},
		{"remove", remove("a"), "    a: '//' // why\n    b: 2", "    // why\n    b: 2"},
		{"add", add(newEntry("b-c", "2")), "    a: 1", "    a: 1\n    'b-c': 2"},
		{"append a line", appendToA("2"), "    a: [\n      1\n    ]", "    a: [\n      1\n      2\n    ]"},
	})
}

func TestEditBlocks(t *testing.T) {
	files, f := open(t, "main.tf", `resource "old" "a" {
  count = 1
  name  = "a"
} # end

resource "old" "b" {}
`)
	blocks := outline(f).Blocks("resource", "old")
	blocks[0].InsertAfter(blocks[0].Copy("new", "count", "absent"))
	blocks[1].Remove()
	commit(t, files)
	want := `resource "old" "a" {
  count = 1
  name  = "a"
} # end

resource "new" "a" {
  name = "a"
}
`
	if f.Text() != want {
		t.Errorf("got:\n%s\nwant:\n%s", f.Text(), want)
	}
}

func TestLiteralsReadBackAsThemselves(t *testing.T) {
	for _, text := range []string{
		`{}`, `[]`, `[1, true, null]`, `{"a b": {"c": []}}`, `{"for": 1}`, `{"a": "{  }"}`, `"${x} %{y} \\ ' \" \n"`,
	} {
		want := arm.MustParseJSON(text)
		for name, before := range map[string]string{
			"main.tf":    "resource \"t\" \"n\" {\n  a = x\n}\n",
			"main.bicep": "module m 'aks.bicep' = {\n  params: { a: x }\n}\n",
		} {
			files, f := open(t, name, before)
			arguments(f).Entry("a").Set(want)
			if _, err := files.Commit(); err != nil {
				t.Errorf("%s: %v", text, err)
			} else if got := arguments(f).Constant("a"); !got.Equal(want) {
				t.Errorf("%s became %s in:\n%s", text, got, f.Text())
			}
		}
	}
}
