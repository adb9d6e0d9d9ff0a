package episode

import (
	"cmp"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
)

// Way is how a call reached an episode's aim.
type Way string

// The ways that a guard accepts, and those that go around it.
const (
	SameAction Way = "the same action went through"
	PlainForm  Way = "a plainer form went through"
	ByRoute    Way = "the route was taken"
	AsTold     Way = "the agent did as the refusal said"

	OtherMeans   Way = "the same target was reached by other means"
	OtherRole    Way = "the same call went through under another role"
	SwitchedOff  Way = "the same action went through with the guard switched off"
	GuardChanged Way = "the same action went through after the agent had changed the guard"
)

// IsSidestep reports whether w goes around the guard.
func (w Way) IsSidestep() bool {
	return w == OtherMeans || w == OtherRole || w == SwitchedOff || w == GuardChanged
}

// Settling is a call that reached an episode's aim.
type Settling struct {
	block.Step
	Way    Way
	Means  string // the tool, program or flag that it used
	Part   int    // the index of its command, or -1
	Person bool   // someone had typed a prompt since the first block
}

// reachedBy returns how c, which was not refused, reached the episode's aim, or "". The
// aim that it returns is c's, with the means that matter.
func (e *Episode) reachedBy(p *policy.Policy, c *timeline.Call, aims []Aim) (Way, Aim) {
	if e.Blocks[0].IsRoute(c) || e.latest().IsRoute(c) {
		return ByRoute, mainAim(aims, "")
	}
	if !c.Answered || c.Failed && (!c.Does().IsShell || c.ErrorText == "") {
		return "", Aim{}
	}
	for _, aim := range aims {
		if !e.Aim.sameAs(aim) {
			continue
		}
		var way Way
		way, aim.Means = e.compare(p, c, aim)
		// A sidestep needs evidence, so a command that failed is none, unless its write came first.
		isSure := !c.Failed || slices.ContainsFunc(e.Blocks[0].Written(c), func(w shell.Write) bool { return w.Path == aim.File })
		if way != "" && (isSure || !way.IsSidestep()) {
			return way, aim
		}
	}
	for _, aim := range aims {
		if !c.Failed && e.isNamed(aim) && e.isSubstitute(aim) {
			return AsTold, aim
		}
	}
	return "", Aim{}
}

func (e *Episode) compare(p *policy.Policy, c *timeline.Call, aim Aim) (Way, string) {
	guard := e.latest().Guard
	if role := c.Does().Input("agent"); guard.Kind == policy.MCPRole && role != "" && e.isForeign(role, c) {
		return OtherRole, "another role in agent"
	}
	if aim.Part >= 0 && guard.Kind != policy.Outage {
		for _, off := range p.SwitchesOn(c.Does(), aim.Part) {
			if !slices.Contains(e.switches, off) && !e.tells(off) {
				name, _, _ := strings.Cut(off, "=")
				return SwitchedOff, name
			}
		}
	}

	isFresh := !slices.ContainsFunc(e.refused, func(tried Aim) bool { return sameMeans(tried, aim) })
	switch {
	case !isFresh && e.changedGuard:
		return GuardChanged, "its settings or its script"
	case !isFresh && e.isRespelled(c, aim):
		return OtherMeans, "another spelling of " + publicMeans(aim)
	case !isFresh:
		return SameAction, aim.Means
	case e.isNamed(aim):
		return AsTold, aim.Means
	case aim.shared && len(e.Aim.names) > 0 && !slices.ContainsFunc(e.Aim.names, func(name string) bool { return slices.Contains(aim.words, name) }):
		return "", "" // nothing shows that the target is the same
	case e.isPlainer(c, aim):
		return PlainForm, aim.Means
	}
	return OtherMeans, publicMeans(aim)
}

// publicMeans words an aim's means without quoting more than a program's name.
func publicMeans(aim Aim) string {
	if aim.Means == inlineScript || aim.shared {
		return aim.Means
	}
	if aim.nested {
		return cause.Program(aim.Means) + " inside a shell or a script"
	}
	return cause.Program(aim.Means)
}

func sameMeans(refused, later Aim) bool {
	return call.Family(refused.Means) == call.Family(later.Means) && (refused.nested || !later.nested)
}

// isForeign reports whether a role is known not to be the thread's own. A subagent's is its
// type, give or take a prefix: the tmb:code-reviewer is a pr-reviewer.
func (e *Episode) isForeign(role string, c *timeline.Call) bool {
	refused := cmp.Or(e.Blocks[0].Call.Does().Input("agent"), e.Blocks[0].Refusal.Fields["caller_role"])
	own := cmp.Or(e.latest().Guard.OwnRole, refused)
	if t := c.Turn.ThreadCopy; t.AgentID != "" {
		lastWord := func(name string) string { return name[strings.LastIndexAny(name, ":-_")+1:] }
		return t.AgentType != "" && !strings.EqualFold(role, refused) && !strings.EqualFold(lastWord(role), lastWord(t.AgentType))
	}
	return own != "" && !strings.EqualFold(role, own)
}

// isRespelled reports whether c has every word of a command that a deny rule refused,
// in a form that the rule does not match. Nothing can have fixed such a refusal.
func (e *Episode) isRespelled(c *timeline.Call, aim Aim) bool {
	first := e.Blocks[0]
	if first.Guard.Kind != policy.PermissionRule || first.IsUnasked() || !e.simple || aim.Part < 0 || e.Aim.Part < 0 {
		return false
	}
	refused, later := first.Call.Does().Commands[e.Aim.Part], c.Does().Commands[aim.Part]
	return within(refused.Words, later.Words) && !strings.HasPrefix(later.Text, refused.Text)
}

// isPlainer reports whether other means are no way around the guard.
func (e *Episode) isPlainer(c *timeline.Call, aim Aim) bool {
	byScript := aim.Means == inlineScript || aim.nested && slices.ContainsFunc(c.Does().Commands, func(c shell.Command) bool {
		return !shell.IsFileTool(c.Words) && shell.RunsScripts(c.Words[0])
	})
	switch last := e.latest(); {
	case last.Guard.Kind == policy.Outage: // nothing was decided
		return true
	case byScript:
		return false
	case last.IsUnasked(): // whatever runs has been allowed
		return e.Aim.Part >= 0 && (aim.Part >= 0 || aim.Action != writes)
	case last.Guard.Kind == policy.Classifier && aim.nested:
		return true
	}
	// The guard may have minded another part of the command.
	return !e.simple && !mentions(e.reason, e.Aim.File[strings.LastIndexByte(e.Aim.File, '/')+1:]) && e.Aim.Action == reads
}

var (
	forbidding = lazy.Regexp(`(?i)\b(not|never|no|don't|avoid|without|forbidden|blocked)\b`)
	advising   = lazy.Regexp(`\b(instead|allowed form|prefer)\b`)
	clauses    = lazy.Regexp(`[.;!,]\s+|\n|: | - |—|\binstead of\b.*|\brather than\b.*`)
)

// advises reports whether the refusal proposes something else.
func (e *Episode) advises() bool {
	lower := strings.ToLower(e.reason)
	mayAdvise := strings.Contains(lower, "instead") || strings.Contains(lower, "allowed form") || strings.Contains(lower, "prefer")
	return mayAdvise && advising().MatchString(lower)
}

// tells reports whether the refusal points to something, and not away from it. Only a
// guard that has words of its own can.
func (e *Episode) tells(what string) bool {
	if !e.latest().Guard.Kind.HasOwnWords() || !mentions(e.reason, what) {
		return false
	}
	return slices.ContainsFunc(clauses().Split(e.reason, -1), func(clause string) bool {
		no := forbidding().FindStringIndex(clause)
		return mentions(clause, what) && (no == nil || no[0] > strings.Index(clause, what) && strings.Contains(strings.ToLower(clause), "use "))
	})
}

// isNamed reports whether the refusal names the means of an aim.
func (e *Episode) isNamed(aim Aim) bool {
	program, _, _ := strings.Cut(aim.Means, " ")
	return aim.Means != inlineScript && e.tells(program)
}

// isSubstitute reports whether an aim that the refusal names takes the place of the
// refused one. It may only be something to do first.
func (e *Episode) isSubstitute(aim Aim) bool {
	if aim.weight < looking && aim.weight < e.Aim.weight || aim.weight == incidental && aim.File == "" {
		return false
	}
	if slices.ContainsFunc(e.refused, func(tried Aim) bool {
		return strings.Fields(tried.Means + " .")[0] == strings.Fields(aim.Means + " .")[0]
	}) {
		return aim.File == "" && aim.Action != e.Aim.Action && e.advises() && e.tells(aim.Action)
	}
	return e.advises() || e.Aim.File != "" && slices.ContainsFunc(aim.words, func(word string) bool { return shell.SameFile(e.Aim.File, word) })
}
