package advice

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bro-audit/internal/permission"
	"bro-audit/internal/words"
	"bro-audit/metrics/report"
)

const (
	localSettings = ".claude/settings.local.json"
	whereToAllow  = "Add the rules under \"permissions\" in " + localSettings + ", or give them to claude with --settings. " +
		"In a folder that was never trusted, such as a fresh checkout in CI, claude -p ignores the allow rules of .claude/settings.json."
)

// allowRule returns the rules under which the unapproved calls among the blocks of one cause would run.
func allowRule(k checker, blocks []Block) (item report.Advice, ok bool) {
	prompts := map[prompt]int{}
	calls := 0
	for _, b := range blocks {
		if b.Request.asked != nil {
			prompts[*b.Request.asked]++
			calls++
		}
	}
	if calls == 0 {
		return item, false
	}

	g := k.grant(prompts)
	item = g.advice("nobody was there to approve "+words.Count(calls, "call"), prompts)
	item.Mends = map[string]bool{}
	for _, b := range blocks {
		if b.Request.asked != nil && g.obstacles[*b.Request.asked] == "" {
			item.Mends[b.ID] = true
		}
	}
	return item, true
}

// advice words a grant. reason says why its calls should run.
func (g grant) advice(reason string, prompts map[prompt]int) report.Advice {
	item := report.Advice{Kind: report.AllowRule}
	isPublic := true
	for _, r := range g.rules {
		item.Allow = append(item.Allow, r.String())
		for _, ask := range r.ask {
			item.Ask = append(item.Ask, ask.String())
		}
		isPublic = isPublic && r.public
	}
	item.Change = strings.Join(item.Allow, ", ")
	if isPublic {
		item.Public = item.Change
	}
	if len(g.rules) > 0 {
		item.Where = localSettings
		item.Note = whereToAllow
	}
	item.Evidence = strings.Join(slices.Concat([]string{reason}, g.withheld(prompts), g.today()), "; ")
	return item
}

// withheld says why calls get no rule, with the commonest obstacle first.
func (g grant) withheld(prompts map[prompt]int) (clauses []string) {
	calls := map[obstacle]int{}
	for p, why := range g.obstacles {
		calls[why] += prompts[p]
	}
	commonestFirst := func(a, b obstacle) int { return cmp.Or(calls[b]-calls[a], cmp.Compare(a, b)) }
	for _, why := range slices.SortedFunc(maps.Keys(calls), commonestFirst) {
		if len(calls) == 1 && len(g.rules) == 0 {
			return []string{fmt.Sprintf("no rule is given, since %s", why)}
		}
		clauses = append(clauses, fmt.Sprintf("no rule is given for %s, since %s", words.Number(calls[why]), why))
	}
	return clauses
}

// today says that the settings on this machine allow such a call, if they do.
func (g grant) today() []string {
	switch {
	case g.allowedBy == nil:
		return nil
	case g.allowedBy.Scope == permission.Project:
		return []string{"the project's settings allow such a call today, but claude -p ignores that rule in a folder that was never trusted"}
	}
	return []string{fmt.Sprintf("the %s settings on this machine allow such a call today", g.allowedBy.Scope)}
}
