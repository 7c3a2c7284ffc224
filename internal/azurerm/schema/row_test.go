package schema

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestTheOrderOfBuildersDoesNotMatter(t *testing.T) {
	builders := []func(row) row{
		row.absentMeansDefault, row.sensitive, row.rotates, row.unreadIn3, row.keptWhenOmitted,
		defaulting("a"),
		func(r row) row { return r.shaped(shapeList) },
		func(r row) row { return r.strictID(subnetIDType) },
		func(r row) row { return r.is(validUUID) },
		func(r row) row { return r.via(inBase64) },
		func(r row) row { return r.formerly("old", v4) },
		func(r row) row { return r.since(3, 10) },
		func(r row) row { return r.lacking(v4, release(4, 10)) },
		func(r row) row { return r.before(release(4, 20), row.updates) },
		func(r row) row { return r.before(release(3, 50), row.forceNew) },
		func(r row) row { return r.from(v5, defaulting("b")) },
		func(r row) row { return r.requiredFrom(release(4, 80)) },
		func(r row) row { return r.removedBy(`{"a": null}`) },
		func(r row) row { return r.switchedBy("enabled") },
	}
	compile := func() (fields string) {
		r := text("new", "path")
		for _, build := range builders {
			r = build(r)
		}
		root := block("", "", r)
		for _, v := range []Version{v3, azurerm3, v4, Reference, Newest, Slipway} {
			for _, f := range root.compile(v, &field{}).children {
				objects := fmt.Sprintln(f.constants.value(), f.removal.value()) // %+v would print their addresses
				f.constants.literal, f.removal.literal = nil, nil
				fields += fmt.Sprintf("%+v %s", *f, objects)
			}
		}
		return fields
	}
	want, random := compile(), rand.New(rand.NewPCG(1, 2))
	for range 50 {
		random.Shuffle(len(builders), func(i, j int) { builders[i], builders[j] = builders[j], builders[i] })
		if got := compile(); got != want {
			t.Fatalf("one order gives\n%s\nand another\n%s", want, got)
		}
	}
}

func TestTheNarrowestVariationWins(t *testing.T) {
	r := text("a", "a").rotates().before(release(3, 50), row.forceNew).before(v4, row.updates).inSlipway(row.updates)
	for v, want := range map[Version]Reaction{v3: Replace, azurerm3: Update, Reference: Rotate, Slipway: Update} {
		if got := r.compile(v, &field{}).onChange; got != want {
			t.Errorf("%s reacts with %d, want %d", v, got, want)
		}
	}
}

func TestASettingCannotBeDeclaredTwice(t *testing.T) {
	r := text("a", "a")
	for name, declare := range map[string]func(){
		"use":        func() { r.computed().defaults("x") },
		"reaction":   func() { r.rotates().forceNew() },
		"format":     func() { r.anyCase().instant() },
		"presence":   func() { r.presentIf(nil).switchedBy("enabled") },
		"variations": func() { r.before(v4, row.computed).before(v4, row.required).in(v3) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("the later declaration won")
				}
			}()
			declare()
		})
	}
}

func TestBuildersLeaveTheirRowAlone(t *testing.T) {
	shared := text("a", "a").oneOf("1", "2").oneOf("3")
	first, second := shared.oneOf("x"), shared.oneOf("y")
	wantList(t, first.values(Slipway), "1", "2", "3", "x")
	wantList(t, second.values(Slipway), "1", "2", "3", "y")

	parent := block("b", "b", shared)
	rows := group(shared)
	parent.changing("a", row.required)
	under("prefix", rows)
	if parent.rows[0].use != useOptional || rows.rows[0].path != "a" {
		t.Error("a shared row was changed")
	}
}
