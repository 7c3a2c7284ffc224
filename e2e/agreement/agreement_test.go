// Package agreement_test gives generated changes to check, to the provider and to
// the sandbox, and holds that they agree on what is refused and on what is done.
// All three use one model of AKS, so this says nothing of Azure itself.
package agreement_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/rollout"
	"github.com/slipway-aks/slipway/internal/testenv/providertest"
	"github.com/slipway-aks/slipway/sandboxtest"
)

var seeds = flag.Int("seeds", 0, "how many sequences of changes to generate, in place of the default")

const (
	shortSeeds, fullSeeds = 2, 24
	changesPerSeed        = 10
)

func TestCheckProviderAndSandboxAgree(t *testing.T) {
	count := max(*seeds, shortSeeds)
	if *seeds == 0 && !testing.Short() {
		count = fullSeeds
	}
	reached := tally{actions: map[aks.Action]int{}, refusals: map[string]int{}, bySandbox: map[string]int{}}
	ran := 0
	for seed := range count {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			ran++
			applyChanges(t, rand.New(rand.NewPCG(uint64(seed), 0)), &reached)
		})
	}
	t.Logf("%d changes\nactions: %v\nrefusals: %v\nby the sandbox too: %v",
		reached.changes, reached.actions, reached.refusals, reached.bySandbox)
	if ran >= fullSeeds { // -short and -run pick too few
		reached.wantVariety(t)
	}
}

// tally counts what the generated changes came to.
type tally struct {
	changes             int
	actions             map[aks.Action]int
	refusals, bySandbox map[string]int // by rule
}

func (c tally) wantVariety(t *testing.T) {
	for action := aks.None; action <= aks.Delete; action++ {
		if c.actions[action] < 2 {
			t.Errorf("the action %s was reached %d times, want at least 2", action, c.actions[action])
		}
	}
	if len(c.refusals) < 6 || len(c.bySandbox) < 4 {
		t.Errorf("%d rules refused, %d of them in the sandbox too: want at least 6 and 4",
			len(c.refusals), len(c.bySandbox))
	}
}

// applyChanges creates a cluster, and then makes one change after another to what is deployed.
func applyChanges(t *testing.T, random *rand.Rand, reached *tally) {
	r := providertest.NewRoot(t)
	var deployed configuration
	for range changesPerSeed {
		next := deployed.changed
		if len(r.State) == 0 {
			next = newConfiguration
		}
		wanted := next(random)
		start := len(r.Requests())
		applied := compare(t, r, wanted.String(), "", reached)
		switch {
		case t.Failed():
			t.Fatalf("deployed:\n%s\nwanted:\n%s", deployed, wanted)
		case applied:
			deployed = wanted
		case slices.ContainsFunc(r.WritesSince(start), wasAccepted):
			r.MustApply("") // a part of the refused change was made, so start afresh
		}
	}
}

func wasAccepted(write sandboxtest.Request) bool { return write.Status < http.StatusBadRequest }

// compare gives one change to all three, and reports whether it was applied.
func compare(t *testing.T, r *providertest.Root, config, providerBlock string, reached *tally) bool {
	reached.changes++
	checked := askCheck(t, r, config+providerBlock)
	provider, sandbox := apply(t, r, config+providerBlock)
	disagree := func(format string, args ...any) {
		t.Errorf("%s\n\ncheck:\n%s\nprovider:\n%s\nsandbox: %s",
			fmt.Sprintf(format, args...), checked.detail, provider.detail, sandbox.detail)
	}
	// The provider stops at the first call that fails, so check may find more.
	onlyProvider := slices.DeleteFunc(slices.Clone(provider.refusedBy), func(rule string) bool {
		return slices.Contains(checked.refusedBy, rule)
	})
	switch {
	case slices.Equal(sandbox.refusedBy, []string{knownDisagreement}) &&
		strings.Contains(checked.detail, knownDisagreement):
	case sandbox.isRefusal():
		disagree("the provider sent what the sandbox refuses by %v", sandbox.refusedBy)
	case checked.isRefusal() != provider.isRefusal() || len(onlyProvider) > 0:
		disagree("check refuses by %v, and the provider by %v", checked.refusedBy, provider.refusedBy)
	case provider.isRefusal():
		for _, rule := range provider.refusedBy {
			reached.refusals[rule]++
		}
		if needsConsent(provider) && providerBlock == "" {
			return compare(t, r, config, fullConsent, reached)
		}
		sendAnyway(t, r, config+providerBlock, checked, reached)
	case checked.actions() != provider.actions() || checked.actions() != sandbox.actions():
		disagree("check says %s\nthe provider says %s\nthe sandbox did %s",
			checked.actions(), provider.actions(), sandbox.actions())
	default:
		reached.actions[checked.cluster]++
		reached.actions[checked.pool]++
		return true
	}
	return false
}

// knownDisagreement is a rule by which the sandbox refuses where the others may only warn.
// It depends on whether AKS chose the network plugin, which neither a state nor a GET shows.
const knownDisagreement = "windows-profile-missing"

// restOnDefaultVersion are rules by which the sandbox only warns if it chose the cluster's version itself,
// since AKS may have chosen another. The others read that version from the state.
var restOnDefaultVersion = []string{"kubernetes-downgrade", "pool-downgrade", "pool-newer-than-control-plane"}

var fullConsent = providertest.Provider(`allow_cluster_replacement = ["demo"]`, `allow_disruptive_changes = ["demo"]`)

func needsConsent(v verdict) bool {
	return rollout.ReplacementNotAllowed.Is(v.refusedBy...) || rollout.DisruptionNotAllowed.Is(v.refusedBy...)
}

// sendAnyway makes the provider ignore what check refuses. If one of AKS's own
// rules is among that, the sandbox must then refuse by one of the same rules.
func sendAnyway(t *testing.T, r *providertest.Root, config string, checked verdict, reached *tally) {
	isRefusing := func(rule *finding.Rule) bool { return rule.Is(checked.refusedBy...) }
	if !slices.ContainsFunc(aks.Rules(), isRefusing) || slices.ContainsFunc(rollout.Rules(), isRefusing) {
		return
	}
	r.Env["SLIPWAY_IGNORE_RULES"] = strings.Join(checked.refusedBy, ",")
	defer delete(r.Env, "SLIPWAY_IGNORE_RULES")
	provider, sandbox := apply(t, r, config)
	isKnown := slices.Equal(sandbox.refusedBy, []string{knownDisagreement}) ||
		!sandbox.isRefusal() && slices.Contains(restOnDefaultVersion, checked.refusedBy[0])
	if isKnown && !provider.isRefusal() {
		return
	}
	if provider.isRefusal() || !sandbox.isRefusal() || !slices.Contains(checked.refusedBy, sandbox.refusedBy[0]) {
		t.Errorf("check refuses by %v. With that ignored, the provider refuses by %v, and the sandbox by %v\n\n"+
			"check:\n%s\nprovider:\n%s\nsandbox: %s",
			checked.refusedBy, provider.refusedBy, sandbox.refusedBy, checked.detail, provider.detail, sandbox.detail)
		return
	}
	reached.bySandbox[sandbox.refusedBy[0]]++
}
