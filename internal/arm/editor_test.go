package arm_test

import (
	"math/rand/v2"
	"testing"

	"github.com/slipway-aks/slipway/internal/arm"
)

func TestAnEditorAgreesWithWithAndChangesNoValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	anyPath := func() (path arm.Path) {
		steps := []arm.Path{"a", "A", "b", "c", "[0]", "[1]"}
		for range random.IntN(4) {
			path = path.Join(steps[random.IntN(len(steps))])
		}
		return path
	}
	for range 300 {
		want := arm.MustParseJSON(`{"a": {"a": [1, {"b": 2}], "b": {}}, "b": [{"c": 3}]}`)
		editor := arm.Edit(want)
		seen := []arm.Value{want, {}, arm.Null(), arm.Int(4), arm.Object(), arm.NotSupplied.Because("a test")}
		var texts []string
		for range 30 {
			for _, v := range seen[len(texts):] {
				texts = append(texts, v.String())
			}
			path, value := anyPath(), seen[random.IntN(len(seen))]
			if random.IntN(4) == 0 {
				seen = append(seen, editor.Get(path))
			} else if path != "" {
				want = want.With(path, value)
				editor.Set(path, value)
			}
		}
		if got := editor.Get(""); got.String() != want.String() {
			t.Fatalf("got %s, want %s", got, want)
		}
		for i, text := range texts {
			if seen[i].String() != text {
				t.Fatalf("%s has become %s", text, seen[i])
			}
		}
	}
}
