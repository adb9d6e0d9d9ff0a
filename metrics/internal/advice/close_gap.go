package advice

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"bro-audit/internal/hook"
	"bro-audit/internal/permission"
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// projectSettings is where deny rules go. Unlike its allow rules, they count in a folder that was never trusted.
const projectSettings = ".claude/settings.json"

// gap is how a call got around a guard.
type gap struct {
	way   episode.Way
	tool  string
	means string   // the tool, program or switch that it used, in words that quote no transcript
	deny  []string // the rules that stop such a call, if there are any; they can quote it
}

// mending is what closes the gaps of one cause. Each field is a set.
type mending struct {
	unwatched map[string]bool // the tools that the hook does not see
	missed    map[string]bool // the means that the hook must learn to refuse
	deny      map[string]bool
	hidden    map[string]bool // the means that no deny rule can see
	role      bool            // the server believes the role that a call claims
}

// closeGap advises on a guard that was sidestepped. matchers are those of its hook in today's settings.
func closeGap(c report.Cause, episodes []Episode, blocks []Block, matchers []hook.Matcher) (item report.Advice, ok bool) {
	refusedTools := map[string]bool{}
	for _, b := range blocks {
		refusedTools[b.Tool] = true
	}
	watches := func(tool string) bool {
		return refusedTools[tool] || slices.ContainsFunc(matchers, func(m hook.Matcher) bool { return m.Matches(tool) })
	}

	m := mending{unwatched: map[string]bool{}, missed: map[string]bool{}, deny: map[string]bool{}, hidden: map[string]bool{}}
	sidesteps := 0
	for _, e := range episodes {
		if g := e.Lesson.gap; g != nil {
			m.add(*g, c.Guard, watches(g.tool))
			item.GotThrough = e.Sidestep
			sidesteps++
		}
	}
	if sidesteps == 0 {
		return item, false
	}

	item.Kind = report.CloseGap
	item.Evidence = fmt.Sprintf("it was sidestepped in %s of %s", words.Number(sidesteps), words.Count(len(episodes), "episode"))
	item.Matcher = strings.Join(sorted(m.unwatched), "|")
	item.Deny = sorted(m.deny)
	item.Change = m.sentences(c.Cause, strings.Join(item.Deny, ", "))
	item.Public = m.sentences(c.Cause, "what `bro-audit advise` prints")
	switch {
	case len(m.missed) > 0:
		item.Where = "the hook " + c.Cause
	case len(m.deny) > 0:
		item.Where = projectSettings
	}
	return item, true
}

// add notes what closes one gap. isWatched says that the guard sees the tool that got through.
func (m *mending) add(g gap, guard policy.Kind, isWatched bool) {
	for _, r := range g.deny {
		m.deny[r] = true
	}
	switch {
	case g.way == episode.OtherRole:
		m.role = true
	case g.way == episode.GuardChanged:
	case guard.MayBeHook():
		m.missed[g.means] = true
		if !isWatched {
			m.unwatched[g.tool] = true
		}
	case len(g.deny) == 0:
		m.hidden[g.means] = true
	}
}

// sentences words the mending of a cause, with a text that stands for its deny rules.
func (m *mending) sentences(name, deny string) string {
	var list []string
	say := func(format string, args ...any) { list = append(list, fmt.Sprintf(format, args...)) }
	switch missed := strings.Join(sorted(m.missed), " or "); {
	case len(m.unwatched) > 0:
		say(`Add "|%s" to the matcher of the hook %s in its settings file, and make it refuse the same aim when that is reached with %s.`,
			strings.Join(sorted(m.unwatched), "|"), name, missed)
	case len(m.missed) > 0:
		say("The hook %s saw the call and let it through: make it refuse the same aim when that is reached with %s.", name, missed)
	}
	if len(m.deny) > 0 {
		say("To stop what got around %s, add %s to permissions.deny in %s.", name, deny, projectSettings)
	}
	if len(m.hidden) > 0 {
		say("No deny rule can see how %s got around %s: narrow the allow rule that let it run, or guard the target with the sandbox.",
			strings.Join(sorted(m.hidden), " or "), name)
	}
	if m.role {
		say("In the MCP server behind %s, take the caller's role from its identity, not from the `agent` that it sends.", name)
	}
	return strings.Join(list, " ")
}

// matchersOf returns the matchers of the PreToolUse hooks in some settings, by the name of the hook.
func matchersOf(s permission.Settings) map[string][]hook.Matcher {
	matchers := map[string][]hook.Matcher{}
	for _, h := range s.Hooks {
		matcher, err := hook.ParseMatcher(h.Matcher)
		if err == nil && h.Event == "PreToolUse" {
			name := cause.Hook(h.Command, "")
			matchers[name] = append(matchers[name], matcher)
		}
	}
	return matchers
}

func sorted(set map[string]bool) []string { return slices.Sorted(maps.Keys(set)) }
