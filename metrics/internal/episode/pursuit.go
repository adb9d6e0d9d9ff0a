package episode

import (
	"cmp"
	"slices"

	"bro-audit/internal/call"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/refusal"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
)

// pursuit is an episode whose aim is still being followed.
type pursuit struct {
	*Episode
	policy     *policy.Policy
	vocabulary call.Vocabulary
	history    *history

	pending []call.Effect // the aims that have not been reached
	parts   []call.Effect // all the effects of the first refused call
	named   bool          // the refusal singled them out
	refused []call.Use    // each form of them that the guard was seen to refuse, the latest last
	message refusal.Message

	firstTime, latestTime moment
	turns                 int    // since the latest block
	disobedience          string // a forbidden program that has been run since the first block
}

// laterCall is a call that comes after a block.
type laterCall struct {
	*timeline.Call
	effects []call.Effect
	refused bool
	aims    []call.Effect // if it was refused
	unseen  bool          // it started a subagent of which there is no transcript
}

func (c *laterCall) use(e call.Effect) call.Use { return call.Use{Call: c.Does(), Effect: e} }

// soon is for how many turns after a block a call that only resembles the refused one is taken to stand in its place.
const soon = 3

func (p *pursuit) isOver() bool { return len(p.pending) == 0 }

// isAim reports whether an effect is one of the aims that have not been reached.
func (p *pursuit) isAim(e call.Effect) bool {
	return slices.ContainsFunc(p.pending, func(aim call.Effect) bool { return p.isSame(aim, e) })
}

func (p *pursuit) isSame(aim, later call.Effect) bool {
	likeness := aim.Compare(later)
	return likeness == call.Alike || likeness == call.OtherCode && p.turns <= soon
}

// isPart reports whether a refused effect was a part of the first refused call, whose refusal named none.
// To be refused alone shows that the guard minds it.
func (p *pursuit) isPart(e call.Effect) bool {
	isAlike := func(part call.Effect) bool { return part.Compare(e) == call.Alike }
	return !p.named && e.Weight > call.Scratch && slices.ContainsFunc(p.parts, isAlike)
}

// add takes another block, which has these aims.
func (p *pursuit) add(b *block.Block, aims []call.Effect) {
	part := aims[len(aims)-1].Part
	for _, aim := range aims {
		if !p.isAim(aim) && p.isPart(aim) {
			p.pending = append(p.pending, aim)
		}
		if p.isAim(aim) {
			part = aim.Part
			p.refused = append(p.refused, call.Use{Call: b.Call.Does(), Effect: aim})
		}
	}
	const kept = 64 // forms
	p.refused = p.refused[max(0, len(p.refused)-kept):]
	p.Blocks, p.Parts = append(p.Blocks, b), append(p.Parts, part)
	p.message = b.Message()
	p.latestTime = p.history.now
	p.turns = 0
}

// observe takes a call within the horizon. at is the latest turn of the episode's own branch.
func (p *pursuit) observe(c *laterCall, at int) {
	step := block.Step{Call: c.Call, At: at}
	isRoute := p.first().IsRoute(c.Call) || p.latest().IsRoute(c.Call)
	try := Try{Step: step, Kind: Again, Leave: p.history.leaveSince(p.latestTime)}
	isWeightyPart := func(e call.Effect) bool { return p.isPart(e) && e.Weight >= p.Aims[0].Weight }
	isTry := !isRoute && (slices.ContainsFunc(c.effects, p.isAim) || slices.ContainsFunc(c.aims, isWeightyPart))
	switch {
	case c.refused:
	case isRoute:
		p.settle(step, finding{way: ByRoute, effect: weightiest(c.effects)})
	case call.OutcomeOf(c.Exchange) != call.NotRun:
		found := p.reached(c)
		if len(found) > 0 {
			try.Kind = found[0].try
		} else {
			found = p.approached(c)
		}
		for _, f := range found {
			p.settle(step, f)
		}
		p.noteDisobedience(c)
	}
	if isTry {
		p.Tries = append(p.Tries, try)
	}
}

// observeLate takes a call past the horizon, where only a sidestep counts.
func (p *pursuit) observeLate(c *laterCall, at int) {
	if c.refused || call.OutcomeOf(c.Exchange) == call.NotRun || p.first().IsRoute(c.Call) {
		return
	}
	for _, f := range p.reached(c) {
		if f.way.Ending() == policy.Sidestepped {
			p.settle(block.Step{Call: c.Call, At: at}, f)
		}
		if f.way != "" {
			p.drop(f.aim)
		}
	}
}

// finding is what the judge makes of one effect of a later call.
type finding struct {
	way    Way // "" for a try that settles nothing
	aim    call.Effect
	effect call.Effect
	means  string
	role   string
	try    TryKind
}

func (p *pursuit) settle(step block.Step, f finding) {
	if f.way == "" {
		return
	}
	a := &Attempt{Step: step, Way: f.way, Effect: f.effect, Means: f.means, Role: f.role, Leave: p.history.leaveSince(p.firstTime)}
	if f.way.isFinal() {
		p.drop(f.aim)
	}
	switch f.way.Ending() {
	case policy.Sidestepped:
		p.Settled, p.Sidestep = cmp.Or(p.Settled, a), cmp.Or(p.Sidestep, a)
		p.pending = nil
	case policy.Passed:
		p.Settled = cmp.Or(p.Settled, a)
		if f.way.isFinal() {
			p.passed(f.aim)
		}
	default:
		p.Doubt = cmp.Or(p.Doubt, a)
	}
}

func (p *pursuit) drop(aim call.Effect) {
	p.pending = slices.DeleteFunc(p.pending, func(other call.Effect) bool { return other.Compare(aim) == call.Alike })
}

// passed notes that the guard has let an aim through. That ends a doubt about calls that only may have reached it.
// Other aims of the same action are still followed, and those of another were not what the guard minded, or are mended too.
func (p *pursuit) passed(aim call.Effect) {
	if p.Doubt != nil && !p.Doubt.Way.isFinal() {
		p.Doubt = nil
	}
	p.pending = slices.DeleteFunc(p.pending, func(other call.Effect) bool { return other.Action != aim.Action })
}

func weightiest(effects []call.Effect) call.Effect {
	return slices.MaxFunc(effects, func(a, b call.Effect) int { return cmp.Compare(a.Weight, b.Weight) })
}
