package bill

import (
	"cmp"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// Injected charges each hook with the context that it added: one cache write, and a cache read in each later turn.
func Injected(p *policy.Policy, rows []facts.Injections, names cause.HookNames) (lines []Line) {
	for _, row := range rows {
		name, label := names.Of(row.Command)
		if row.Command == "" {
			name = cmp.Or(call.PublicName(row.Event), name)
		}
		charge := report.Charge{Count: row.Count, Tokens: new(tokensIn(row.Size)), Estimated: true}
		usage := facts.Usage{CacheWrite5m: tokensIn(row.Written5m), CacheWrite1h: tokensIn(row.Written1h), CacheRead: tokensIn(row.Read)}
		if price := p.PriceOf(row.Model); price != nil && row.Model != "" {
			charge.USD = new(price.USD(usage, row.Billing))
		}
		lines = append(lines, Line{Kind: report.BillInjected, Name: name, Label: label, When: row.When, Event: row.Event, Charge: charge})
	}
	return lines
}

func tokensIn(size int) int { return timeline.Estimate(size).N }
