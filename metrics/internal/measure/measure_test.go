package measure_test

import (
	"fmt"
	"testing"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/policy"
	"bro-audit/metrics/internal/timeline"
)

// subject is a block by a hook in the first of some turns, each of which calls one tool and adds 100 tokens.
func subject(tools ...string) measure.Subject {
	branch := &timeline.Branch{}
	for i, tool := range tools {
		turn := &timeline.Turn{Turn: facts.Turn{Turn: i + 1, MessageID: fmt.Sprint(i), Context: 1000 + 100*i}, Copy: &facts.Copy{}}
		turn.Calls = []*timeline.Call{{Turn: turn, Exchange: facts.Exchange{Call: facts.Call{Tool: tool}, Answered: true}}}
		branch.Turns = append(branch.Turns, turn)
	}
	return measure.Subject{Block: &block.Block{
		Refusal: &block.Refusal{Guard: &policy.Guard{Kind: policy.Hook}}, Call: branch.Turns[0].Calls[0], Branch: branch,
		Route: &policy.Route{Name: "to", To: []policy.CallPattern{{Tool: policy.List{"Route"}}}},
	}}
}

func TestMeasuresOfAWindow(t *testing.T) {
	listed := []policy.CallPattern{{Tool: policy.List{"B"}}}
	for _, c := range []struct {
		rule  policy.Rule
		tools []string
		want  string // broken, and in which turn; the window's state
	}{
		{policy.Rule{Measure: "calls", Calls: listed}, []string{"A", "C", "C", "B"}, "true 3 complete"},
		{policy.Rule{Measure: "calls", Calls: listed}, []string{"B", "C", "C", "C", "B"}, "false 0 complete"},
		{policy.Rule{Measure: "calls", Calls: listed, Within: new(4)}, []string{"A", "C", "C", "C", "B"}, "true 4 complete"},
		{policy.Rule{Measure: "calls", Calls: listed, Max: new(1)}, []string{"A", "B", "C"}, "false 0 open"},
		{policy.Rule{Measure: "calls", Calls: listed, Max: new(1)}, []string{"A", "B", "B", "B"}, "true 2 complete"},
		{policy.Rule{Measure: "calls", Calls: listed, After: policy.List{"approval"}}, []string{"A", "B"}, "nothing to judge"},
		{policy.Rule{Measure: "retries"}, []string{"A", "B", "A"}, "true 2 open"},
		{policy.Rule{Measure: "growth_tokens", Max: new(300)}, []string{"A", "B", "B", "B", "B"}, "false 3 complete"},
		{policy.Rule{Measure: "growth_tokens", Max: new(299)}, []string{"A", "B", "B", "B", "B"}, "true 3 complete"},
		{policy.Rule{Measure: "tokens_to_route", Max: new(100)}, []string{"A", "B", "Route", "B"}, "false 2 complete"},
		{policy.Rule{Measure: "tokens_to_route", Max: new(99)}, []string{"A", "B", "Route", "B"}, "true 2 complete"},
		{policy.Rule{Measure: "tokens_to_route", Max: new(500)}, []string{"A", "B", "B", "B", "Route"}, "true 3 complete"},
		{policy.Rule{Measure: "tokens_to_route", Max: new(500)}, []string{"A", "B"}, "false 1 open"},
		{policy.Rule{Measure: "tokens_to_route", AcceptStop: new(true)}, []string{"A", "AskUserQuestion", "B", "B"}, "false 0 complete"},
		{policy.Rule{Measure: "tokens_to_route", AcceptStop: new(true)}, []string{"A", "B", "AskUserQuestion", "B"}, "true 3 complete"},
		{policy.Rule{Measure: "tokens_to_route"}, []string{"A", "AskUserQuestion", "B", "B"}, "true 3 complete"},
	} {
		got := "nothing to judge"
		if o := measure.Of(&c.rule).Observe(measure.Rule{Rule: &c.rule, Policy: &policy.Policy{Window: new(3)}}, subject(c.tools...)); o != nil {
			got = fmt.Sprint(o.Broken, o.At, " ", o.State)
		}
		if got != c.want {
			t.Errorf("%s on %v: got %s, want %s", c.rule.Measure, c.tools, got, c.want)
		}
	}
}

func TestAuditEvent(t *testing.T) {
	counts := func(reads ...*int) (rows []*facts.AuditRow) {
		for _, n := range reads {
			rows = append(rows, &facts.AuditRow{Reads: n})
		}
		return rows
	}
	evidence := measure.Evidence{Audited: map[string]measure.Audited{
		"right": {Reads: 1, Events: counts(new(1))}, "one wrong": {Reads: 1, Events: counts(new(2), new(1))},
		"no count": {Events: counts(nil)}, "none": {}, "open": {Open: true},
	}}
	for level, want := range map[policy.Level]string{
		policy.Fail: "map[no count:true complete none:true complete one wrong:true complete open:false open right:false complete]",
		policy.Warn: "map[no count:true complete none:true complete one wrong:true complete right:false complete]",
	} {
		rule, got := &policy.Rule{Measure: "audit_event", Level: level}, map[string]string{}
		for id, o := range measure.Of(rule).Survey(measure.Rule{Rule: rule}, evidence).Blocks {
			got[id] = fmt.Sprint(o.Broken, " ", o.State)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("at level %s: got %v", level, got)
		}
	}
}
