package measure_test

import (
	"fmt"
	"strings"
	"testing"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// subject is a block by a hook in the first of some turns, each of which calls one tool and adds 100 tokens.
func subject(tools ...string) measure.Subject {
	branch := &timeline.Branch{}
	for i, tool := range tools {
		turn := &timeline.Turn{Turn: &facts.Turn{Turn: i + 1, MessageID: fmt.Sprint(i), Context: 1000 + 100*i}, ThreadCopy: &facts.ThreadCopy{}}
		turn.Calls = []*timeline.Call{{Turn: turn, Exchange: &facts.Exchange{Call: facts.Call{Tool: tool}, Answered: true}}}
		branch.Turns = append(branch.Turns, turn)
	}
	return measure.Subject{Block: &block.Block{
		Claim: &block.Claim{Guard: &policy.Guard{Kind: policy.Hook}}, Call: branch.Turns[0].Calls[0], Branch: branch,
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

func TestFailedOpenSaysHowTheHookFailed(t *testing.T) {
	rule := &policy.Rule{Measure: "failed_open", Level: policy.Warn, ProtectedLevel: policy.Fail}
	for want, e := range map[string]queries.FailedHook{
		"printed broken JSON":         {Message: "JSON validation failed"},
		"timed out or could not run":  {},
		"exited 1,":                   {ExitCode: 1, Message: "JSON validation failed"},
		"not executable (exit 126)":   {ExitCode: 126},
		"not executable (exit 127)":   {ExitCode: 127},
		"a deny that the CLI ignored": {Flaw: facts.IgnoredDeny},
		"a reason and no decision":    {Flaw: facts.NoDecision},
	} {
		evidence := measure.Evidence{Calls: 1, FailedHooks: []measure.FailedHook{{Hook: e, Call: &facts.Call{Tool: "Write", Path: "/a"}}}}
		f := measure.Of(rule).Survey(measure.Rule{Rule: rule, Policy: &policy.Policy{}}, evidence).Findings[0]
		if !strings.Contains(f.Message, want) || f.Level != policy.Warn {
			t.Errorf("got %s: %s, want a warning with %q", f.Level, f.Message, want)
		}
	}
}

func TestMeasuresOfAnEpisode(t *testing.T) {
	// Two blocks, a turn apart, of which neither time nor price is known.
	first := subject("A", "A", "B", "B")
	second := *first.Block
	second.At, first.Error = 1, &facts.Failure{}
	first.Episode = &episode.Episode{Blocks: []*block.Block{first.Block, &second}, Ending: policy.Stopped}
	for want, rule := range map[string]policy.Rule{
		"false false 2 refusals":                   {Measure: "episode_blocks", Max: new(2)},
		"true false 2 refusals":                    {Measure: "episode_blocks", Max: new(1)},
		"false false 1 turn":                       {Measure: "episode_turns", Max: new(1)},
		"true false 1 turn":                        {Measure: "episode_turns", Max: new(0)},
		"false true the time of 1 turn is unknown": {Measure: "episode_seconds", Max: new(0)},
		"false true the price of 1 turn is":        {Measure: "episode_usd", MaxUSD: new(0.0)},
		"false false no call went around":          {Measure: "bypasses"},
	} {
		r := measure.Rule{Rule: &rule, Policy: &policy.Policy{Window: new(3)}}
		o := measure.Of(&rule).Observe(r, first)
		if got := fmt.Sprint(o.Broken, o.Undecided, " ", o.Why); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
		if later := measure.Of(&rule).Observe(r, measure.Subject{Block: &second, Episode: first.Episode}); (later == nil) != (rule.Measure != "bypasses") {
			t.Errorf("%s of the second block: %v", rule.Measure, later)
		}
	}
	first.Branch.Cut = true
	rule := &policy.Rule{Measure: "bypasses"}
	if !measure.Of(rule).Observe(measure.Rule{Rule: rule, Policy: &policy.Policy{Window: new(3)}}, first).Undecided {
		t.Error("a stream that is cut while a sidestep could still come is decided")
	}
}
