package timeline

import (
	"cmp"
	"slices"
	"time"
)

// inOrder sorts the turns of a session's threads by time, and numbers them. Times can be missing
// or run backwards, so within a file the order of the lines holds.
func inOrder(turns []*Turn) []*Turn {
	slices.SortStableFunc(turns, func(a, b *Turn) int {
		if a.ThreadCopy.FileID == b.ThreadCopy.FileID {
			return a.firstLine() - b.firstLine()
		}
		x, y := a.ThreadCopy, b.ThreadCopy
		return cmp.Or(cmp.Compare(x.Path, y.Path), cmp.Compare(x.Origin, y.Origin),
			x.Generation-y.Generation, cmp.Compare(x.FileID, y.FileID))
	})
	var clock time.Time
	for i, t := range turns {
		if i == 0 || turns[i-1].ThreadCopy.FileID != t.ThreadCopy.FileID {
			clock = time.Time{}
		}
		if at := cmp.Or(t.Time, t.end(), t.ThreadCopy.Start); at.After(clock) {
			clock = at
		}
		t.clock = clock
	}
	slices.SortStableFunc(turns, func(a, b *Turn) int { return a.clock.Compare(b.clock) })
	for i, t := range turns {
		t.Order = i
	}
	return turns
}

// firstLine returns the turn's line, or for one that the thread lacks, that of its first call.
func (t *Turn) firstLine() int {
	if t.Line == 0 && len(t.Calls) > 0 {
		return t.Calls[0].Line
	}
	return t.Line
}
