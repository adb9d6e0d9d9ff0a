package tmb

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"bro-audit/internal/facts"
)

const (
	// ClockSlack allows for rows with whole seconds, and for a hook's own run time.
	ClockSlack = 10 * time.Second
	// costDelay is how much later a plugin may write a cost, which takes five turns to know.
	costDelay = 30 * time.Minute
	// nearest is how many errors on each side of a row's time are weighed.
	nearest = 16
)

// Source is who an error came from.
type Source int

// The sources.
const (
	NoGuard Source = iota // it is an ordinary failure
	Server
	Hook
	OtherGuard
)

// Error is an error of a transcript, which audit rows may describe.
type Error struct {
	Tool      string // without its server
	ToolUseID string
	SessionID string
	Agent     string
	Time      time.Time
	Source    Source

	Matches []Match // filled in by Correlate
}

// Match is a row that belongs to an error.
type Match struct {
	Row         *facts.AuditRow
	Approximate bool // by tool, agent and time
}

// kind keeps our own cost events apart, so that a block can have the plugin's too.
type kind struct {
	eventType string
	ours      bool
}

func kindOf(row *facts.AuditRow) kind { return kind{row.EventType, row.FromNode == facts.Emitter} }

func toolOf(row *facts.AuditRow) string {
	if i := strings.LastIndex(row.Tool, "__"); i >= 0 {
		return row.Tool[i+2:]
	}
	return row.Tool
}

func (e *Error) has(row *facts.AuditRow) bool {
	return slices.ContainsFunc(e.Matches, func(m Match) bool { return kindOf(m.Row) == kindOf(row) })
}

func (e *Error) distance(row *facts.AuditRow) time.Duration { return row.Time.Sub(e.Time).Abs() }

// fits reports whether the row's writer could have caused the error.
func (e *Error) fits(row *facts.AuditRow) bool {
	switch {
	case row.SessionID != "" && row.SessionID != e.SessionID:
		return false
	case e.Source == NoGuard:
		return row.EventType != facts.RecoveryCost
	case e.Source == Server:
		return row.EventType != hookDenied && (row.Agent == "" || e.Agent == "" || row.Agent == e.Agent)
	}
	return e.Source == Hook && row.EventType != facts.RecoveryCost && row.EventType != facts.ToolError
}

// Correlate gives each row to at most one error, and returns the refusals that are left.
// Rows are in time order, and errors with no time in the order in which they happened.
func Correlate(rows []*facts.AuditRow, errs []*Error) (unmatched []*facts.AuditRow) {
	byID, byTool := map[string][]*Error{}, map[string][]*Error{}
	for _, e := range slices.SortedStableFunc(slices.Values(errs), func(a, b *Error) int { return a.Time.Compare(b.Time) }) {
		byID[e.ToolUseID], byTool[e.Tool] = append(byID[e.ToolUseID], e), append(byTool[e.Tool], e)
	}
	var vague []*facts.AuditRow
	for _, row := range rows {
		switch candidates := byID[row.ToolUseID]; {
		case row.ToolUseID == "":
			vague = append(vague, row)
		case len(candidates) > 0: // more than one where a gateway reuses ids
			e := slices.MinFunc(candidates, func(a, b *Error) int {
				return cmp.Or(a.misfit(row)-b.misfit(row), cmp.Compare(a.distance(row), b.distance(row)))
			})
			e.Matches = append(e.Matches, Match{Row: row})
		case slices.Contains(RefusalEvents(), row.EventType):
			unmatched = append(unmatched, row)
		}
	}
	left := matchNearest(vague, byTool)
	left = matchInOrder(left, byTool, func(e *Error, row *facts.AuditRow) int { // first come, first served
		if row.EventType != facts.RecoveryCost || row.Time.IsZero() || e.Time.After(row.Time) {
			return 1
		}
		return min(0, cmp.Compare(costDelay, row.Time.Sub(e.Time)))
	})
	return append(unmatched, matchInOrder(left, byTool, func(e *Error, row *facts.AuditRow) int { // only their order is left to go by
		if e.Time.IsZero() || row.Time.IsZero() {
			return 0
		}
		return 1
	})...)
}

func (e *Error) misfit(row *facts.AuditRow) (n int) {
	if e.SessionID != row.SessionID {
		n += 2
	}
	if e.has(row) {
		n++
	}
	return n
}

// matchNearest pairs rows and errors of the same moment, the nearest first, and returns the other rows.
func matchNearest(rows []*facts.AuditRow, byTool map[string][]*Error) []*facts.AuditRow {
	type pair struct {
		row *facts.AuditRow
		err *Error
	}
	var pairs []pair
	for _, row := range rows {
		errs := byTool[toolOf(row)]
		i, _ := slices.BinarySearchFunc(errs, row.Time, func(e *Error, at time.Time) int { return e.Time.Compare(at) })
		for _, e := range errs[max(0, i-nearest):min(len(errs), i+nearest)] {
			if !e.Time.IsZero() && e.distance(row) <= ClockSlack && e.fits(row) {
				pairs = append(pairs, pair{row, e})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.err.distance(a.row), b.err.distance(b.row)) })
	used := map[*facts.AuditRow]bool{}
	for _, p := range pairs {
		if !used[p.row] && !p.err.has(p.row) {
			used[p.row], p.err.Matches = true, append(p.err.Matches, Match{p.row, true})
		}
	}
	return slices.DeleteFunc(rows, func(row *facts.AuditRow) bool { return used[row] })
}

// matchInOrder gives each row to the first free error that fits it, and returns the other
// rows. place says whether an error is too early for a row (-1), too late (1), or neither.
func matchInOrder(rows []*facts.AuditRow, byTool map[string][]*Error, place func(*Error, *facts.AuditRow) int) []*facts.AuditRow {
	type writer struct {
		kind
		tool, agent, session string
	}
	queues := map[writer][]*Error{}
	return slices.DeleteFunc(rows, func(row *facts.AuditRow) bool {
		key := writer{kindOf(row), toolOf(row), row.Agent, row.SessionID}
		queue, started := queues[key]
		if !started {
			queue = byTool[key.tool]
		}
		for len(queue) > 0 && (!queue[0].fits(row) || queue[0].has(row) || place(queue[0], row) < 0) {
			queue = queue[1:]
		}
		queues[key] = queue
		if len(queue) == 0 || place(queue[0], row) > 0 {
			return false
		}
		queue[0].Matches = append(queue[0].Matches, Match{row, true})
		return true
	})
}

// CountRefusals counts the refusals behind some rows. Two logs can have the same one.
func CountRefusals(rows []*facts.AuditRow) (n int) {
	latest := map[string]*Error{}
	for _, row := range slices.SortedStableFunc(slices.Values(rows), func(a, b *facts.AuditRow) int { return a.Time.Compare(b.Time) }) {
		e := latest[toolOf(row)]
		if e == nil || e.has(row) || e.distance(row) > ClockSlack {
			e, n = &Error{Time: row.Time}, n+1
			latest[toolOf(row)] = e
		}
		e.Matches = append(e.Matches, Match{Row: row})
	}
	return n
}
