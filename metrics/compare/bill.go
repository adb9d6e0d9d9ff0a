package compare

import (
	"cmp"
	"math"
	"slices"

	"bro-audit/internal/collect"
	"bro-audit/metrics/internal/stats"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

// BillChange compares one item of the bill on the two sides.
type BillChange struct {
	Kind    report.BillKind `json:"kind"`
	Name    string          `json:"name"`
	Label   string          `json:"label,omitempty"`
	Verdict Trend           `json:"verdict"`
	Before  BillRate        `json:"before"`
	After   BillRate        `json:"after"`

	shift float64 // of its weight per 100 turns, by which the changes are ordered
}

// BillRate is one side's charge per 100 turns. A figure that does not apply, or is unknown, is nil.
type BillRate struct {
	Count         int      `json:"count"`
	CountPer100   float64  `json:"count_per_100_turns"`
	TurnsPer100   *float64 `json:"turns_per_100_turns"`
	SecondsPer100 *float64 `json:"seconds_per_100_turns"`
	TokensPer100  *float64 `json:"tokens_per_100_turns"`
	USDPer100     *float64 `json:"usd_per_100_turns"`
	Estimated     bool     `json:"estimated"`
}

// yardstick is how the items of a kind are compared.
type yardstick struct {
	figure func(report.Charge) float64
	least  float64 // a smaller difference per 100 turns does not matter
	// steady says that the cost comes each time that the hook runs, and not by chance, so that few runs can tell.
	steady bool
}

// yardsticks has none for blocks, whose causes have verdicts of their own.
var yardsticks = map[report.BillKind]yardstick{
	report.BillHookTime:   {func(c report.Charge) float64 { return policy.Value(c.Seconds, 0) }, 10, true},
	report.BillInjected:   {func(c report.Charge) float64 { return float64(policy.Value(c.Tokens, 0)) }, 1000, true},
	report.BillObjections: {func(c report.Charge) float64 { return float64(policy.Value(c.Turns, 0)) }, 1, false},
	report.BillPrompts:    {func(c report.Charge) float64 { return float64(c.Count) }, 1, false},
}

// share is one side's charge for an item, and the size of that side.
type share struct {
	report.Charge
	size queries.Extent
}

// addBill compares the items of two bills, those that changed most first. Both sides must have turns.
func (c *Comparison) addBill(before, after history) {
	type sides struct {
		label   string
		charges [2]report.Charge
	}
	items := map[report.BillItem]*sides{}
	totals := map[report.BillKind]*sides{}
	for i, side := range []history{before, after} {
		for _, item := range side.bill {
			one := collect.At(items, report.BillItem{Kind: item.Kind, Name: item.Name})
			one.label = cmp.Or(item.Label, one.label)
			one.charges[i] = item.Charge
			total := collect.At(totals, item.Kind)
			total.charges[i] = total.charges[i].Plus(item.Charge)
		}
	}
	shares := func(s *sides) (was, is share) {
		return share{s.charges[0], before.extent}, share{s.charges[1], after.extent}
	}
	for key, item := range items {
		was, is := shares(item)
		change := BillChange{
			Kind: key.Kind, Name: key.Name, Label: item.label, Verdict: TooFew,
			Before: was.rate(is.Charge), After: is.rate(was.Charge),
			shift: math.Abs(is.per100(is.Weight()) - was.per100(was.Weight())),
		}
		if y, ok := yardsticks[key.Kind]; ok && !before.partial && !after.partial {
			allWas, allIs := shares(totals[key.Kind])
			change.Verdict = y.trend(was, is, y.rise(allWas, allIs))
		} else if i := slices.IndexFunc(c.Causes, func(r RateChange) bool { return r.Name == key.Name }); !ok && i >= 0 {
			change.Verdict = c.Causes[i].Verdict
		}
		c.Bill = append(c.Bill, change)
	}
	slices.SortFunc(c.Bill, func(a, b BillChange) int {
		return cmp.Or(cmp.Compare(b.shift, a.shift), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	for _, change := range c.Bill {
		c.Verdict = c.Verdict.with(change.Verdict)
	}
}

// trend judges one item. riseOfKind is the rise of all items of its kind together, which must bear it out: a
// cost that has only moved to another name, as a wait does to the next slowest hook, is neither better nor worse.
func (y yardstick) trend(was, is share, riseOfKind float64) Trend {
	rise := y.rise(was, is)
	switch {
	case math.Abs(rise) < y.least || riseOfKind/rise < 0.25:
		return TooFew
	case y.isCheaper(is, was):
		return Better
	case y.isCheaper(was, is):
		return Worse
	}
	return TooFew
}

// rise returns by how much the figure per 100 turns went up.
func (y yardstick) rise(was, is share) float64 {
	return is.per100(y.figure(is.Charge)) - was.per100(y.figure(was.Charge))
}

// isCheaper reports whether one side costs at most two thirds of the other, both by turn and by session, and not by chance.
func (y yardstick) isCheaper(cheap, dear share) bool {
	const most = 2.0 / 3
	isLessBy := func(ofCheap, ofDear int) bool {
		return y.figure(cheap.Charge)*float64(ofDear) <= most*y.figure(dear.Charge)*float64(ofCheap)
	}
	if !isLessBy(cheap.size.Turns, dear.size.Turns) || !isLessBy(cheap.size.Sessions, dear.size.Sessions) {
		return false
	}
	if y.steady { // The cheap side must be long enough to have met the hook.
		return dear.Count >= 2 && dear.Count*cheap.size.Turns >= dear.size.Turns
	}
	return stats.Rarer(dear.Count, cheap.Count, float64(cheap.size.Turns)/float64(cheap.size.Turns+dear.size.Turns))
}

func (s share) per100(n float64) float64 { return math.Round(1e6*n/float64(s.size.Turns)) / 1e4 }

// rate words a side's charge. A side that lacks the item has 0 for each figure that the other side has.
func (s share) rate(other report.Charge) BillRate {
	return BillRate{
		Count: s.Count, CountPer100: s.per100(float64(s.Count)), Estimated: s.Estimated,
		TurnsPer100: ratePer100(s, s.Turns, other.Turns), SecondsPer100: ratePer100(s, s.Seconds, other.Seconds),
		TokensPer100: ratePer100(s, s.Tokens, other.Tokens), USDPer100: ratePer100(s, s.USD, other.USD),
	}
}

func ratePer100[N int | float64](s share, own, other *N) *float64 {
	if own == nil && (s.Count > 0 || other == nil) {
		return nil
	}
	return new(s.per100(float64(policy.Value(own, 0))))
}
