// Package advice says what to change. What blocks, episodes and hooks showed goes in, and items
// come out, each with its evidence and the exact change. Nothing is applied.
//
// Each kind of advice has a file of its name. An allow rule is given only if it is safe and works:
// grant.go is that check, and known.toml has what it knows of programs and files.
package advice

import (
	"cmp"
	"slices"

	"bro-audit/internal/permission"
	"bro-audit/metrics/internal/bill"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// Evidence is all that advice rests on.
type Evidence struct {
	Blocks    []Block
	Episodes  []Episode
	Causes    []report.Cause
	Approvals []bill.Approval     // the commonest first
	OnHooks   []report.Advice     // from OnHook
	Settings  permission.Settings // today's; zero for a command that reads none
}

// Block is a block of the scope, and what its call asked for.
type Block struct {
	*report.Block
	Request Request
	Shown   bool // it fits the filters
}

// Episode is an episode, and what it teaches.
type Episode struct {
	*report.Episode
	Lesson Lesson
}

// Give returns the advice on the causes and the hooks, with what could save most first.
func Give(e Evidence) []report.Advice {
	k := checker{refused: refusals{}, settings: e.Settings}
	blocks := map[report.CauseKey][]Block{}
	for _, b := range e.Blocks {
		for _, m := range b.Request.refused { // A refusal counts even if the filters hide it.
			k.refused[m] = true
		}
		if b.Shown {
			blocks[b.CauseKey()] = append(blocks[b.CauseKey()], b)
		}
	}
	episodes := map[report.CauseKey][]Episode{}
	for _, one := range e.Episodes {
		episodes[one.CauseKey()] = append(episodes[one.CauseKey()], one)
	}

	items := oneOfEachKind(e.OnHooks)
	causes := map[report.CauseKey]report.Cause{}
	matchers := matchersOf(e.Settings)
	for _, c := range e.Causes {
		causes[c.Key()] = c
		add := func(item report.Advice, ok bool) {
			if ok {
				item.Cause = c.Cause
				item.Guard = c.Guard
				items = append(items, item)
			}
		}
		add(allowRule(k, blocks[c.Key()]))
		add(closeGap(c, episodes[c.Key()], blocks[c.Key()], matchers[c.Cause]))
		add(nameNextStep(c, episodes[c.Key()]))
	}
	for i, item := range items {
		items[i] = withCost(item, causes)
	}
	items = addApproved(items, k, e.Approvals, e.Blocks)
	slices.SortStableFunc(items, func(a, b report.Advice) int {
		return cmp.Or(cmp.Compare(saving(b), saving(a)), b.Episodes-a.Episodes)
	})
	return items
}

// withCost gives an item the label of its cause. Unless it knows what it saves, that is what the cause's episodes cost.
func withCost(item report.Advice, causes map[report.CauseKey]report.Cause) report.Advice {
	c := causes[report.CauseKey{Name: item.Cause, Guard: item.Guard}]
	item.Label = cmp.Or(item.Label, c.Label)
	if item.Kind != report.SlowHook && item.Kind != report.StopLoop {
		item.Episodes = c.Episodes
		item.Cost = c.Cost
	}
	return item
}

// saved words the part of a bill that an item would save.
func saved(c report.Charge) report.Cost {
	return report.Cost{Turns: policy.Value(c.Turns, 0), Seconds: c.Seconds, USD: c.USD, Estimated: c.Estimated}
}

func savingOf(item report.Advice) report.Charge {
	c := report.Charge{Seconds: item.Seconds, USD: item.USD, Estimated: item.Estimated}
	if item.Turns > 0 {
		c.Turns = &item.Turns
	}
	return c
}

// saving is what an item could save, on the scale that orders the bill.
func saving(item report.Advice) float64 { return savingOf(item).Weight() }
