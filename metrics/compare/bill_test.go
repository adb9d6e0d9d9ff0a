package compare_test

import (
	"testing"
	"time"

	"bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
	"bro-audit/metrics/compare"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

// run returns the report on one whole session of 100 turns.
func run(bill ...report.BillItem) *report.Report {
	return &report.Report{
		Inputs: report.Inputs{Sessions: 1, Turns: 100, Calls: 90}, Episodes: []*report.Episode{}, Bill: append([]report.BillItem{}, bill...),
	}
}

func waited(name string, count int, seconds float64) report.BillItem {
	return report.BillItem{Kind: report.BillHookTime, Name: name, Charge: report.Charge{Count: count, Seconds: &seconds}}
}

func prompted(count int) report.BillItem {
	return report.BillItem{Kind: report.BillPrompts, Name: "Edit", Charge: report.Charge{Count: count}}
}

func TestBillVerdicts(t *testing.T) {
	slow := run(waited("a.sh", 10, 40))
	for name, c := range map[string]struct {
		before, after *report.Report
		want          compare.Trend
	}{
		"a hook goes asynchronous":   {slow, run(), compare.Better},
		"a faster one takes over":    {slow, run(waited("b.sh", 10, 20)), compare.Better},
		"a hook is renamed":          {slow, run(waited("b.sh", 10, 40)), compare.TooFew},
		"a hook is a little faster":  {slow, run(waited("a.sh", 10, 29)), compare.TooFew},
		"a slow hook is added":       {run(), slow, compare.Worse},
		"a quick hook is added":      {run(), run(waited("a.sh", 90, 3)), compare.TooFew},
		"one slow firing":            {run(), run(waited("a.sh", 1, 60)), compare.TooFew},
		"many prompts end":           {run(prompted(20)), run(prompted(1)), compare.Better},
		"a few prompts end":          {run(prompted(3)), run(), compare.TooFew},
		"a saved report has no bill": {&report.Report{Inputs: slow.Inputs, Episodes: slow.Episodes}, slow, compare.TooFew},
	} {
		Equal(t, name, compare.Reports("a", c.before, "b", c.after).Verdict, c.want)
	}

	change := compare.Reports("a", slow, "b", run()).Bill[0]
	Equal(t, "seconds per 100 turns", [2]float64{*change.Before.SecondsPer100, *change.After.SecondsPer100}, [2]float64{40, 0})
	Equal(t, "dollars apply", change.After.USDPer100 != nil, false)
}

func TestTheBillAndTheGate(t *testing.T) {
	gate := func(before, after *report.Report) report.Verdict {
		return compare.Reports("a", before, "b", after).Gate(before, after)
	}
	refused := func(r *report.Report) *report.Report {
		r.Blocks = side(1, 1, 0)
		r.Blocks[0].Episode = new("e")
		return r
	}
	slow := waited("a.sh", 10, 40)
	Equal(t, "a worse bill, and no block", gate(run(), run(slow)), report.Pass)
	Equal(t, "a worse bill, and blocks", gate(refused(run()), refused(run(slow))), report.Fail)
	Equal(t, "a better bill, and a first block", gate(run(slow), refused(run())), report.Inconclusive)
}

func TestABillIsSplitInTheMiddleOfADay(t *testing.T) {
	s := fixtures.NewSession("s")
	for range 4 {
		s.Prompt("Go.").Say("Done.").StopHookRan("./sync.sh", 5*time.Second)
	}
	at := s.Clock.Add(time.Second)
	for range 4 {
		s.Prompt("Go.").Say("Done.")
	}
	half := queries.Extent{Turns: 4, Sessions: 1}
	c := compare.At(JudgeDir(t, Save(t, s), nil, metrics.Options{Split: at}), at, [2]queries.Extent{half, half})
	Equal(t, "verdict", c.Verdict, compare.Better)
	Equal(t, "seconds per 100 turns before", *c.Bill[0].Before.SecondsPer100, 500)
}
