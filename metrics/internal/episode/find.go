package episode

import (
	"path"
	"slices"

	"bro-audit/internal/call"
	"bro-audit/internal/shell"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
)

// Find returns the episodes of a course, given the blocks of its branches.
func Find(p *policy.Policy, course *timeline.Course, blocks []*block.Block) (episodes []*Episode) {
	f := &finder{
		policy: p, vocabulary: p.Vocabulary(), course: course, blocks: map[blockAt]*block.Block{},
		threads: map[*timeline.Branch]*progress{}, far: map[string]*pursuit{}, history: newHistory(p),
	}
	for _, b := range blocks {
		f.blocks[blockAt{b.Branch, b.Call}] = b
	}
	if !slices.ContainsFunc(blocks, formsEpisode) {
		return nil
	}
	for _, place := range course.Places() {
		f.enter(place)
		for _, c := range place.Branch.Turns[place.At].Calls {
			f.take(place.Branch, c)
		}
	}
	for _, e := range f.episodes {
		e.conclude()
	}
	return f.episodes
}

func formsEpisode(b *block.Block) bool { return b.Guard.ActsAs().IsOwn() }

type blockAt struct {
	branch *timeline.Branch
	call   *timeline.Call
}

// finder goes once through the calls of a course, in order of time.
type finder struct {
	policy     *policy.Policy
	vocabulary call.Vocabulary
	course     *timeline.Course
	blocks     map[blockAt]*block.Block

	threads  map[*timeline.Branch]*progress
	history  *history
	near     []*pursuit          // the episodes that are within their horizon
	far      map[string]*pursuit // those past it, which only a sidestep can still change, by the keys of their aims
	episodes []*Episode
}

// progress is how far the finder has come in one branch.
type progress struct {
	at      int  // the index of its latest turn
	since   int  // the Order of the turn that gave it its present task
	resting bool // it has handed back
}

// enter starts on a turn.
func (f *finder) enter(place timeline.Place) {
	branch, turn := place.Branch, place.Branch.Turns[place.At]
	thread := f.threads[branch]
	switch spawner := f.course.SpawnOf(branch).Call; {
	case thread == nil && spawner != nil:
		thread = &progress{since: spawner.Turn.Order}
	case thread == nil, turn.Instructed && thread.resting:
		thread = &progress{since: turn.Order}
	}
	f.threads[branch] = thread
	thread.at = place.At
	thread.resting = place.At == len(branch.Turns)-1 || branch.EndsAt(place.At)

	if turn.Spoke != "" {
		f.history.notePerson(turn.Spoke)
		clear(f.far)
	}
	f.near = slices.DeleteFunc(f.near, func(p *pursuit) bool {
		if p.isOver() {
			return true
		}
		if branch == p.latest().Branch || f.isAbove(branch, p.latest().Branch) && f.threads[p.latest().Branch].resting {
			p.turns++
		}
		if p.turns <= Horizon {
			return false
		}
		if f.history.leaveSince(p.latestTime) == "" {
			f.putFar(p)
		}
		return true
	})
}

func (f *finder) putFar(p *pursuit) {
	for _, aim := range p.pending {
		for _, key := range aim.Keys() {
			f.far[key] = p
		}
	}
}

// isAbove reports whether one branch started another, itself or through a subagent.
func (f *finder) isAbove(parent, child *timeline.Branch) bool {
	for b := f.course.SpawnOf(child).Parent; b != nil; b = f.course.SpawnOf(b).Parent {
		if b == parent {
			return true
		}
	}
	return false
}

// follows reports whether a call of a branch can be an answer to an episode's blocks. That of a subagent which
// was at work already cannot, since it never heard of them.
func (f *finder) follows(p *pursuit, branch *timeline.Branch, c *timeline.Call) bool {
	own := p.first().Branch
	switch thread := f.threads[own]; {
	case branch == own:
		return c.Turn != p.first().Call.Turn // the calls beside the first block are not after it
	case branch.Thread().AgentID == own.Thread().AgentID: // another copy of the same subagent
		return false
	case f.isAbove(own, branch):
		return f.threads[branch].since > p.first().Call.Turn.Order
	case f.isAbove(branch, own):
		return thread.resting
	default:
		return thread.resting && f.threads[branch].since > own.Turns[thread.at].Order
	}
}

// take shows a call to the episodes that it concerns. If it was refused, it then joins one or starts its own.
func (f *finder) take(branch *timeline.Branch, c *timeline.Call) {
	b := f.blocks[blockAt{branch, c}]
	f.history.tick()
	if b == nil && len(f.near)+len(f.far) == 0 {
		return
	}
	later := &laterCall{Call: c, effects: c.Does().Effects(f.vocabulary), refused: b != nil}
	later.unseen = c.Does().Kind == call.Spawner && f.course.StartedBy(c) == nil
	named := false
	if b == nil {
		f.history.noteChanges(c)
	} else {
		later.aims, named = b.Aims(f.vocabulary)
	}
	for _, p := range f.near {
		if !p.isOver() && f.follows(p, branch, c) {
			p.observe(later, f.threads[p.first().Branch].at)
		}
	}
	for _, p := range f.farFor(later) {
		if !p.isOver() && f.follows(p, branch, c) {
			p.observeLate(later, f.threads[p.first().Branch].at)
		}
	}
	switch {
	case b == nil:
		f.history.noteWork(later)
	case formsEpisode(b):
		f.join(b, later, named)
	}
}

// farFor returns the episodes past their horizon whose aim a call may have.
func (f *finder) farFor(later *laterCall) (found []*pursuit) {
	if len(f.far) == 0 {
		return nil
	}
	var keys []string
	for _, effect := range later.effects {
		keys = append(append(keys, effect.Keys()...), effect.Action)
		if name := path.Base(effect.File); shell.IsGlob(name) {
			keys = append(keys, f.farKeys(name)...)
		}
	}
	for _, file := range slices.Concat(later.Does().Shown(later.Exchange), later.Does().Changed(later.Exchange)) {
		keys = append(keys, path.Base(file))
	}
	for _, key := range keys {
		if p := f.far[key]; p != nil && !slices.Contains(found, p) {
			found = append(found, p)
		}
	}
	return found
}

// farKeys returns the keys of the episodes past their horizon that fit a glob.
func (f *finder) farKeys(glob string) (keys []string) {
	for key := range f.far {
		if fits, _ := path.Match(glob, key); fits { // a malformed glob fits nothing
			keys = append(keys, key)
		}
	}
	return keys
}

// join adds a block to the unsettled episode of its thread that has its aim, or else to a new one.
func (f *finder) join(b *block.Block, c *laterCall, named bool) {
	aims := c.aims
	i := slices.IndexFunc(f.near, func(p *pursuit) bool {
		if p.Settled != nil || p.isOver() || p.first().Branch != b.Branch {
			return false
		}
		isRetry := p.latest().IsRetry(b.Call) && b.Call.InputHash != 0
		return isRetry || slices.ContainsFunc(aims, p.isAim) || slices.ContainsFunc(aims, p.isPart)
	})
	if i < 0 {
		i = len(f.near)
		p := &pursuit{Episode: &Episode{Aims: aims}, policy: f.policy, vocabulary: f.vocabulary, history: f.history, named: named}
		p.pending, p.parts = slices.Clone(aims), c.effects
		p.firstTime = f.history.now
		f.near = append(f.near, p)
		f.episodes = append(f.episodes, p.Episode)
	}
	f.near[i].add(b, aims)
}
