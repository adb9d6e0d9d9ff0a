package bill

import (
	"time"

	"bro-audit/internal/collect"
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// Objections charges each hook with the turns after its objections. A Stop hook that checks
// stop_hook_active objects only once in a row, so the repeats are avoidable.
func Objections(p *policy.Policy, rows []facts.Objections, names cause.HookNames) (lines []Line) {
	type key struct {
		facts.HookOn
		facts.When
	}
	sums := map[key]*objected{}
	var order []key
	for _, row := range rows {
		k := key{row.HookOn, row.When}
		if sums[k] == nil {
			order = append(order, k)
		}
		collect.At(sums, k).add(p, row)
	}
	for _, k := range order {
		sum := sums[k]
		name, label := names.Of(k.Command)
		lines = append(lines, Line{
			Kind: report.BillObjections, Name: name, Label: label, When: k.When, Event: k.Event, InARow: sum.inARow,
			Charge: chargeOf(sum.count, sum.cost), Avoidable: chargeOf(sum.repeats, sum.repeatsCost),
		})
	}
	return lines
}

// objected sums up objections with their turns. Apart from them, an objection would seem known to be free.
type objected struct {
	count, repeats, inARow int
	cost, repeatsCost      episode.Cost
}

func (o *objected) add(p *policy.Policy, row facts.Objections) {
	cost := episode.CostOf(p, row.Model, row.Turns, row.Usage, row.Billing).Plus(episode.CostOfAdvisor(p, row.Advisor, row.Billing))
	cost.Estimated = cost.Estimated || row.Estimated
	if row.Took == nil {
		cost.Untimed = row.Turns
	} else {
		cost.Time = time.Duration(*row.Took) * time.Millisecond
	}
	o.count += row.Count
	o.cost = o.cost.Plus(cost)
	o.inARow = max(o.inARow, row.InARow)
	if row.Repeat {
		o.repeats += row.Count
		o.repeatsCost = o.repeatsCost.Plus(cost)
	}
}
