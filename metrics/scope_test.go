package metrics_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
	"bro-audit/queries"
)

func TestAPeriodHasItsStartAndNotItsEnd(t *testing.T) {
	s := play(Forbidden())
	dir, at := Save(t, s), *Only(t, Judge(t, s)).Time
	for want, scopes := range map[int][]queries.Scope{
		1: {{Since: at}, {Until: at.Add(time.Millisecond)}},
		0: {{Since: at.Add(time.Millisecond)}, {Until: at}},
	} {
		for _, scope := range scopes {
			Equal(t, fmt.Sprint(scope), len(JudgeDir(t, dir, nil, metrics.Options{Scope: scope}).Blocks), want)
		}
	}
	undated := regexp.MustCompile(`"timestamp":"[^"]*",`).ReplaceAll(s.Bytes(), nil)
	r := JudgeDir(t, WriteFile(t, filepath.Join(t.TempDir(), "s.jsonl"), undated), nil, metrics.Options{Scope: queries.Scope{Since: at.Add(time.Hour)}})
	Equal(t, "blocks with no time", len(r.Blocks), 1)
}

func TestOneRuleThatGotWorseOutweighsTheOthers(t *testing.T) {
	side := func(window metrics.WindowState, failed ...string) (blocks []*metrics.Block) {
		for i := range 30 {
			blocks = append(blocks, &metrics.Block{SessionID: fmt.Sprint(i), Guard: "hook", Window: window, JudgedRules: []string{"a", "b"}, FailedRules: failed})
		}
		return blocks
	}
	verdict := func(before, after []*metrics.Block) metrics.Trend {
		return metrics.Compare("", before, "", after).Verdict
	}
	Equal(t, "the first", verdict(side(metrics.Complete, "b"), side(metrics.Complete, "a")), metrics.Worse)
	Equal(t, "the second", verdict(side(metrics.Complete, "a"), side(metrics.Complete, "b")), metrics.Worse)
	Equal(t, "neither", verdict(side(metrics.Complete, "a"), side(metrics.Complete)), metrics.Better)
	Equal(t, "runs that were cut off", verdict(side(metrics.Complete, "a"), side(metrics.Open)), metrics.TooFew)
}
