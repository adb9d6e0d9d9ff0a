package episode

import (
	"path"
	"slices"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/internal/shell"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
)

// moment counts the calls of a course that have been taken.
type moment int

// history is what has happened in a course that matters to every episode: work, changes to files, and what people said.
type history struct {
	policy  *policy.Policy
	now     moment
	worked  moment                  // when work was last done
	changes map[string][]fileChange // the latest of each file, by its base name
	thrown  []moment                // when each of the policy's switches was last thrown

	spoke    moment       // when a person last spoke
	answered moment       // when one last said yes or no
	answer   facts.Stance // which of those
}

// fileChange is a write or a removal.
type fileChange struct {
	file    string
	when    moment
	removed bool
}

func newHistory(p *policy.Policy) *history {
	return &history{policy: p, changes: map[string][]fileChange{}, thrown: make([]moment, len(p.Switches))}
}

func (h *history) tick() { h.now++ }

func (h *history) notePerson(stance facts.Stance) {
	h.tick()
	h.spoke = h.now
	if stance != facts.Other {
		h.answered, h.answer = h.now, stance
	}
}

// leaveSince returns what people have said after a moment, or "". A yes holds until a no. After a no, other words may take it back.
func (h *history) leaveSince(then moment) facts.Stance {
	switch {
	case h.spoke <= then:
		return ""
	case h.answered > then && (h.answer == facts.Yes || h.answered == h.spoke):
		return h.answer
	}
	return facts.Other
}

// noteWork notes a call that could have fixed what a guard minded.
func (h *history) noteWork(later *laterCall) {
	if call.OutcomeOf(later.Exchange) != call.NotRun && slices.ContainsFunc(later.effects, isWork) {
		h.worked = h.now
	}
}

func isWork(e call.Effect) bool { return e.Weight >= call.Working }

// noteChanges notes the files that a call changed, and the switches that it threw.
func (h *history) noteChanges(c *timeline.Call) {
	if call.OutcomeOf(c.Exchange) == call.NotRun {
		return
	}
	for _, w := range c.Does().Written(c.Exchange) {
		h.noteChange(fileChange{file: w.Path, when: h.now})
	}
	for _, r := range c.Does().Removes {
		h.noteChange(fileChange{file: r.Path, when: h.now, removed: !r.Deep})
	}
	for i := range h.policy.Switches {
		if h.policy.Switches[i].IsThrownBy(c.Does()) {
			h.thrown[i] = h.now
		}
	}
}

func (h *history) noteChange(change fileChange) {
	const kept = 16 // of files with one name
	name := path.Base(change.file)
	others := slices.DeleteFunc(h.changes[name], func(old fileChange) bool { return old.file == change.file })
	h.changes[name] = append(others[max(0, len(others)-kept):], change)
}

// changeOf returns the change of a file after a moment, or the removal of its folder. The file can be a relative path.
func (h *history) changeOf(file string, then moment) (fileChange, bool) {
	for _, change := range h.changes[path.Base(file)] {
		if change.when > then && shell.SameFile(change.file, file) {
			return change, true
		}
	}
	for _, change := range h.changes[path.Base(path.Dir(file))] {
		if change.when > then && change.removed && shell.SameFile(change.file, path.Dir(file)) {
			return change, true
		}
	}
	return fileChange{}, false
}
