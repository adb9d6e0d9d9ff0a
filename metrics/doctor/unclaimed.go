package doctor

import (
	"cmp"
	"context"
	"strings"

	"bro-audit/internal/collect"
	"bro-audit/internal/facts"
	"bro-audit/internal/lazy"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// Cluster is a group of errors that start alike and that no guard claims, though they sound like
// refusals. It may be a guard that the policy does not know.
type Cluster struct {
	Tool   string `json:"tool"`
	Starts string `json:"starts"`
	Count  int    `json:"count"`
}

// fixedStart matches up to six words, stopping at what is likely to vary.
var fixedStart = lazy.Regexp(`^[^\n\d'/\\ ]+( [^\n\d'/\\ ]+){0,5}`)

// A refusal says no in some way, and an ordinary failure has the marks of one.
var (
	refusalWords = lazy.Regexp(`(?i)refus|den(y|ied)|block|forbid|reject|not (allowed|permitted|authori[sz]ed)|disallow|` +
		`prohibit|(must|may|do) not|don't|never|polic(y|ies)|violat|approv|unauthori[sz]ed|precondition|` +
		`\bgate\b|guard|protected|restricted|read-only|outside|no access|instead|\bfirst\b|require[sd]|frozen|locked`)
	failureWords = lazy.Regexp(`(?i)^.*(timeout|timed out|status code \d|not found|no such|does not exist|exceeds|` +
		`invalid|missing required|validation error|` +
		`traceback|(Type|Reference|Syntax)Error|net::|ECONN)`)
)

// unclaimedErrors clusters the errors in scope that no guard claims.
func unclaimedErrors(ctx context.Context, store *queries.Store, p *policy.Policy) ([]Cluster, error) {
	var errs []*facts.Failure
	err := store.EachError(ctx, func(e *facts.Failure) { errs = append(errs, new(*e)) })
	return cluster(block.Claims(p, errs)), err
}

func cluster(failures []*block.Claim) []Cluster {
	clusters := map[Cluster]*Cluster{}
	for _, f := range failures {
		start := strings.ToValidUTF8(f.Refusal.Text[:min(len(f.Refusal.Text), 240)], "")
		if f.Guard != nil || !refusalWords().MatchString(start) || failureWords().MatchString(start) {
			continue
		}
		starts := fixedStart().FindString(strings.TrimSpace(start))
		if label, _, ok := strings.Cut(starts, ": "); ok && len(label) > len("Error") {
			starts = label + ":"
		}
		if key := (Cluster{Tool: f.Refusal.Tool, Starts: starts}); starts != "" {
			c := collect.At(clusters, key)
			key.Count = c.Count + 1
			*c = key
		}
	}
	return collect.Sorted(clusters, func(a, b Cluster) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Starts, b.Starts))
	})
}
