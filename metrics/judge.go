// Package metrics judges stored facts under a policy, and returns one Report. The work
// is done by the stages under internal, each a function from values to values; this
// package feeds them from the store, and puts what they find into the Report's types.
package metrics

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/internal/verdict"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// Options says what to judge, and how strictly.
type Options struct {
	Scope queries.Scope
	// Here narrows the scope to the project with one of these paths, if it has a session.
	Here []string
	// Guards and Causes keep only the blocks of these guard kinds or names, and of these causes.
	Guards, Causes []string
	Require        []Requirement
	AllowPartial   bool
	Skill          *Skill    // the recovery skill to check
	SkillOnly      bool      // no transcript was asked for
	News           bool      // fill in Report.News
	Stories        bool      // fill in the Steps of each Block and Episode
	StoryOf        string    // or only around the block with this id, start of one, or tool_use_id
	Unclaimed      bool      // fill in Report.Unclaimed
	SplitAt        time.Time // count the turns on each side of this, for CompareAt

	// These are only reported.
	Sources    []string
	Store      string
	Unreadable []Diagnostic // files that should have been read; each counts as lost
	Skipped    int          // files that were not worth reading
	Dir        string       // files below it are shown by their relative path
	Zone       *time.Location
}

// Judge returns the report on what the store holds.
func Judge(ctx context.Context, store *queries.Store, p *policy.Policy, opts Options) (*Report, error) {
	if err := selectScope(ctx, store, &opts); err != nil {
		return nil, fmt.Errorf("judging: %w", err)
	}
	var (
		counts   census
		stock    inventory
		known    background
		sessions []judgedSession
		g        errgroup.Group
	)
	g.Go(func() (err error) { counts, err = takeCensus(ctx, store, p, opts); return err })
	g.Go(func() (err error) {
		if stock, err = takeInventory(ctx, store, p, opts); err != nil {
			return err
		}
		if known, err = loadBackground(ctx, store, p, stock); err != nil {
			return err
		}
		sessions, err = eachSession(ctx, store, p, stock.withBlocks(), func(s session) judgedSession {
			return judgeSession(known.addTo(s, p), p, opts)
		})
		return err
	})
	if err := g.Wait(); err != nil {
		return nil, fmt.Errorf("judging: %w", err)
	}

	judged := merge(sessions)
	audit := correlate(judged.blocks, stock, opts)
	rules := applyRules(p, judged.shown(), counts.evidence(stock, judged.shown(), audit, opts), stock, opts)
	r := newReport(p, opts, stock, counts, judged, audit, rules)
	r.conclude(verdict.Decide(verdictCase(r, p, opts, rules)))
	return r, noteUnseenMemory(ctx, store, p, known.frontTypes, r)
}

// judgeSession takes one session, with its forks and subagents, through the stages.
func judgeSession(s session, p *policy.Policy, opts Options) judgedSession {
	finder := block.Finder{Policy: p, Refusals: s.refusals, Reader: s.reader, Reach: func(k policy.Kind) int { return reach(p, k) }}
	branches := timeline.Build(s.Session, leadIn(p))
	var candidates []*candidate
	for _, branch := range branches {
		blocks := finder.Find(branch)
		episodes := episode.Find(p, blocks)
		candidates = append(candidates, measureBlocks(p, blocks, episodes)...)
	}
	return describeSession(s, branches, choose(candidates), p, opts)
}
