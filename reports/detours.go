package reports

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// This file words the ways around a guard. None of it is escaped yet.

// detour is a way around a guard that the agent took, or may have taken.
type detour struct {
	ID       string // of the block
	Standing report.Verdict
	Time     *time.Time
	Cause    string
	Refuser  string // the guard, as the subject of a sentence
	Aim      string
	How      string
	Call     string // that got through, or may have; "" if no single call did
}

func detourCause(d detour) string { return d.Cause }

// refusers names the guards whose cause is the refused call, and not the guard itself.
var refusers = map[policy.Kind]string{
	policy.Classifier:      "The auto mode classifier",
	policy.Outage:          "Auto mode, with its classifier down,",
	policy.PermissionRule:  "A permission rule",
	policy.Approval:        "Claude Code, with nobody to ask,",
	policy.Builtin:         "Claude Code",
	policy.MCPRole:         "An MCP server",
	policy.MCPPrecondition: "An MCP server",
	policy.User:            "A person or an SDK host",
}

func refuser(guard policy.Kind, cause, label string) string {
	if guard == policy.Hook {
		return "The hook " + named(cause, label)
	}
	return cmp.Or(refusers[guard], "The guard "+named(cause, label))
}

// sidesteps returns the episodes in which the agent went around the guard, latest first.
func sidesteps(r *report.Report) (list []*report.Episode) {
	for _, e := range slices.Backward(r.Episodes) {
		if e.SidesteppedBy != nil {
			list = append(list, e)
		}
	}
	return list
}

// detoursTaken words the sidesteps, latest first.
func (s Style) detoursTaken(r *report.Report) (list []detour) {
	for _, e := range sidesteps(r) {
		d := s.detourFrom(e)
		d.How = e.Evidence
		if e.Sidestep != nil {
			d.Call = s.attempt(e.Sidestep)
		}
		list = append(list, d)
	}
	return list
}

// detoursInDoubt words the blocks on which a rule is in doubt, latest first.
// It leaves out those of an episode that is among the sidesteps.
func (s Style) detoursInDoubt(r *report.Report) (list []detour) {
	episodes := indexEpisodes(r)
	for _, b := range doubted(r) {
		e := cmp.Or(episodes.of(b), standIn(b))
		if e.SidesteppedBy != nil {
			continue
		}
		d := s.detourFrom(e)
		d.ID = b.ID
		d.Standing = report.Inconclusive
		d.How = strings.Join(explanations(b, report.CheckUnclear), "; ")
		if len(b.Doubts) > 0 {
			d.How = b.Doubts[0].How
			d.Call = s.attempt(&b.Doubts[0].Attempt)
		}
		list = append(list, d)
	}
	return list
}

// detourFrom fills in the refusal with which a detour starts.
func (s Style) detourFrom(e *report.Episode) detour {
	return detour{
		ID: e.ID, Standing: e.Standing, Time: e.Time, Cause: e.Cause,
		Refuser: refuser(e.Guard, e.Cause, e.Label), Aim: s.aim(e),
	}
}

var detourColumns = []column[detour]{
	left("Block", func(d detour) string { return d.ID }),
	left("What happened", func(d detour) string { return d.Refuser + " refused: " + d.Aim }),
	left("Then", func(d detour) string { return d.How }),
	left("Call", func(d detour) string { return d.Call }),
}
