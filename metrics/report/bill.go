package report

import (
	"cmp"
	"math"

	"bro-audit/metrics/policy"
)

// BillKind is a way in which guards cost something.
type BillKind string

// The kinds of cost.
const (
	BillBlocks     BillKind = "blocks"     // the turns spent until a cause's episodes were settled
	BillObjections BillKind = "objections" // the turns that followed a hook's objections
	BillHookTime   BillKind = "hook_time"  // the wait for a hook
	BillInjected   BillKind = "injected"   // the context that a hook added
	BillPrompts    BillKind = "prompts"    // a person's time at permission prompts
)

// BillItem is what one cause or hook cost in one way.
type BillItem struct {
	Kind  BillKind `json:"kind"`
	Name  string   `json:"name" show:"public"` // of the cause or the hook
	Label string   `json:"label,omitempty"`
	Charge
}

// BillDay is the part of a BillItem that fell on one day, in the report's time zone.
type BillDay struct {
	Day  string   `json:"day" show:"public"`
	Kind BillKind `json:"kind"`
	Name string   `json:"name" show:"public"`
	Charge
}

// Charge is the figures of a bill. One that does not apply, or is unknown, is nil.
type Charge struct {
	Count     int      `json:"count"`
	Turns     *int     `json:"turns"`
	Seconds   *float64 `json:"seconds"`
	Tokens    *int     `json:"tokens"`
	USD       *float64 `json:"usd"`
	Estimated bool     `json:"estimated"`
}

// Plus returns the sum, which has what is known of each figure. A charge of no turns is known to be
// free, but that says nothing of the turns beside it whose cost is unknown.
func (c Charge) Plus(d Charge) Charge {
	sum := Charge{Count: c.Count + d.Count, Turns: sumKnown(c.Turns, d.Turns, 1), Estimated: c.Estimated || d.Estimated}
	if policy.Value(sum.Turns, 0) > 0 {
		c, d = c.unlessFree(), d.unlessFree()
	}
	sum.Seconds = sumKnown(c.Seconds, d.Seconds, 1e3)
	sum.Tokens = sumKnown(c.Tokens, d.Tokens, 1)
	sum.USD = sumKnown(c.USD, d.USD, 1e6)
	return sum
}

func (c Charge) unlessFree() Charge {
	if c.Turns != nil && *c.Turns == 0 {
		return Charge{}
	}
	return c
}

// sumKnown rounds the sum to one part in scale, so that the order of many sums changes nothing.
func sumKnown[N int | float64](a, b *N, scale float64) *N {
	if cmp.Or(a, b) == nil {
		return nil
	}
	return new(N(math.Round(scale*float64(policy.Value(a, 0)+policy.Value(b, 0))) / scale))
}

// Weight puts a charge's time and money on one scale, in seconds, by which items and advice are ranked.
// A turn counts for no less than a usual one takes, since a stream has no times.
func (c Charge) Weight() float64 {
	const usualTurn, perDollar = 10, 60
	time := max(policy.Value(c.Seconds, 0), float64(usualTurn*policy.Value(c.Turns, 0)))
	return time + perDollar*policy.Value(c.USD, 0)
}
