package provider_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/rollout"
	"github.com/slipway-aks/slipway/internal/testenv/providertest"
)

var (
	sequences = flag.Int("sequences", 0, "how many sequences TestNoSequenceDoesHarm runs, in place of the default")
	firstSeed = flag.Int("first-seed", 0, "the seed of the first of them")
)

const (
	shortSequences, fullSequences = 2, 250
	stepsPerSequence              = 4
)

// TestNoSequenceDoesHarm does random things to a cluster with several pools, and applies after each.
// What must hold throughout is in [sequence.inspect], and what must hold in the end in [sequence.converge].
func TestNoSequenceDoesHarm(t *testing.T) {
	t.Parallel()
	count := cmp.Or(*sequences, fullSequences)
	if testing.Short() {
		count = cmp.Or(*sequences, shortSequences)
	}
	deployed := providertest.NewRoot(t)
	deployed.Quick = true
	deployed.MustApply(firstConfig.source())
	deployed.MustApply(firstConfig.source()) // which spares each sequence its first empty plans

	reached, ran, failed := map[string]int{}, 0, 0
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		passed := t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			ran++
			newSequence(t, deployed.Fork(t), seed, reached).run()
		})
		if !passed {
			failed++
		}
		if *sequences > 0 && (!passed || ran%100 == 0 || ran == count) {
			fmt.Fprintf(os.Stderr, "seeds %d to %d: %d ran, %d failed\n", *firstSeed, seed, ran, failed)
		}
	}
	t.Logf("%d sequences reached %v", ran, reached)
	if ran >= fullSequences {
		for _, name := range allToReach() {
			if reached[name] == 0 {
				t.Errorf("no sequence reached %q", name)
			}
		}
	}
}

// poolStates are what an apply should find a pool in, at least once.
var poolStates = map[string]func(pool arm.Value) bool{
	"found a stand-in":        func(pool arm.Value) bool { return standsInFor(pool) != "" },
	"found a failed pool":     func(pool arm.Value) bool { return pool.Get(provisioningState).Is("Failed") },
	"found an aborted pool":   rollout.WasAborted,
	"found a stopped pool":    isStopped,
	"found a failed stand-in": func(p arm.Value) bool { return standsInFor(p) != "" && !hasSucceeded(p) },
}

// messages are what an apply should say, at least once.
var messages = []string{
	"pool-rotation", "scope-locked", "pool-stopped", aks.RuleClusterStopped, "pool-name-taken", "operation-aborted",
	"resource-already-exists", "was cut off", "no longer has its default pool", "could not provision",
	"aborted a step in the rotation",
}

func allToReach() []string {
	names := slices.Concat(slices.Collect(maps.Keys(poolStates)), messages, []string{onlyStandIn, withoutRefresh})
	for _, e := range slices.Concat(edits, changesByHand, clashes) {
		names = append(names, e.name)
	}
	for _, f := range modelFaults {
		names = append(names, f.name)
	}
	return names
}

const (
	onlyStandIn    = "found only a pool's stand-in"
	withoutRefresh = "applied without a refresh"

	provisioningState arm.Path = "properties.provisioningState"
	powerState        arm.Path = "properties.powerState.code"
	standInTag        arm.Path = "properties.tags.slipway-stands-in-for"
)

func standsInFor(pool arm.Value) string { return pool.Get(standInTag).Text() }
func isStopped(v arm.Value) bool        { return v.Get(powerState).Is("Stopped") }
func hasSucceeded(v arm.Value) bool     { return v.Get(provisioningState).Is("Succeeded") }
func isSystem(pool arm.Value) bool      { return pool.Get("properties.mode").Is("System") }

// sequence is one run of the model test.
type sequence struct {
	*providertest.Root
	t       *testing.T
	random  *rand.Rand
	reached map[string]int
	story   []string // what has happened, for the report of a failure

	config, applied modelConfig // as it is, and as it was last applied without an error
	locks           []arm.ID

	// What the sandbox held when it was last looked at, and who made each pool. A pool made by hand has no maker.
	cluster arm.Value
	pools   map[string]arm.Value
	makers  map[string]providertest.Address
}

// newSequence starts from a root in which firstConfig is deployed.
func newSequence(t *testing.T, root *providertest.Root, seed int, reached map[string]int) *sequence {
	s := &sequence{
		Root: root, t: t, random: rand.New(rand.NewPCG(uint64(seed), 0)), reached: reached,
		config: firstConfig, applied: firstConfig, makers: map[string]providertest.Address{},
	}
	for _, pool := range firstConfig.pools {
		s.makers[pool.name] = pool.address()
	}
	s.look()
	return s
}

func (s *sequence) run() {
	defer func() {
		if s.t.Failed() {
			s.t.Logf("what happened:\n%s", strings.Join(s.story, "\n"))
		}
	}()
	for range stepsPerSequence {
		s.step()
	}
	s.converge()
}

func (s *sequence) note(format string, args ...any) {
	s.story = append(s.story, fmt.Sprintf(format, args...))
}

// look reads the cluster, which must always be there and have a system pool.
func (s *sequence) look() {
	s.cluster, s.pools = s.Get(s.ClusterID), map[string]arm.Value{}
	for _, pool := range aks.PoolsOf(s.ClusterID, s.cluster) {
		s.pools[pool.ID.Name()] = pool.Body
	}
	maps.DeleteFunc(s.makers, func(name string, _ providertest.Address) bool { return s.pools[name].IsAbsent() })
	if !anyValue(s.pools, isSystem) {
		s.t.Fatalf("the cluster is gone, or has no system pool: %s", s.cluster)
	}
}

// apply applies a configuration, with a fault if one is given, and inspects what each resource did.
func (s *sequence) apply(config modelConfig, f *fault) *providertest.Result {
	for _, pool := range s.pools {
		for name, holds := range poolStates {
			if holds(pool) && !isStopped(s.cluster) {
				s.reached[name]++
			}
		}
		if original := standsInFor(pool); original != "" && s.pools[original].IsAbsent() {
			s.reached[onlyStandIn]++
		}
	}
	prior, served := maps.Clone(s.State), slices.Collect(maps.Values(s.makers))
	s.TakeWrites()
	hooks := providertest.Hooks{Backwards: s.random.IntN(2) == 0, AfterEach: func(address providertest.Address) {
		s.inspect(address, prior[address], config.of(address).name)
	}}
	s.note("apply %v", config)
	var result *providertest.Result
	if f == nil {
		result = s.ApplyWith(s.t.Context(), config.source(), hooks)
	} else {
		var struck bool
		result, struck = applyWithFault(s.t, s.Root, config.source(), *f, hooks)
		if struck {
			s.reached[f.name]++
		}
	}
	for _, d := range result.Errors() {
		s.note("  %s: %.200q", d.Summary, d.Detail)
		if strings.Contains(d.Detail, "imed out after") {
			s.t.Fatal("the apply does not end")
		}
	}
	said := result.String()
	for _, message := range messages {
		if strings.Contains(said, message) {
			s.reached[message]++
		}
	}
	for _, address := range served {
		if result.Actions[address] < aks.Replace && !slices.Contains(slices.Collect(maps.Values(s.makers)), address) {
			s.t.Fatalf("%s has lost its pool", address)
		}
	}
	if !result.Failed() {
		s.applied = config
	}
	return result
}

// inspect checks what one resource has just sent, given its state before the apply and its configured pool.
func (s *sequence) inspect(address providertest.Address, prior providertest.Object, configured string) {
	writes, cluster, before := s.TakeWrites(), s.cluster, s.pools
	s.note("  %s sent %s", address.Label, writes)
	if isStopped(cluster) && slices.ContainsFunc(writes, wasAccepted) {
		s.t.Fatalf("%s wrote to a stopped cluster", address)
	}
	stored := prior.PoolName()
	others := maps.Clone(before)
	for _, write := range writes {
		id := arm.ID(write.Path)
		if write.Method == http.MethodDelete && id.Equal(s.ClusterID) {
			s.t.Fatal("the cluster was deleted")
		}
		if !id.Type().Is(arm.Pools) {
			continue
		}
		if write.Status == http.StatusConflict && len(s.locks) > 0 {
			s.t.Fatalf("%s ran into a lock that it could have seen", address)
		}
		name := id.Name()
		isNamed := name == stored || name == configured || stored != "" && standsInFor(before[name]) == stored
		if !before[name].IsAbsent() && (s.makers[name] != address || !isNamed) {
			s.t.Fatalf("%s sent a %s to pool %s, which is not its own", address, write.Method, name)
		}
		delete(others, name)
	}
	s.look()
	for name, pool := range s.pools {
		was := before[name]
		if was.IsAbsent() {
			s.makers[name] = address
		}
		if isStopped(was) && !isStopped(pool) && standsInFor(was) == "" {
			s.t.Fatalf("%s has started pool %s", address, name)
		}
	}
	// An operation on the cluster gives its pools new ETags, and its own provisioning state.
	settings := func(pool arm.Value) arm.Value { return pool.Without("properties.eTag", provisioningState) }
	for name, was := range others {
		if !settings(s.pools[name]).Equal(settings(was)) {
			s.t.Fatalf("%s has changed pool %s, from %s to %s", address, name, was, s.pools[name])
		}
	}
}

// converge lifts all that was in the way, and checks that two applies then leave exactly what is configured.
func (s *sequence) converge() {
	s.lift()
	s.Env["SLIPWAY_ALLOW_DISRUPTIVE_CHANGES"] = "demo" // for what was aborted
	s.adoptUnstored()
	for range 2 {
		result := s.apply(s.config, nil)
		if !result.Failed() && !anyValue(result.Actions, isChange) {
			s.wantConfigured()
			return
		}
	}
	if result := s.Plan(s.config.source()); result.Failed() || anyValue(result.Actions, isChange) {
		s.t.Fatalf("after two applies the plan is not empty: %s", result)
	}
	s.wantConfigured()
}

func isChange(action aks.Action) bool { return action != aks.None }

// adoptUnstored does what the provider advises for a pool whose creation never reached the state.
func (s *sequence) adoptUnstored() {
	for _, pool := range s.config.pools[1:] {
		address, id := pool.address(), s.ClusterID.Pool(pool.name)
		stored := s.State[address].PoolName()
		switch {
		case pool.removed || stored == pool.name || s.pools[pool.name].IsAbsent():
		case s.hasOrStandIn(stored):
			s.byHand(http.MethodDelete, id, "")
		case s.Import(address, string(id)).Failed():
			s.t.Fatalf("cannot import %s", id)
		}
	}
}

func (s *sequence) hasOrStandIn(name string) bool {
	isStandIn := func(pool arm.Value) bool { return standsInFor(pool) == name }
	return name != "" && (!s.pools[name].IsAbsent() || anyValue(s.pools, isStandIn))
}

func anyValue[K comparable, V any](m map[K]V, holds func(V) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(m)), holds)
}

func (s *sequence) wantConfigured() {
	for _, want := range s.config.pools {
		got := s.pools[want.name]
		if !want.removed && (!hasSucceeded(got) || !got.Get("properties.vmSize").Is(want.size) ||
			!got.Get("properties.count").Equal(arm.Int(want.count)) || isSystem(got) != want.system) {
			s.t.Errorf("want %+v, got %s", want, got)
		}
	}
	for name, pool := range s.pools {
		if standsInFor(pool) != "" || name == sharedName || strings.HasSuffix(name, "tmp") {
			s.t.Errorf("stand-in %s is left", name)
		}
	}
}
