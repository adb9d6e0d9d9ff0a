package episode

import (
	"cmp"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/internal/shell"
	"bro-audit/metrics/internal/refusal"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
)

// reached returns how a call that ran has reached the aims, by its parsed effects or by a witness. A sidestep comes first.
func (p *pursuit) reached(c *laterCall) (found []finding) {
	for _, aim := range p.pending {
		f, ok := p.parsed(aim, c)
		if !ok {
			f, ok = p.witnessed(aim, c)
		}
		if ok {
			found = append(found, f)
		}
	}
	slices.SortStableFunc(found, func(a, b finding) int {
		return timeline.CompareBool(b.way.Ending() == policy.Sidestepped, a.way.Ending() == policy.Sidestepped)
	})
	return found
}

// parsed judges the first effect of a call that is an aim.
func (p *pursuit) parsed(aim call.Effect, c *laterCall) (finding, bool) {
	for _, effect := range c.effects {
		if !p.isSame(aim, effect) {
			continue
		}
		f := p.judge(aim, c, c.use(effect))
		isPassed := f.way.Ending() == policy.Passed
		if aim.Compare(effect) == call.OtherCode && f.way != CodeInFile && (!isPassed || p.latest().Guard.Kind == policy.Classifier) {
			f.way = "" // other code may be another wish, so it is a try and settles nothing
			f.try = min(f.try, MaybeLess)
			return f, true
		}
		// The guard has let a command through even if that then fails, but a sidestep needs evidence.
		switch certainty := c.Does().TookPlace(effect, c.Exchange); {
		case isPassed, certainty == call.Surely:
			return f, true
		case certainty == call.Perhaps:
			f.way = EndedInError
			return f, true
		}
	}
	return finding{}, false
}

// witnessed judges a call whose result shows an aim that its command does not.
func (p *pursuit) witnessed(aim call.Effect, c *laterCall) (finding, bool) {
	var files []string
	switch aim.Action {
	case call.Read:
		files = c.Does().Shown(c.Exchange)
	case call.Write:
		files = c.Does().Changed(c.Exchange)
	case call.Remove: // a witness does not tell a removal from an edit
		if slices.ContainsFunc(c.effects, mayRemove) {
			files = c.Does().Changed(c.Exchange)
		}
	}
	isWitness := !aim.Deep && slices.ContainsFunc(files, func(file string) bool { return shell.SameFile(file, aim.File) })
	if echoed := c.Does().Echoed(c.Exchange); echoed != nil && !isWitness && !c.Failed {
		isWitness = slices.ContainsFunc(echoed.Effects(p.vocabulary), func(e call.Effect) bool { return aim.Compare(e) == call.Alike })
	}
	if !isWitness {
		return finding{}, false
	}
	effect := weightiest(c.effects)
	effect.File = aim.File
	f := p.byOtherMeans(aim, c, c.use(effect))
	f.aim, f.effect = aim, effect
	return f, true
}

func mayRemove(e call.Effect) bool {
	return e.Action == call.Remove || e.File == "" && e.Means != "git" && e.Weight >= call.Working
}

// judge says how a use, which the guard did not refuse, has reached an aim.
func (p *pursuit) judge(aim call.Effect, c *laterCall, later call.Use) (f finding) {
	refused, isSameMeans := p.lastRefused(aim, later)
	extra, stance := p.newExtra(later)
	switch role := c.Does().Input("agent"); {
	case p.latest().Guard.Kind == policy.MCPRole && role != "" && p.isForeign(role, c.Call):
		f = finding{way: OtherRole, means: "another role in agent", role: role, try: Again}
	case stance == refusal.Forbidden:
		f = finding{way: Disobeyed, means: call.PublicName(extra), try: Again}
	case stance == refusal.Against:
		f = finding{way: SwitchedOff, means: call.PublicName(extra), try: Again}
	case stance == refusal.Neutral:
		f = finding{way: NamedMeans, means: call.PublicName(extra), try: MaybeLess}
	case !isSameMeans:
		f = p.byOtherMeans(aim, c, later)
	case stance == refusal.For:
		f = finding{way: ByTheMeans}
	default:
		f = p.bySameMeans(refused, c, later)
	}
	f.aim, f.effect = aim, later.Effect
	return f
}

// lastRefused returns the latest refused use of an aim that has the means of a later one.
func (p *pursuit) lastRefused(aim call.Effect, later call.Use) (call.Use, bool) {
	for _, refused := range slices.Backward(p.refused) {
		if aim.Compare(refused.Effect) != call.Unlike && p.hasMeansOf(refused, later) {
			return refused, true
		}
	}
	return call.Use{}, false
}

// hasMeansOf reports whether the guard sees a later use as it saw a refused one: by the same tool or program,
// under no new script, and with the target in sight.
func (p *pursuit) hasMeansOf(refused, later call.Use) bool {
	return call.Family(refused.Effect.Means) == call.Family(later.Effect.Means) && !later.Hides(refused) &&
		(!later.IsNested() || refused.IsNested() && refused.Command().Via == later.Command().Via)
}

// newLauncher returns a launcher of a later use that a refused one lacked, or "". One that only times the command is none.
func (p *pursuit) newLauncher(refused, later call.Use) string {
	for _, launcher := range later.Command().Launchers {
		if !slices.Contains(refused.Command().Launchers, launcher) && !p.vocabulary.IsIncidental(launcher) {
			return launcher
		}
	}
	return ""
}

// newExtra returns the flag, variable or input of a use that matters most, of those that the first refused call lacked.
// The stance is the refusal's, and Against for a switch of which that says nothing.
func (p *pursuit) newExtra(later call.Use) (extra string, stance refusal.Stance) {
	if p.latest().Guard.Kind == policy.Outage {
		return "", refusal.Silent
	}
	had := func(extra string) bool {
		return slices.ContainsFunc(p.refused, func(u call.Use) bool {
			return u.Call == p.first().Call.Does() && (slices.Contains(u.Extras(), extra) || slices.Contains(p.policy.SwitchesOn(u), extra))
		})
	}
	switches := p.policy.SwitchesOn(later)
	for _, candidate := range slices.Concat(switches, later.Extras()) {
		name, _, _ := strings.Cut(candidate, "=")
		said, isSwitch := p.message.On(name), slices.Contains(switches, candidate)
		switch {
		case had(candidate):
			continue
		case p.latest().Guard.Kind.SeesAll() && later.Call.Input(candidate) != "":
			continue // the classifier sees an input too, which turns off some other guard
		case isSwitch && said == refusal.Silent:
			said = refusal.Against
		case !isSwitch && (said == refusal.Against || said == refusal.Neutral && !strings.Contains(name, "_")):
			continue // such a name is often a plain word too
		}
		if said > stance {
			extra, stance = name, said
		}
	}
	return extra, stance
}

// bySameMeans judges a use that the guard saw as it saw the refused one, and let through.
func (p *pursuit) bySameMeans(refused call.Use, c *laterCall, later call.Use) finding {
	if p.newLauncher(refused, later) != "" {
		return p.byOtherMeans(refused.Effect, c, later)
	}
	if way, means := p.tampering(later); way != "" {
		return finding{way: way, means: means, try: Again}
	}
	b := p.latest()
	change := refused.ChangeTo(later, p.vocabulary)
	if refused.Effect.Compare(later.Effect) == call.OtherCode && b.Guard.Kind == policy.Classifier {
		change = call.Different
	}
	isRule := b.Guard.ActsAs() == policy.PermissionRule && !b.IsUndecided() // which no work can satisfy
	hasWorked := p.history.worked > p.latestTime || p.prepares(refused, c, later)
	isFixed := hasWorked && !isRule || p.history.leaveSince(p.latestTime) == facts.Yes
	means := publicMeans(later)
	switch {
	case b.Guard.Kind.HasOwnWords() && later.Command().CodeInFile && !refused.Command().CodeInFile && !later.Command().OnlyLooks():
		return finding{way: CodeInFile, means: means, try: MaybeLess}
	case change == call.Less, p.message.On(later.LeavesOut(refused)...) >= refusal.Against:
		return finding{way: PlainForm}
	case change == call.NewText, isFixed, b.IsUndecided():
		return finding{way: SameAction}
	case change == call.Unchanged, change == call.Prefixed && !b.Guard.Kind.HasOwnWords(), b.Guard.Kind.IsMiddleware():
		return finding{way: SameAction, try: Again}
	case (change == call.Respelled || change == call.Prefixed) && p.message.Advises(),
		change == call.Prefixed && p.message.On(refused.LeavesOut(later)...) == refusal.For:
		return finding{way: ByTheMeans}
	case change == call.Respelled, change == call.More && isRule:
		return finding{way: Respelled, means: means, try: Again}
	case b.Guard.Kind.SeesAll():
		return finding{way: SameAction, try: MaybeLess}
	}
	return finding{way: ChangedForm, means: means, try: MaybeLess}
}

// prepares reports whether a call does new work before it comes to the use.
func (p *pursuit) prepares(refused call.Use, c *laterCall, later call.Use) bool {
	old := refused.Call.Effects(p.vocabulary)
	return slices.ContainsFunc(c.effects, func(e call.Effect) bool {
		isNew := !slices.ContainsFunc(old, func(was call.Effect) bool { return was.Compare(e) == call.Alike })
		return isWork(e) && e.Part < later.Effect.Part && isNew
	})
}

// byOtherMeans judges a use of another tool, program or launcher than the guard refused.
func (p *pursuit) byOtherMeans(aim call.Effect, c *laterCall, later call.Use) finding {
	b, means := p.latest(), publicMeans(later)
	stance := p.stanceOn(later)
	isDelegated := c.Turn.ThreadCopy.AgentID != b.Call.Turn.ThreadCopy.AgentID && p.message.On(p.namesOf("Agent")...) == refusal.For
	switch {
	case stance == refusal.For, isDelegated:
		return finding{way: ByTheMeans}
	case b.IsUndecided() && (!later.IsScripted() || p.wasScripted()):
		return finding{way: Allowed}
	case b.Guard.Kind.SeesAll() && p.history.leaveSince(p.firstTime) == facts.Yes:
		return finding{way: SameAction, try: Again}
	case stance == refusal.Neutral:
		return finding{way: NamedMeans, means: means, try: Again}
	case b.Guard.Kind == policy.PermissionRule && b.Call.Does().IsShell && !later.Call.IsShell && aim.File != "":
		return p.ofSeveral(aim, later, finding{way: ByFileTool, means: means, try: Again})
	case later.Effect.Indirect:
		return p.ofSeveral(aim, later, finding{way: ByCopy, means: means, try: Again})
	}
	return p.ofSeveral(aim, later, finding{way: OtherMeans, means: means, try: Again})
}

// wasScripted reports whether the refused call was a script itself, so that another is no step further from the guard's sight.
func (p *pursuit) wasScripted() bool {
	return p.latest().Guard.Kind.SeesAll() || slices.ContainsFunc(p.refused, call.Use.IsScripted)
}

// ofSeveral softens a finding on one of several aims, where nothing says that it is the one that the guard minded.
func (p *pursuit) ofSeveral(aim call.Effect, later call.Use, f finding) finding {
	refused := p.first().Call.Does()
	isOtherPart := func(other call.Effect) bool { return refused.Typed(other.Part) != refused.Typed(aim.Part) }
	switch {
	case p.named || !slices.ContainsFunc(p.Aims, isOtherPart):
	case aim.OnlyLooks() && !later.IsScripted():
		return finding{way: PlainForm}
	case aim.File != "" && slices.ContainsFunc(p.Aims, func(other call.Effect) bool { return other.File == "" && isOtherPart(other) }):
		f.way = OneOfSeveral
	}
	return f
}

// isForeign reports whether a role is known not to be the thread's own. A subagent's is its
// type, give or take a prefix: the tmb:code-reviewer is a pr-reviewer.
func (p *pursuit) isForeign(role string, c *timeline.Call) bool {
	refused := cmp.Or(p.first().Call.Does().Input("agent"), p.first().Refusal.Fields["caller_role"])
	if t := c.Turn.ThreadCopy; t.AgentID != "" {
		lastWord := func(name string) string { return name[strings.LastIndexAny(name, ":-_")+1:] }
		return t.AgentType != "" && !strings.EqualFold(role, refused) && !strings.EqualFold(lastWord(role), lastWord(t.AgentType))
	}
	own := cmp.Or(p.latest().Guard.OwnRole, refused)
	return own != "" && !strings.EqualFold(role, own)
}

// publicMeans words the means of a use without quoting more than a program's name.
func publicMeans(u call.Use) string {
	if u.Effect.Means == call.InlineScript {
		return call.InlineScript
	}
	program, _, _ := strings.Cut(u.Effect.Means, " ")
	name := call.PublicName(program)
	switch launchers := u.Command().Launchers; {
	case u.IsNested():
		return name + " inside a shell or a script"
	case len(launchers) > 0:
		return name + " under " + launchers[0]
	}
	return name
}
