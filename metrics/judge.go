// Package metrics judges stored facts under a policy, and returns one Report. The work
// is done by the stages under internal, each a function from values to values; this
// package feeds them from the store, and puts what they find into the Report's types.
package metrics

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"bro-audit/metrics/internal/audit"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/choose"
	"bro-audit/metrics/internal/describe"
	"bro-audit/metrics/internal/episode"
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
		sessions []describe.Session
		g        errgroup.Group
	)
	g.Go(func() (err error) { counts, err = loadOverview(ctx, store, p, opts); return err })
	g.Go(func() (err error) {
		if index, err = loadIndex(ctx, store, p); err != nil {
			return err
		}
		if known, err = loadBackground(ctx, store, p, index); err != nil {
			return err
		}
		sessions, err = eachSession(ctx, store, p, index.withBlocks(), func(s session) describe.Session {
			return judgeSession(known.addTo(s, p), p, opts)
		})
		return err
	})
	if err := g.Wait(); err != nil {
		return nil, fmt.Errorf("judging: %w", err)
	}

	judged := describe.Merge(sessions)
	audited := audit.Correlate(judged.Blocks, index.auditInput(opts.Filter.Scope), opts.view())
	rules := applyRules(p, judged.Shown(), counts.evidence(index, judged.Shown(), audited, opts), index, opts)
	r := newReport(p, opts, index, counts, judged, audited, rules)
	conclude(r, verdict.Decide(verdictCase(r, p, opts, rules)))
	return r, noteUnseenMemory(ctx, store, p, known.frontTypes, r)
}

// judgeSession takes one session, with its forks and subagents, through the stages.
func judgeSession(s session, p *policy.Policy, opts Options) describe.Session {
	finder := block.Finder{Policy: p, Claims: s.claims, Reader: s.reader}
	branches := timeline.Build(s.Session, leadIn(p))
	var candidates []*choose.Candidate
	for _, branch := range branches {
		blocks := finder.Find(branch)
		episodes := episode.Find(p, blocks)
		candidates = append(candidates, choose.Check(p, blocks, episodes)...)
	}
	subagents := timeline.Build(timeline.Session{Copies: s.Copies, Activity: s.delegated}, 0)
	d := describe.Describer{Policy: p, View: opts.view(), Detail: opts.Detail, Reader: s.reader, Copies: s.Copies, Subagents: subagents}
	return d.Session(branches, choose.Reported(candidates))
}
