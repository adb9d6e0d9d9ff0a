package timeline

import "math"

// charsPerToken is what real transcripts average, for the cases without usage.
const charsPerToken = 2.4

// Tokens is a figure that may be estimated, or lack some of its parts.
type Tokens struct {
	N         int
	Estimated bool
	Partial   bool // N is only a lower bound
}

// Estimate returns the tokens of a text of some size.
func Estimate(size int) Tokens {
	return Tokens{N: int(math.Round(float64(size) / charsPerToken)), Estimated: true}
}

// Plus returns the sum.
func (a Tokens) Plus(b Tokens) Tokens {
	return Tokens{a.N + b.N, a.Estimated || b.Estimated, a.Partial || b.Partial}
}

// Value returns nil if nothing at all is known.
func (a Tokens) Value() *int {
	if a.Partial && a.N == 0 {
		return nil
	}
	return &a.N
}

// measured returns by how much the context grew from the turn at i to the next, if usage tells.
func (b *Branch) measured(i int) (int, bool) {
	t := b.Turns[i]
	if i+1 == len(b.Turns) || t.Compacted || t.Context == 0 || b.Turns[i+1].Context < t.Context {
		return 0, false
	}
	return b.Turns[i+1].Context - t.Context, true
}

// Growth returns what the turn at i added to the context.
func (b *Branch) Growth(i int) Tokens {
	if n, ok := b.measured(i); ok {
		return Tokens{N: n}
	}
	sum := Estimate(b.Turns[i].Size + b.Turns[i].PromptSize)
	for _, c := range b.Turns[i].Calls {
		sum = sum.Plus(b.Share(i, c))
	}
	return sum
}

// Share returns a call's part of the growth of its turn, which is at i. That is shared
// by result size, so that the parts add up exactly.
func (b *Branch) Share(i int, c *Call) Tokens {
	grown, ok := b.measured(i)
	switch {
	case !ok && !c.Answered:
		return Tokens{Estimated: true, Partial: true}
	case !ok:
		return Estimate(c.InputSize + c.ResultSize)
	}
	before, total := 0, 0
	for _, other := range c.Turn.Calls {
		if other == c {
			before = total
		}
		total += max(1, other.ResultSize)
	}
	return Tokens{N: grown*(before+max(1, c.ResultSize))/total - grown*before/total}
}

// GrowthBetween returns how much the context grew from the turn at first to that at last.
func (b *Branch) GrowthBetween(first, last int) (sum Tokens) {
	start, highest := b.Turns[first].Context, 0
	steady := start > 0
	for i, t := range b.Turns[first:last] {
		sum = sum.Plus(b.Growth(first + i))
		steady = steady && !t.Compacted && (t.Context == 0 || t.Context >= highest)
		highest = max(highest, t.Context)
	}
	if end := b.Turns[last].Context; steady && end >= highest && end > 0 { // a turn between them may lack usage
		return Tokens{N: end - start}
	}
	return sum
}
