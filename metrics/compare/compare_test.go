package compare_test

import (
	"fmt"
	"testing"

	. "bro-audit/internal/audittest"
	"bro-audit/metrics/compare"
	"bro-audit/metrics/report"
)

// side returns blocks spread over sessions, of which the first failed ones re-read 1,000 tokens.
func side(blocks, sessions, failed int) (out []*report.Block) {
	for i := range blocks {
		b := &report.Block{SessionID: fmt.Sprint(i * sessions / blocks), Guard: "hook", JudgedRules: []string{"feedback-reads"}}
		if i < failed {
			b.FailedRules, b.OwnRereadTokens = b.JudgedRules, 1000
		}
		out = append(out, b)
	}
	return out
}

func TestCompare(t *testing.T) {
	for name, c := range map[string]struct {
		before, after []*report.Block
		want          compare.Trend
	}{
		"a clear gain":             {side(20, 20, 16), side(20, 20, 2), compare.Better},
		"a clear loss":             {side(20, 20, 2), side(20, 20, 16), compare.Worse},
		"the same":                 {side(20, 20, 5), side(20, 20, 5), compare.TooFew},
		"three blocks":             {side(3, 3, 2), side(3, 3, 0), compare.TooFew},
		"many blocks, one session": {side(200, 1, 200), side(200, 1, 0), compare.TooFew},
		"an empty side":            {side(20, 20, 20), nil, compare.TooFew},
	} {
		Equal(t, name, compare.Blocks("a", c.before, "b", c.after).Verdict, c.want)
	}

	guard := compare.Blocks("a", side(10, 10, 5), "b", side(10, 10, 3)).Guards[0]
	Equal(t, "blocks needed to tell 50% from 30%", *guard.Needed, 93)
	Equal(t, "change in tokens per block", guard.Tokens.Value, -200)
}

func TestCompareListsVersionsByNumber(t *testing.T) {
	before, after := side(1, 1, 0), side(2, 2, 0)
	before[0].Version, after[0].Version, after[1].Version = "2.1.4", "2.1.138", "2.1.63"
	Equal(t, "note", compare.Blocks("a", before, "b", after).Notes[0], "the CLI version changed too, from 2.1.4 to 2.1.63, 2.1.138")
}
