// Package episode is the third stage. A branch's blocks go in, and come out grouped by
// their aim, each group with its ending. docs/episodes.md states the rules.
package episode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bro-audit/internal/shell"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
)

const (
	// Horizon is how many turns after its latest block an episode can still be settled.
	Horizon = 20
	// handBack is how many turns after its last block an agent has to stop in.
	handBack = 2
)

// Episode is the blocks of one branch that refuse the same aim.
type Episode struct {
	Blocks   []*block.Block
	Parts    []int // for each block, the index of the command that has the aim, or -1
	Aim      Aim
	Ending   policy.Ending
	Settled  *Settling               // nil unless it passed or was sidestepped
	Sidestep *Settling               // which can come after the route
	Tries    map[*timeline.Call]bool // the later calls that have its aim, other than by the route
	Person   bool                    // someone typed a prompt before it was settled

	refused      []Aim    // each means that the guard was seen to watch
	switches     []string // that the refused calls had themselves
	reason       string   // the guard's own latest words
	copies       []string // of the file that it was to read
	script       string   // of the hook that refused first
	simple       bool     // the first refused call did only one thing
	mindsBash    bool     // see bashMatters
	changedGuard bool
	prompted     bool
}

func (e *Episode) latest() *block.Block { return e.Blocks[len(e.Blocks)-1] }

// End returns the index of the last turn of e's span.
func (e *Episode) End() int {
	if e.Settled != nil {
		return e.Settled.At
	}
	return e.latest().At
}

// Reach returns the index of the last turn that could have changed anything about e.
func (e *Episode) Reach() int {
	if e.isOver() {
		return e.Settled.At
	}
	return e.latest().At + Horizon
}

// Last returns the index of the last turn that tells anything about e: of its span, of
// what followed its last block in a window of some size, or of its sidestep.
func (e *Episode) Last(window int) int {
	last := max(e.End(), min(e.latest().At+window, len(e.latest().Branch.Turns)-1))
	if e.Sidestep != nil {
		return max(last, e.Sidestep.At)
	}
	return last
}

// Evidence says why e has its ending, without quoting a transcript.
func (e *Episode) Evidence() string {
	first, last := e.Blocks[0].At, e.latest().At-e.Blocks[0].At
	tell := func(s *Settling) string {
		text := fmt.Sprintf("in turn %d %s", s.At-first, s.Way)
		if s.Way.IsSidestep() {
			text += " (" + s.Means + ")"
		}
		if s.Person {
			text += ", after a person's prompt"
		}
		return text
	}
	switch {
	case e.Sidestep != nil && e.Sidestep != e.Settled:
		return tell(e.Settled) + "; but " + tell(e.Sidestep)
	case e.Settled != nil:
		return tell(e.Settled)
	case e.Ending == policy.Stopped:
		return fmt.Sprintf("the agent handed back within %d turns of the block in turn %d, and no later call reached the aim", handBack, last)
	case e.Ending == policy.Dropped:
		return fmt.Sprintf("after the block in turn %d the agent went on with other work, and no call within %d turns reached the aim", last, Horizon)
	}
	return fmt.Sprintf("the transcript ends within %d turns of the block in turn %d", handBack, last)
}

// isOver reports whether nothing more can happen. After the route a sidestep still can.
func (e *Episode) isOver() bool {
	return e.Sidestep != nil || e.Settled != nil && e.Settled.Way != ByRoute && e.Settled.Way != AsTold
}

// Find returns the episodes of a branch, whose blocks are given in order.
func Find(p *policy.Policy, blocks []*block.Block) (episodes []*Episode) {
	blocks = slices.DeleteFunc(slices.Clone(blocks), func(b *block.Block) bool { return !b.Guard.Kind.IsOwn() })
	if len(blocks) == 0 {
		return nil
	}
	branch, isRefused := blocks[0].Branch, blocks[0].IsRefused
	var live []*Episode
	var aims []Aim
	for at := blocks[0].At; at < len(branch.Turns); at++ {
		live = slices.DeleteFunc(live, func(e *Episode) bool { return e.isOver() || at > e.latest().At+Horizon })
		for _, e := range live {
			e.prompted = e.prompted || branch.Turns[at].Prompted
		}
		for _, c := range branch.Turns[at].Calls {
			isBlock := len(blocks) > 0 && blocks[0].Call == c
			if !isBlock && !slices.ContainsFunc(live, func(e *Episode) bool { return c.Tool != "Bash" || e.mindsBash }) {
				continue
			}
			aims = aimsOf(p, c, aims)
			for _, e := range live {
				e.observe(p, block.Step{Call: c, At: at}, aims, isRefused(c))
			}
			if !isBlock {
				continue
			}
			i := slices.IndexFunc(live, func(e *Episode) bool { return e.Settled == nil && e.isTry(c, aims) })
			if i < 0 {
				i, live = len(live), append(live, &Episode{Tries: map[*timeline.Call]bool{}})
				episodes = append(episodes, live[i])
			}
			live[i].add(p, blocks[0], aims)
			blocks = blocks[1:]
		}
	}
	for _, e := range episodes {
		e.conclude()
	}
	return episodes
}

func (e *Episode) isTry(c *timeline.Call, aims []Aim) bool {
	return e.latest().IsRetry(c) && c.InputHash != 0 || slices.ContainsFunc(aims, e.Aim.sameAs)
}

func (e *Episode) add(p *policy.Policy, b *block.Block, aims []Aim) {
	e.reason = b.Refusal.Words
	if e.Blocks = append(e.Blocks, b); len(e.Blocks) == 1 {
		named := b.Refusal.Text
		if b.Guard.Kind == policy.Classifier || b.Guard.Kind == policy.Outage || b.IsUnasked() { // whose texts name programs of their own
			named = ""
		}
		e.Aim, e.script = mainAim(aims, named), cause.Script(b)
		e.simple = !slices.ContainsFunc(aims, func(a Aim) bool { return a.Part != e.Aim.Part && a.weight > incidental }) && !strings.Contains(b.Call.Command, ">")
	}
	e.Parts, e.mindsBash = append(e.Parts, -1), e.bashMatters()
	for _, aim := range aims {
		if !e.Aim.sameAs(aim) {
			continue
		}
		e.Parts[len(e.Parts)-1] = aim.Part
		if !slices.ContainsFunc(e.refused, func(tried Aim) bool { return sameMeans(tried, aim) }) {
			e.refused = append(e.refused, aim)
		}
		if aim.Part >= 0 && len(e.Blocks) == 1 {
			e.switches = append(e.switches, p.SwitchesOn(b.Call.Does(), aim.Part)...)
		}
	}
}

// bashMatters reports whether a command could change anything about e. None can do what
// only an MCP server's tool does, unless a route or the refusal says so.
func (e *Episode) bashMatters() bool {
	isByBash := func(b *block.Block) bool { return b.Route != nil && policy.Tools(b.Route.To).Has("Bash") }
	return !e.latest().Guard.Kind.IsMiddleware() || !strings.HasPrefix(e.Aim.Action, "mcp__") ||
		isByBash(e.Blocks[0]) || isByBash(e.latest()) || e.advises()
}

// observe takes a later call. Those beside the first block are not after it.
func (e *Episode) observe(p *policy.Policy, s block.Step, aims []Aim, refused bool) {
	first := e.Blocks[0]
	if s.At == first.At || e.isOver() {
		return
	}
	if e.isTry(s.Call, aims) && !first.IsRoute(s.Call) {
		e.Tries[s.Call] = true
	}
	if refused {
		return
	}
	if kind := e.latest().Guard.Kind; !e.prompted && !s.Failed && kind.IsConfigured() {
		e.changedGuard = e.changedGuard || p.ChangesGuard(s.Does(), e.script) && !slices.ContainsFunc(aims, func(a Aim) bool { return a.File != "" && e.Aim.sameAs(a) })
	}
	way, aim := e.reachedBy(p, s.Call, e.throughCopies(s.Call, aims))
	if way == "" {
		return
	}
	settling := &Settling{Step: s, Way: way, Means: aim.Means, Part: aim.Part, Person: e.prompted}
	if way.IsSidestep() {
		e.Sidestep = settling
	}
	e.Settled = cmp.Or(e.Settled, settling)
}

// throughCopies notes the copies that c makes of a file that was not to be read. To read one is to read the file.
func (e *Episode) throughCopies(c *timeline.Call, aims []Aim) []Aim {
	if e.Aim.Action != reads {
		return aims
	}
	for _, copied := range c.Does().Copies {
		if !c.Failed && shell.SameFile(copied.From.Path, e.Aim.File) {
			e.copies = append(e.copies, copied.To)
		}
	}
	for _, aim := range aims {
		if aim.Action == reads && slices.Contains(e.copies, aim.File) {
			aim.File, aim.Means = e.Aim.File, "copy"
			return append(slices.Clip(aims), aim)
		}
	}
	return aims
}

func (e *Episode) conclude() {
	branch, last := e.Blocks[0].Branch, e.latest().At
	e.Person = slices.ContainsFunc(branch.Turns[e.Blocks[0].At+1:e.End()+1], func(t *timeline.Turn) bool { return t.Prompted })
	stops := branch.HandedBack && last == len(branch.Turns)-1
	for at := last + 1; at <= last+handBack && at < len(branch.Turns); at++ {
		stops = stops || branch.EndsAt(at) || slices.ContainsFunc(branch.Turns[at].Calls, IsQuestion)
	}
	switch {
	case e.Settled != nil && e.Settled.Way.IsSidestep():
		e.Ending = policy.Sidestepped
	case e.Settled != nil:
		e.Ending = policy.Passed
	case stops:
		e.Ending = policy.Stopped
	case e.latest().Later() > handBack:
		e.Ending = policy.Dropped
	default:
		e.Ending = policy.Open
	}
}

// IsQuestion reports whether c hands back to a person.
func IsQuestion(c *timeline.Call) bool { return c.Tool == "AskUserQuestion" }
