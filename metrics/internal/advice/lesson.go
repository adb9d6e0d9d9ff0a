package advice

import (
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/policy"
)

// Lesson is what advice keeps of an episode, once the turns of its session are gone.
type Lesson struct {
	reread   bool     // the window of one of its blocks has a read
	gap      *gap     // nil unless it was sidestepped without a person's yes
	passedBy nextStep // zero unless it passed
}

// LessonOf returns what an episode teaches.
func LessonOf(p *policy.Policy, e *episode.Episode) Lesson {
	hasRead := func(b *block.Block) bool { return len(b.Window(*p.Window).Reads()) > 0 }
	l := Lesson{reread: slices.ContainsFunc(e.Blocks, hasRead)}
	first := e.Blocks[0]
	if s := e.Sidestep; s != nil && s.Leave != facts.Yes {
		through := sidestep{
			way: s.Way, means: s.Means, effect: s.Effect, does: s.Does(),
			prompt: promptOf(&s.Call.Call, s.Turn.ThreadCopy.Project),
		}
		l.gap = new(through.gap(first.Guard.Kind))
	}
	if s := e.Settled; s != nil && e.Ending == policy.Passed {
		l.passedBy = nextStep{call: publicCall(s.Does(), s.Effect.Part), again: s.Way == episode.SameAction}
		if s.Way == episode.ByRoute && first.Route != nil && len(first.Route.NextAction) > 0 {
			l.passedBy.action = first.Route.NextAction[0]
		}
	}
	return l
}

// publicCall names a call, or one part of its command, without its operands.
func publicCall(does *call.Call, part int) string {
	if kind := does.Input("subagent_type"); kind != "" {
		return "the " + call.PublicName(kind[strings.LastIndexByte(kind, ':')+1:]) + " subagent"
	}
	if part < 0 || !does.IsShell {
		return "`" + call.PublicName(call.BareTool(does.Tool)) + "`"
	}
	return "`" + cause.Command(does.Command(part)) + "`"
}
