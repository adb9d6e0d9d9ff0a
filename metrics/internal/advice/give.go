package advice

import (
	"cmp"
	"maps"
	"slices"

	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// Evidence is all that advice rests on.
type Evidence struct {
	Blocks   []Block
	Episodes []Episode
	Causes   []report.Cause
	OnHooks  []Item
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

// Request is what outlives a session's turns of a call that the permission settings could decide.
type Request struct {
	Needs   []Need
	Unasked bool // it was refused only because nobody was there to ask
}

// RequestOf returns the request of a refused call.
func RequestOf(p *policy.Policy, b *block.Block) Request {
	r := Request{Unasked: b.IsUnasked()}
	if kind := b.Guard.Kind; r.Unasked || kind == policy.PermissionRule || kind == policy.Classifier || kind == policy.User {
		r.Needs = NeedsOf(p, b, b.Call.Turn.ThreadCopy.Project)
	}
	return r
}

// Give returns the advice on the causes and the hooks, that with the costliest episodes first.
func Give(e Evidence) []report.Advice {
	lessons, needs := map[report.CauseKey]map[Lesson]int{}, map[report.CauseKey]map[Need]int{}
	for _, c := range e.Causes {
		lessons[c.Key()], needs[c.Key()] = map[Lesson]int{}, map[Need]int{}
	}
	for _, episode := range e.Episodes {
		lessons[episode.CauseKey()][episode.Lesson]++
	}
	denied := map[Need]bool{}
	for _, b := range e.Blocks {
		for _, need := range b.Request.Needs {
			if !b.Request.Unasked {
				denied[need] = true
			} else if b.Shown && needs[b.CauseKey()] != nil {
				needs[b.CauseKey()][need]++
			}
		}
	}
	items := e.OnHooks
	causes, refused := map[report.CauseKey]report.Cause{}, slices.Collect(maps.Keys(denied))
	for _, c := range e.Causes {
		causes[c.Key()] = c
		items = append(items, AllowRules(c.Cause, c.Guard, needs[c.Key()], refused)...)
		items = append(items, OnEpisodes(c.Cause, c.Guard, lessons[c.Key()])...)
	}
	causeOf := func(item Item) report.Cause {
		if c, ok := causes[report.CauseKey{Name: item.Cause, Guard: item.Guard}]; ok {
			return c
		}
		return report.Cause{Cost: episode.Cost{}.Total()}
	}
	slices.SortStableFunc(items, func(x, y Item) int {
		a, b := causeOf(x), causeOf(y)
		return cmp.Or(b.Turns-a.Turns, cmp.Compare(policy.Value(b.USD, 0), policy.Value(a.USD, 0)), cmp.Compare(y.Seconds, x.Seconds), b.Episodes-a.Episodes)
	})
	list := make([]report.Advice, len(items))
	for i, item := range items {
		c := causeOf(item)
		list[i] = report.Advice{
			Kind: item.Kind, Cause: item.Cause, Guard: item.Guard, Change: item.Change, Public: item.Public, Evidence: item.Evidence,
			Episodes: c.Episodes, Cost: c.Cost,
		}
	}
	return list
}
