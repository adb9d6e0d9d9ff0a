package metrics

import (
	"math"
	"slices"
)

// charsPerToken is what real transcripts average, for the cases without usage.
const charsPerToken = 2.4

// tokens is a figure that may be estimated, or lack some of its parts.
type tokens struct {
	n         int
	estimated bool
	partial   bool // n is only a lower bound
}

func estimate(size int) tokens {
	return tokens{n: int(math.Round(float64(size) / charsPerToken)), estimated: true}
}

func (a tokens) plus(b tokens) tokens {
	return tokens{a.n + b.n, a.estimated || b.estimated, a.partial || b.partial}
}

// value returns nil if nothing at all is known.
func (a tokens) value() *int {
	if a.partial && a.n == 0 {
		return nil
	}
	return &a.n
}

// measured returns by how much the context grew from t to the next turn, if usage tells.
func (j *judge) measured(t *turn) (int, bool) {
	next := j.after(t.Thread, t.Turn.Turn)
	if next == nil || t.compacted || t.Context == 0 || next.Context < t.Context {
		return 0, false
	}
	return next.Context - t.Context, true
}

// growth returns what t added to the context.
func (j *judge) growth(t *turn) tokens {
	if n, ok := j.measured(t); ok {
		return tokens{n: n}
	}
	sum := estimate(t.Size + t.prompted)
	for _, c := range t.calls {
		sum = sum.plus(j.cost(c))
	}
	return sum
}

// cost returns a call's part of its turn's growth, shared by result size so that
// the parts add up exactly.
func (j *judge) cost(c *call) tokens {
	grown, ok := j.measured(c.turn)
	switch {
	case !ok && !c.Answered:
		return tokens{estimated: true, partial: true}
	case !ok:
		return estimate(c.InputSize + c.ResultSize)
	}
	before, total := 0, 0
	for _, other := range c.turn.calls {
		if other == c {
			before = total
		}
		total += max(1, other.ResultSize)
	}
	return tokens{n: grown*(before+max(1, c.ResultSize))/total - grown*before/total}
}

// rereadTokens returns what the calls behind some reads added.
func (w *window) rereadTokens(reads []reading) (sum tokens) {
	for _, r := range slices.CompactFunc(slices.Clone(reads), func(a, b reading) bool { return a.call == b.call }) {
		sum = sum.plus(w.judge.cost(r.call))
	}
	return sum
}

// tokensTo returns how much the context grew from turn 1 to turn n.
func (w *window) tokensTo(n int) (sum tokens) {
	first, last := w.turns[0].Context, 0
	steady := first > 0
	for _, t := range w.turns[:n-1] {
		sum = sum.plus(w.judge.growth(t))
		steady = steady && !t.compacted && (t.Context == 0 || t.Context >= last)
		last = max(last, t.Context)
	}
	if end := w.turns[n-1].Context; steady && end >= last && end > 0 { // a turn between them may lack usage
		return tokens{n: end - first}
	}
	return sum
}

// growthTokens returns what the whole window added.
func (w *window) growthTokens() (sum tokens) {
	sum.partial = len(w.turns) == 0 && w.state != Ended
	for _, t := range w.turns {
		sum = sum.plus(w.judge.growth(t))
	}
	return sum
}
