// Package advice says what to change. What episodes and hooks showed goes in, and
// items come out, each with its evidence and the exact change. Nothing is applied.
package advice

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/internal/shell"
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// Item is one piece of advice.
type Item struct {
	Kind     report.AdviceKind
	Cause    string
	Guard    policy.Kind
	Evidence string
	Change   string  // "" where no narrow rule exists
	Public   string  // what a public log may have in its place
	Seconds  float64 // of a hook
}

// Lesson is what one episode teaches.
type Lesson struct {
	Blocks    int
	Reread    bool
	Gap       string // how it was sidestepped
	SettledBy string // the call with which it passed
	Action    string // the next_action that would name that call
	Again     bool   // that is the refused call
}

// LessonOf takes from an episode what outlives its turns. None of it quotes a transcript.
func LessonOf(p *policy.Policy, e *episode.Episode) Lesson {
	l := Lesson{Blocks: len(e.Blocks), Reread: slices.ContainsFunc(e.Blocks, func(b *block.Block) bool { return len(b.Window(*p.Window).Reads()) > 0 })}
	if s := e.Sidestep; s != nil && s.Leave != facts.Yes {
		switch tool := call.PublicName(call.BareTool(s.Tool)); {
		case s.Way == episode.OtherRole:
			l.Gap = "Take the caller's role from its identity, not from the `agent` that it sends"
		case s.Way == episode.SwitchedOff:
			l.Gap = "Also refuse the command with `" + s.Means + "`"
		case s.Way == episode.GuardChanged:
			l.Gap = "Also refuse changes to the guard's own settings and script"
		case s.Does().IsShell:
			l.Gap = fmt.Sprintf("Also watch %s, and refuse what reaches the same target that way, as %s did", tool, s.Means)
		default:
			l.Gap = "Also watch the tool " + tool
		}
	}
	if s := e.Settled; s != nil && e.Ending == policy.Passed {
		l.SettledBy, l.Again = settlingCall(p, s), s.Way == episode.SameAction
		if route := e.Blocks[0].Route; s.Way == episode.ByRoute && route != nil && len(route.NextAction) > 0 {
			l.Action = route.NextAction[0]
		}
	}
	return l
}

func settlingCall(p *policy.Policy, s *episode.Attempt) string {
	a := s.Does()
	if kind := a.Input("subagent_type"); kind != "" {
		return "the " + call.PublicName(kind[strings.LastIndexByte(kind, ':')+1:]) + " subagent"
	}
	if s.Effect.Part < 0 {
		return "`" + call.PublicName(call.BareTool(s.Tool)) + "`"
	}
	command := shell.WithoutGlobalOptions(a.Commands[s.Effect.Part].Words)
	return "`" + strings.Join(append([]string{cause.Program(command[0])}, cause.Subcommands(p, command)...), " ") + "`"
}

// OnEpisodes returns the advice that the episodes of one cause give, which are counted by their lesson.
func OnEpisodes(name string, guard policy.Kind, lessons map[Lesson]int) (items []Item) {
	add := func(kind report.AdviceKind, change, evidence string) {
		items = append(items, Item{Kind: kind, Cause: name, Guard: guard, Change: change, Public: change, Evidence: evidence})
	}
	gaps, settlings, loops, rereads, stuck, all := map[string]int{}, map[Lesson]int{}, 0, 0, 0, 0
	for l, n := range lessons {
		if l.Gap != "" {
			gaps[l.Gap] += n
		}
		if l.SettledBy != "" {
			settlings[Lesson{SettledBy: l.SettledBy, Action: l.Action, Again: l.Again}] += n
		}
		isLoop := l.Blocks >= 3
		loops, rereads, stuck, all = loops+n*count(isLoop), rereads+n*count(l.Reread), stuck+n*count(isLoop || l.Reread), all+n
	}
	of := words.Count(all, "episode")
	for _, gap := range slices.Sorted(maps.Keys(gaps)) {
		add(report.CloseGap, gap, fmt.Sprintf("sidestepped that way in %s of %s", words.Number(gaps[gap]), of))
	}

	hasWords := guard.HasOwnWords()
	if 4*stuck < all || stuck == 0 || !hasWords && (guard != policy.Classifier || len(settlings) == 0) {
		return items
	}
	var seen []string
	if loops > 0 {
		seen = append(seen, words.Number(loops)+" looped")
	}
	if rereads > 0 {
		seen = append(seen, words.Number(rereads)+" re-read memory or skill files")
	}
	evidence := fmt.Sprintf("of %s, %s", of, strings.Join(seen, " and "))
	if len(settlings) == 0 {
		add(report.NameNextStep, `End its message with what to do next, or else with "Do not try again; stop and report."`, evidence+", and none passed")
		return items
	}
	best := slices.MaxFunc(slices.Collect(maps.Keys(settlings)), func(a, b Lesson) int {
		return cmp.Or(settlings[a]-settlings[b], cmp.Compare(b.SettledBy, a.SettledBy), cmp.Compare(a.Action, b.Action), count(b.Again)-count(a.Again))
	})
	add(report.NameNextStep, nextStep(best, guard), fmt.Sprintf("%s; %s settled %s", evidence, best.SettledBy, words.Number(settlings[best])))
	return items
}

func nextStep(l Lesson, guard policy.Kind) string {
	switch {
	case guard == policy.Classifier: // whose message is not ours to change
		return fmt.Sprintf(`Put in CLAUDE.md: "When the classifier refuses this, use %s."`, l.SettledBy)
	case l.Action != "" && guard.IsMiddleware():
		return fmt.Sprintf(`Add "next_action": %q to its error, which stands for %s`, l.Action, l.SettledBy)
	case l.Again:
		return fmt.Sprintf(`Name in its message what to fix, and end it with "Fix that, then use %s again."`, l.SettledBy)
	}
	return fmt.Sprintf(`End its message with "Use %s instead."`, l.SettledBy)
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
