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
	"bro-audit/metrics/compare"
	"bro-audit/metrics/report"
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
			Equal(t, fmt.Sprint(scope), len(JudgeDir(t, dir, nil, metrics.Options{Filter: metrics.Filter{Scope: scope}}).Blocks), want)
		}
	}
	undated := regexp.MustCompile(`"timestamp":"[^"]*",`).ReplaceAll(s.Bytes(), nil)
	r := JudgeDir(t, WriteFile(t, filepath.Join(t.TempDir(), "s.jsonl"), undated), nil, metrics.Options{Filter: metrics.Filter{Scope: queries.Scope{Since: at.Add(time.Hour)}}})
	Equal(t, "blocks with no time", len(r.Blocks), 1)
}

func TestOneRuleThatGotWorseOutweighsTheOthers(t *testing.T) {
	side := func(window report.WindowState, failed ...string) (blocks []*report.Block) {
		for i := range 30 {
			blocks = append(blocks, &report.Block{SessionID: fmt.Sprint(i), Guard: "hook", Window: window, JudgedRules: []string{"a", "b"}, FailedRules: failed})
		}
		return blocks
	}
	verdict := func(before, after []*report.Block) compare.Trend {
		return compare.Blocks("", before, "", after).Verdict
	}
	Equal(t, "the first", verdict(side(report.WindowComplete, "b"), side(report.WindowComplete, "a")), compare.Worse)
	Equal(t, "the second", verdict(side(report.WindowComplete, "a"), side(report.WindowComplete, "b")), compare.Worse)
	Equal(t, "neither", verdict(side(report.WindowComplete, "a"), side(report.WindowComplete)), compare.Better)
	Equal(t, "runs that were cut off", verdict(side(report.WindowComplete, "a"), side(report.WindowOpen)), compare.TooFew)
}
