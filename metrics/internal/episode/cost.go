package episode

import (
	"iter"
	"math"
	"time"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// Cost is what was spent in some turns. Not all of each figure may be known.
type Cost struct {
	Turns       int
	Time        time.Duration
	Usage       facts.Usage
	Nanodollars int // whole, so that the order of a sum is nothing
	Estimated   bool

	// How many turns each figure leaves out.
	Untimed, Uncounted, Unpriced int
}

// CostOf returns the cost of some turns of one model, which were all billed alike.
func CostOf(p *policy.Policy, model string, turns int, usage facts.Usage, billing facts.Billing) Cost {
	return priced(p.PriceOf(model), turns, usage, billing)
}

// priced is CostOf with the model's price, which is nil for an unknown one.
func priced(price *policy.Price, turns int, usage facts.Usage, billing facts.Billing) Cost {
	cost := Cost{Turns: turns, Usage: usage, Unpriced: turns}
	if usage == (facts.Usage{}) {
		cost.Uncounted = turns
	} else if price != nil {
		cost.Nanodollars, cost.Unpriced = int(math.Round(1e9*price.USD(usage, billing))), 0
	}
	return cost
}

// CostOfAdvisor returns what consulting another model adds to the turns that did so. If that model has no
// price, the sum is only a floor, and is marked as estimated.
func CostOfAdvisor(p *policy.Policy, advisor facts.Advisor, billing facts.Billing) Cost {
	if advisor.Model == "" {
		return Cost{}
	}
	price := p.PriceOf(advisor.Model)
	cost := priced(price, 0, advisor.Usage(), facts.Billing{Region: billing.Region})
	cost.Estimated = price == nil
	return cost
}

// USD returns the dollars, to a millionth.
func (c Cost) USD() float64 { return math.Round(float64(c.Nanodollars)/1e3) / 1e6 }

// Plus returns the sum.
func (c Cost) Plus(d Cost) Cost {
	return Cost{
		c.Turns + d.Turns, c.Time + d.Time, c.Usage.Plus(d.Usage), c.Nanodollars + d.Nanodollars, c.Estimated || d.Estimated,
		c.Untimed + d.Untimed, c.Uncounted + d.Uncounted, c.Unpriced + d.Unpriced,
	}
}

// Whole words the cost of one episode, of which a figure is known only if all of it is.
func (c Cost) Whole() report.Cost {
	return c.figures(c.Untimed == 0, c.Uncounted == 0, c.Unpriced == 0)
}

// Total words a total, which has what is known of its turns.
func (c Cost) Total() report.Cost {
	some := func(missing int) bool { return missing == 0 || missing < c.Turns }
	return c.figures(some(c.Untimed), some(c.Uncounted), some(c.Unpriced))
}

func (c Cost) figures(timed, counted, priced bool) report.Cost {
	cost := report.Cost{Turns: c.Turns, Estimated: c.Estimated, Unpriced: c.Unpriced}
	if timed {
		cost.Seconds = new(math.Round(c.Time.Seconds()*10) / 10)
	}
	if u := c.Usage; counted {
		cost.Tokens = &report.Tokens{Input: u.Input, CacheWrite: u.CacheWrite5m + u.CacheWrite1h, CacheRead: u.CacheRead, Output: u.Output}
	}
	if priced {
		cost.USD = new(c.USD())
	}
	return cost
}

// TurnID is the same in every copy of a turn.
type TurnID struct {
	MessageID string
	Context   int
}

// Spent yields each turn of e's span, with its cost.
func (e *Episode) Spent(p *policy.Policy) iter.Seq2[TurnID, Cost] {
	return func(yield func(TurnID, Cost) bool) {
		first := e.Blocks[0]
		since := first.Error.Time
		var model string
		var price *policy.Price
		for at := first.At + 1; at <= e.End(); at++ {
			t := first.Branch.Turns[at]
			if t.Model != model {
				model, price = t.Model, p.PriceOf(t.Model)
			}
			cost := priced(price, 1, t.Usage, t.Billing).Plus(CostOfAdvisor(p, t.Advisor, t.Billing))
			cost.Estimated = cost.Estimated || t.EstimatedOutput
			if since.IsZero() || t.Time.IsZero() {
				cost.Untimed = 1
			} else {
				cost.Time = max(0, t.Time.Sub(since)-t.Waited-asking(first.Branch.Turns[at-1], since))
			}
			if t.Time.After(since) { // timestamps can run backwards
				since = t.Time
			}
			if !yield(TurnID{t.MessageID, t.Context}, cost) {
				return
			}
		}
	}
}

// asking returns how long a turn's question waited for its answer, after some time.
func asking(t *timeline.Turn, since time.Time) (waited time.Duration) {
	for _, c := range t.Calls {
		if call.KindOf(c.Tool).Waits() && !c.ResultTime.IsZero() && !c.Time.IsZero() {
			waited = max(waited, min(c.ResultTime.Sub(c.Time), c.ResultTime.Sub(since)))
		}
	}
	return waited
}

// Cost returns what was spent until e was settled.
func (e *Episode) Cost(p *policy.Policy) (sum Cost) {
	for _, cost := range e.Spent(p) {
		sum = sum.Plus(cost)
	}
	return sum
}

// Ledger has the turns that have been counted.
type Ledger map[TurnID]bool

// Add returns the cost of those of e's turns that no earlier episode had.
func (l Ledger) Add(p *policy.Policy, e *Episode) (sum Cost) {
	for id, cost := range e.Spent(p) {
		if !l[id] {
			l[id] = true
			sum = sum.Plus(cost)
		}
	}
	return sum
}
