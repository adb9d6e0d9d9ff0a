// Package metrics judges stored facts under a policy, and returns one Report. The work
// is done by the stages under internal, each a function from values to values; this
// package feeds them from the store, and puts what they find into the Report's types.
package metrics

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"bro-audit/metrics/internal/audit"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/choose"
	"bro-audit/metrics/internal/describe"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/internal/verdict"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

// Judge returns the report on what the store holds.
func Judge(ctx context.Context, store *queries.Store, p *policy.Policy, opts Options) (*report.Report, error) {
	if err := selectScope(ctx, store, &opts); err != nil {
		return nil, fmt.Errorf("judging: %w", err)
	}
	var (
		counts   overview
		index    scopeIndex
		known    background
		evidence measure.Evidence
		sessions []describe.Session
		g        errgroup.Group
	)
	g.Go(func() (err error) {
		counts, err = loadOverview(ctx, store, p, opts)
		if err != nil {
			return err
		}
		evidence, err = gatherEvidence(ctx, store, p)
		return err
	})
	g.Go(func() (err error) {
		index, err = loadIndex(ctx, store, p)
		if err != nil {
			return err
		}
		known, err = loadBackground(ctx, store, p, index)
		if err != nil {
			return err
		}
		sessions, err = eachSession(ctx, store, index.withBlocks(), func(s session) describe.Session {
			return judgeSession(s, known.readerFor(s, p), p, opts)
		})
		return err
	})
	if err := g.Wait(); err != nil {
		return nil, fmt.Errorf("judging: %w", err)
	}

	judged := describe.Merge(sessions)
	audited := audit.Correlate(judged.Blocks, index.auditInput(opts.Filter.Scope), opts.view())
	evidence = completeEvidence(evidence, index, counts.Calls, audited.Of(judged.Shown()), opts)
	judged.Unanalysed = append(judged.Unanalysed, unanalysedWrites(evidence.ProtectedCalls, index, opts.view())...)
	rules := applyRules(p, judged.Shown(), evidence, index, opts)
	r := newReport(p, opts, index, counts, judged, audited, rules)
	conclude(r, verdict.Decide(verdictCase(r, p, opts, rules)))
	if opts.Demands.NoVerdict {
		names, err := store.UsedNames(ctx)
		if err != nil {
			return nil, fmt.Errorf("judging: %w", err)
		}
		r.Informal = opts.Demands.IsDemo || !slices.ContainsFunc(names, p.Signs.Has)
	}
	warnAboutDirections(r, p)
	return r, noteUnseenMemory(ctx, store, p, known.frontTypes, r)
}

// judgeSession takes one session, with its forks and subagents, through the stages.
// A fault of ours in one session must not end the report, so it counts as a lost record, which bars a pass.
func judgeSession(s session, reader block.Reader, p *policy.Policy, opts Options) (judged describe.Session) {
	defer func() {
		if fault := recover(); fault != nil {
			judged = describe.Session{Lost: []report.Diagnostic{unjudged(opts.view().Path(s.Copies[0].Path), fault)}}
		}
	}()
	finder := block.Finder{Policy: p, Claims: s.claims, Reader: reader}
	leadIn := p.Reach(policy.MCPRole) + 5*episode.Horizon // into the branch that another leaves: a window, and a long episode
	var candidates []*choose.Candidate
	for _, course := range timeline.Courses(timeline.Build(s.Session, leadIn)) {
		var blocks []*block.Block
		for _, branch := range course.Branches {
			blocks = append(blocks, finder.Find(branch)...)
		}
		episodes := episode.Find(p, course, blocks)
		candidates = append(candidates, choose.Check(p, course, blocks, episodes)...)
	}
	d := describe.Describer{Policy: p, View: opts.view(), Detail: opts.Detail, Reader: reader, Settings: opts.Settings}
	return d.Session(choose.Reported(candidates))
}

// unjudged is the diagnostic of a panic. Only the runtime's own messages are sure to quote no transcript.
func unjudged(file string, fault any) report.Diagnostic {
	message := "this session could not be judged, because of a fault in bro-audit"
	if err, ok := fault.(runtime.Error); ok {
		message += ": " + err.Error()
	}
	return report.Diagnostic{File: file, Message: message}
}
