package advice

import (
	"fmt"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/permission"
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/bill"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// This file gives the allow rules for what a person keeps approving.

const (
	oftenRecorded = 3    // approvals that earn a rule
	oftenGuessed  = 10   // or so many, where a slow edit is the only sign of one
	maxApproved   = 1000 // different calls of one cause are checked, the commonest first
)

const hookAsks obstacle = "a hook asks about it, whatever the rules allow"

// approvalObstacles has the obstacle for each reason that the record of an approval can give.
var approvalObstacles = map[string]obstacle{"rule": askRule, "safetyCheck": protectedPath, "hook": hookAsks}

// approvals sums up some prompts that a person approved.
type approvals struct {
	report.Charge
	recorded int
}

func (a approvals) plus(b approvals) approvals {
	return approvals{a.Plus(b.Charge), a.recorded + b.recorded}
}

func (a approvals) areMany() bool { return a.recorded >= oftenRecorded || a.Count >= oftenGuessed }

// addApproved adds an item for each cause that a person keeps approving, or adds to the one that it has.
// The approvals are in order, the commonest first.
func addApproved(items []report.Advice, k checker, all []bill.Approval, blocks []Block) []report.Advice {
	declined := map[string]bool{}
	for _, b := range blocks {
		declined[b.Cause] = declined[b.Cause] || b.Guard == policy.User
	}
	var causes []string
	byCause := map[string][]bill.Approval{}
	for _, a := range all {
		if byCause[a.Cause] == nil {
			causes = append(causes, a.Cause)
		}
		if len(byCause[a.Cause]) < maxApproved {
			byCause[a.Cause] = append(byCause[a.Cause], a)
		}
	}
	for _, name := range causes {
		item, ok := approvedRule(k, byCause[name])
		if !ok || declined[name] && len(item.Allow) == 0 {
			continue
		}
		i := slices.IndexFunc(items, func(other report.Advice) bool { return other.Kind == report.AllowRule && other.Cause == name })
		if i < 0 {
			items = append(items, item)
		} else {
			items[i] = joinRules(items[i], item)
		}
	}
	return items
}

// approvedRule returns the rules that would each have spared a person many prompts of one cause, or says why there are none.
func approvedRule(k checker, list []bill.Approval) (item report.Advice, ok bool) {
	var all approvals
	counts, byPrompt := map[prompt]int{}, map[prompt]approvals{}
	for _, a := range list {
		p := promptOf(&a.Call, a.Project)
		p.recorded = approvalObstacles[a.Reason]
		counts[p] += a.Count
		byPrompt[p] = byPrompt[p].plus(approvals{a.Charge, a.Recorded})
		all = all.plus(approvals{a.Charge, a.Recorded})
	}
	if !all.areMany() {
		return item, false
	}

	g := k.grant(counts)
	spared := g.keepCommon(byPrompt)
	var obstructed approvals
	for p := range g.obstacles {
		obstructed = obstructed.plus(byPrompt[p])
	}
	reason := "a person approved " + words.Count(all.Count, "call")
	if all.recorded < all.Count {
		reason = fmt.Sprintf("a person seems to have approved %s, going by how long they took", words.Count(all.Count, "call"))
	}
	if spared.Count > 0 && spared.Count < all.Count {
		reason += fmt.Sprintf("; the rules cover %s", words.Number(spared.Count))
	}
	item = g.advice(reason, counts)
	if edits := k.acceptedEdits(byPrompt); edits.areMany() && edits.Count > 2*spared.Count {
		item.Evidence += fmt.Sprintf("; the mode acceptEdits would have spared %s of the prompts", words.Number(edits.Count))
		if edits.Seconds != nil {
			item.Evidence += ", which took " + words.Seconds(edits.Seconds)
		}
	}
	item.Cause = list[0].Cause
	item.Label = list[0].Label
	item.Guard = policy.Approval
	item.Cost = saved(spared.Charge)
	return item, spared.Count > 0 || obstructed.areMany()
}

// acceptedEdits sums up the approvals of file tools that the mode acceptEdits would not have asked for.
func (k checker) acceptedEdits(byPrompt map[prompt]approvals) (sum approvals) {
	for p, approved := range byPrompt {
		if !call.KindOf(p.call.Tool).Writes() || p.recorded != "" {
			continue
		}
		parsed := permission.Of(&p.call)
		parsed.Project = p.root()
		if k.settings.Decide(parsed, permission.AcceptEdits).Outcome == permission.Allow {
			sum = sum.plus(approved)
		}
	}
	return sum
}

// keepCommon drops the rules that few approvals needed, and returns the approvals that the others cover.
func (g *grant) keepCommon(byPrompt map[prompt]approvals) (covered approvals) {
	uses := map[permission.Rule]approvals{}
	for p, rules := range g.needed {
		counted := map[permission.Rule]bool{}
		for _, r := range rules {
			if !counted[r.Rule] {
				counted[r.Rule] = true
				uses[r.Rule] = uses[r.Rule].plus(byPrompt[p])
			}
		}
	}
	kept := map[permission.Rule]bool{}
	for p, rules := range g.needed {
		if slices.ContainsFunc(rules, func(r rule) bool { return !uses[r.Rule].areMany() }) {
			continue
		}
		covered = covered.plus(byPrompt[p])
		for _, r := range rules {
			kept[r.Rule] = true
		}
	}
	g.rules = slices.DeleteFunc(g.rules, func(r rule) bool { return !kept[r.Rule] })
	return covered
}

// joinRules adds the item for a cause's approved calls to that for its refused ones.
func joinRules(refused, approved report.Advice) report.Advice {
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	item := refused
	item.Evidence += "; " + approved.Evidence
	if len(approved.Allow) == 0 {
		return item
	}
	item.Allow = union(refused.Allow, approved.Allow)
	item.Ask = union(refused.Ask, approved.Ask)
	item.Change = strings.Join(item.Allow, ", ")
	item.Public = ""
	if refused.Public == refused.Change && approved.Public == approved.Change {
		item.Public = item.Change
	}
	item.Where = approved.Where
	item.Note = approved.Note
	if approved.Seconds != nil {
		item.Seconds = new(policy.Value(refused.Seconds, 0) + *approved.Seconds)
	}
	return item
}
