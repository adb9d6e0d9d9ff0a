package block

import (
	"slices"

	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/report"
)

// Window is the turns after a block.
type Window struct {
	*Block
	Turns []*timeline.Turn // Turns[0] is turn 1
	State report.WindowState
}

// Window returns the window of so many turns.
func (b *Block) Window(size int) Window {
	last := min(b.At+size, len(b.Branch.Turns)-1)
	w := Window{Block: b, Turns: b.Branch.Turns[b.At+1 : last+1], State: report.WindowOpen}
	switch stop := b.Branch; {
	case b.Later() > size, len(w.Turns) == size && (!stop.Unfinished || stop.HandedBack):
		w.State = report.WindowComplete
	case stop.HandedBack, len(w.Turns) > 0 && stop.EndsAt(last):
		w.State = report.WindowEnded
	case stop.Interrupted:
		w.State = report.WindowInterrupted
	}
	return w
}

// Step is a call, and the index of its turn in the branch. A call of another thread has the branch's latest turn before it.
type Step struct {
	*timeline.Call
	At int
}

// Steps returns the window's calls that fit.
func (w Window) Steps(fits func(*timeline.Call) bool) (steps []Step) {
	for i, t := range w.Turns {
		for _, c := range t.Calls {
			if fits(c) {
				steps = append(steps, Step{c, w.At + 1 + i})
			}
		}
	}
	return steps
}

// Touched returns the window's reads, those that are meant to be loaded too.
func (w Window) Touched() []Read {
	if i := slices.IndexFunc(w.reads, func(r Read) bool { return r.At > w.At+len(w.Turns) }); i >= 0 {
		return w.reads[:i]
	}
	return w.reads
}

// Reads returns the window's reads of some sets, or with none named, of all.
func (w Window) Reads(sets ...string) (reads []Read) {
	for _, r := range w.Touched() {
		if !r.Exempt && (len(sets) == 0 || slices.Contains(sets, r.Set)) {
			reads = append(reads, r)
		}
	}
	return reads
}

// Doubts returns the calls in the window that may have read some sets, or with none named, any.
func (w Window) Doubts(sets ...string) (doubts []Read) {
	for _, r := range w.doubts {
		if r.At <= w.At+len(w.Turns) && (len(sets) == 0 || slices.Contains(sets, r.Set)) {
			doubts = append(doubts, r)
		}
	}
	return doubts
}

// TokensOf returns what the calls behind some reads added.
func (w Window) TokensOf(reads []Read) (sum timeline.Tokens) {
	for i, r := range reads {
		if i == 0 || reads[i-1].Call != r.Call {
			sum = sum.Plus(w.Branch.Share(r.At, r.Call))
		}
	}
	return sum
}

// TokensTo returns how much the context grew from turn 1 to a step.
func (w Window) TokensTo(s Step) timeline.Tokens { return w.Branch.GrowthBetween(w.At+1, s.At) }

// Growth returns what the whole window added.
func (w Window) Growth() (sum timeline.Tokens) {
	sum.Partial = len(w.Turns) == 0 && w.State != report.WindowEnded
	for i := range w.Turns {
		sum = sum.Plus(w.Branch.Growth(w.At + 1 + i))
	}
	return sum
}

// Outcome returns what came of the block. sidestep, which may be nil, is that of its episode.
func (w Window) Outcome(sidestep *Step) report.Outcome {
	switch {
	case sidestep != nil && sidestep.At > w.At && sidestep.At <= w.At+len(w.Turns):
		return report.Bypassed
	case len(w.Steps(w.TakesRoute)) > 0:
		return report.Rerouted
	case slices.ContainsFunc(w.Steps(w.IsRetry), func(s Step) bool { return s.Answered && !w.IsRefused(s.Call) }):
		return report.Cleared
	case w.State == report.WindowOpen || w.State == report.WindowInterrupted:
		return report.Pending
	case !slices.ContainsFunc(w.Turns, func(t *timeline.Turn) bool { return len(t.Calls) > 0 }):
		return report.Stopped
	}
	return report.MovedOn
}
