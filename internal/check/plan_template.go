package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/estate"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/template"
	"github.com/slipway-aks/slipway/internal/template/bicep"
)

// Target is where a template is deployed. What is left empty is unknown.
type Target struct{ Subscription, ResourceGroup, Location string }

// planTemplate plans a Bicep or ARM JSON file, or a folder that holds one.
func planTemplate(ctx context.Context, src *source, d deployment, date time.Time) (plan, error) {
	loaded, err := loadTemplate(ctx, src)
	if diagnostics, ok := errors.AsType[bicep.Diagnostics](err); ok && aboutArguments(diagnostics) {
		return planRefused(src, d, diagnostics), nil
	} else if i := slices.IndexFunc(diagnostics, bicep.Diagnostic.MissingFile); i >= 0 {
		p := newPlan(d)
		p.unchecked = []Unchecked{newUnread("", diagnostics[i].Origin, finding.Textf(
			"%s does not compile, because a file that is named here cannot be read. "+
				"Check the path and its letter case, or run `git submodule update --init`.", src.name()))}
		return p, nil
	}
	if err != nil {
		return plan{}, err
	}
	if loaded.badVar != nil {
		return plan{}, fmt.Errorf("--var: %w", loaded.badVar)
	}
	deployment, result := runTemplate(ctx, loaded.Deployment, d)
	if result.Exceeded != nil {
		return plan{}, result.Exceeded
	}
	p := planResult(result, d)
	p.unchecked = append(loaded.unchecked, p.unchecked...)
	for _, name := range result.Unset {
		p.missing = append(p.missing, MissingValue{Input: name, Origin: arm.Origin{File: src.Path}})
	}
	keys, unchecked := findIgnoredKeys(ctx, deployment, result, d, date)
	p.ignoredKeys, p.unchecked = keys, append(p.unchecked, unchecked...)
	if d.fromTemplate && len(result.Faults) == 0 && !slices.ContainsFunc(p.unchecked, hidesResources) {
		p.consequences = append(p.consequences, leftRunningBy(p.changes, result, d)...)
	}
	return p, ctx.Err()
}

// applyTemplate returns what is deployed once a template has been deployed. It
// passes over a --var that the template lacks, since that is meant for a later one.
func applyTemplate(ctx context.Context, src *source, d deployment, date time.Time) (deployment, []Unchecked, error) {
	loaded, err := loadTemplate(ctx, src)
	if err != nil {
		return d, nil, err
	}
	_, result := runTemplate(ctx, loaded.Deployment, d)
	if result.Exceeded != nil {
		return d, nil, result.Exceeded
	}
	p := planResult(result, d)
	var resources []Resource
	for _, c := range p.changes {
		if !c.isNeighbour() {
			resources = append(resources, applyChange(c, p.world, date))
		}
	}
	after := d.clone()
	after.world, after.secrets = p.world, p.secrets
	after.planAgain = func(d deployment) (plan, error) {
		_, result := runTemplate(ctx, loaded.Deployment, d)
		return planResult(result, d), result.Exceeded
	}
	return after.declaring(resources), p.unchecked, ctx.Err()
}

// loadedTemplate is a template with its parameters.
type loadedTemplate struct {
	template.Deployment
	unchecked []Unchecked // the other templates that the input may mean
	badVar    error       // the first --var that it does not take
}

func loadTemplate(ctx context.Context, src *source) (loaded loadedTemplate, err error) {
	entries, err := template.Entries(src.Path, src.Overlay, mentionsAKS)
	if errors.Is(err, template.ErrNoTemplate) {
		err = nothingIn(src.Path)
	}
	if err != nil {
		return loaded, err
	}
	if kept := estate.WithoutSamples(entries, src.Path); len(kept) > 0 {
		entries = kept
	}
	entry := entries[0]
	for _, other := range entries[1:] {
		if src.Environment.Declared {
			break
		}
		if src.Parameters == "" || other.Template != entry.Template {
			loaded.unchecked = append(loaded.unchecked, newUnread("", arm.Origin{File: other.Path()},
				finding.Textf("Only %s was read. Check this one by its own path.", entry.Path())))
		}
	}
	entry.Parameters = cmp.Or(src.Parameters, entry.Parameters)
	files, err := template.Load(ctx, entry, src.Overlay)
	if err != nil {
		return loaded, err
	}
	if src.Environment.Azd != nil {
		files.Substitute(src.Environment.Azd)
	}
	for _, assignment := range slices.Concat(src.Environment.Assignments(), src.Vars) {
		name, text, _ := strings.Cut(assignment, "=")
		loaded.badVar = cmp.Or(loaded.badVar, files.Set(name, text))
	}
	loaded.Deployment = template.Deployment{
		Template: files.Template, Parameters: files.Parameters, Missing: "pass --parameters FILE or --var NAME=VALUE",
		Subscription: src.Target.Subscription, ResourceGroup: src.Target.ResourceGroup, Location: src.Target.Location,
	}
	return loaded, nil
}

// runTemplate evaluates a template. One that names no target is aimed at where its
// cluster already runs, so that the IDs which it builds can be compared with the real ones.
func runTemplate(ctx context.Context, t template.Deployment, d deployment) (template.Deployment, *template.Result) {
	t = d.aim(t)
	result := t.Run(ctx)
	cluster := d.clusterWrittenBy(result)
	if !d.isLive(cluster) || cluster == "" || cluster.Subscription() == arm.UnknownSubscription {
		return t, result
	}
	aimed := t
	aimed.Subscription = cmp.Or(t.Subscription, cluster.Subscription())
	isInTarget := func(r template.Resource) bool { return isAKS(r.ID.Type()) && r.InTarget() }
	if slices.ContainsFunc(result.Resources, isInTarget) {
		aimed.ResourceGroup = cmp.Or(t.ResourceGroup, cluster.ResourceGroup())
	}
	aimed = d.aim(aimed)
	// A name that is computed from the target can show the guess to be wrong.
	if again := aimed.Run(ctx); d.clusterWrittenBy(again) != "" {
		return aimed, again
	}
	return t, result
}

// clusterWrittenBy returns a deployed cluster that a template's requests write to, or "".
func (d deployment) clusterWrittenBy(result *template.Result) arm.ID {
	for i := range result.Resources {
		if id := d.locate(result.Resources[i].ID).Cluster(); id != "" && d.has(id) {
			return id
		}
	}
	return ""
}

// planResult returns the plan of a template that has been evaluated.
func planResult(result *template.Result, d deployment) plan {
	p := newPlan(d)
	p.hide(result.Secrets...)
	for _, fault := range result.Faults {
		p.report(fault.Address, finding.Finding{
			Rule: invalidTemplate, Code: "InvalidTemplate", Field: fault.Origin.Name, Origin: fault.Origin,
			Problem: finding.Textf("%s ARM will refuse the deployment, or fail at this point.",
				fault.Message.Sentence()),
		})
	}
	for _, skipped := range result.Skipped {
		if slices.ContainsFunc(skipped.Types, func(t arm.Type) bool { return t.Is(template.Deployments) || isAKS(t) }) {
			unread := newUnread(skipped.Address, skipped.Origin, skipped.Reason.Sentence())
			unread.Need = NeedsParameters
			p.unchecked = append(p.unchecked, unread)
		} else if !skipped.Whole {
			p.skip(skipped.Address, skipped.Origin, skipped.Reason.Sentence())
		}
	}
	for _, off := range result.SwitchedOff {
		if slices.ContainsFunc(off.Types, isAKS) {
			p.ifEmpty = append(p.ifEmpty, switchedOff(off.Address, off.Origin, NeedsParameters))
		}
	}
	for i := range result.Resources {
		r := result.Resources[i]
		r.ID, r.Body = d.locate(r.ID), aks.Concealed(r.Body)
		p.hide(r.Body)
		c := newChange(r.Address, r.ID, r.Origin)
		c.sendsWhole, c.operations, c.review = true, []arm.Operation{r.Operation()}, templateReview{&r}
		c.lacksSecrets = d.isLive(r.ID)
		if c.Type == Cluster && aks.OnlyAmends(r.Body) {
			c.needsExisting = finding.Plain("It has no pools and no DNS prefix, " +
				"so it can only change a cluster that exists. Pass the output of `az aks show` as --before.")
		}
		c.partial, c.inlinePools = !c.needsExisting.IsZero(), inlinePoolsOf(r.Body)
		p.add(c)
	}
	p.doubtNewClusters()
	p.waitsFor, p.mayHide = templateOrder(result, p.changes), mayHideInTemplate(result)
	p.deletesNothing = true
	p.consequences = append(reviewTemplate(p, result), reviewLocks(p)...)
	return p
}

// doubtNewClusters leaves undecided what would be new, if the before has a cluster of unknown name that it may be.
func (p *plan) doubtNewClusters() {
	unnamed := slices.DeleteFunc(slices.Clone(p.deployed.clusters), func(id arm.ID) bool {
		return !arm.HasPlaceholder(id.Name()) ||
			slices.ContainsFunc(p.changes, func(c *change) bool { return c.ID.Equal(id) })
	})
	for _, c := range p.changes {
		cluster := c.ID.Cluster()
		if !c.isNeighbour() && !arm.HasPlaceholder(cluster.Name()) && !p.deployed.has(cluster) &&
			slices.ContainsFunc(unnamed, cluster.MayEqual) {
			c.mayExist, c.unseen = true, finding.Plain("It may exist already, as a cluster whose name the before "+
				"does not give. Keep the earlier template beside its own parameter file.")
		}
	}
}

// leftRunningBy reports the clusters and pools that only the earlier template declares.
func leftRunningBy(changes []*change, result *template.Result, d deployment) (findings []Finding) {
	declared, origins := map[string]bool{}, map[string]arm.Origin{}
	for i, c := range changes {
		declared[c.ID.Key()], origins[c.Address] = true, c.Origin
		for _, pool := range result.Resources[i].Body.Get(aks.InlinePools).Items() {
			declared[c.ID.Pool(pool.Field("name").Text()).Key()] = true
		}
	}
	commands := map[Type]string{Cluster: "az aks delete", Pool: "az aks nodepool delete"}
	for i := range d.resources {
		r := &d.resources[i]
		goesWithCluster := r.Type == Pool && !declared[r.ID.Parent().Key()]
		mayBeIt := func(c *change) bool { return c.mayExist && c.ID.MayEqual(r.ID) }
		if declared[r.ID.Key()] || commands[r.Type] == "" || goesWithCluster || r.After.IsAbsent() ||
			slices.ContainsFunc(changes, mayBeIt) {
			continue
		}
		findings = append(findings, Finding{Address: r.Address, Finding: finding.Finding{
			Rule: leftRunning, Origin: cmp.Or(origins[r.Address], arm.Origin{File: r.Origin.File}),
			Problem: finding.Textf("The template no longer declares %s. ARM leaves it running.", r.title()),
			Fix:     finding.Textf("Move its workloads, then run `%s`.", commands[r.Type]),
		}})
	}
	return findings
}
