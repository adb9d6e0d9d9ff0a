package live

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"bro-audit/queries"
	"bro-audit/reports"
)

// loop is the refusal of one aim at which a loop is flagged.
const loop = 3

// told is what was last said of a block.
type told struct{ session, result string }

// tell prints what is new in r. The first report is history, and is only summed up.
func (w *watching) tell(r *report.Report) (err error) {
	prose := w.Out
	if w.Format == "json" { // every line of stdout is a block or an episode
		prose = w.Err
	}
	history := w.told == nil
	if history {
		w.told = map[string]told{}
	}
	isNew := func(key string, holds bool) bool {
		fresh := holds && !w.flagged[key]
		if fresh {
			w.flagged[key] = true
		}
		return fresh && !history
	}

	for _, b := range r.Blocks {
		if w.hasChanged(b) && !history {
			err = errors.Join(err, reports.BlockEvent(w.Out, w.Format, b, w.Style))
			if len(w.AuditLogs) > 0 && !slices.Contains(w.awaited, b.SessionID) {
				w.awaited = append(w.awaited, b.SessionID)
			}
		}
	}
	for _, e := range r.Episodes {
		if isNew("loop "+e.ID, len(e.Blocks) >= loop) {
			err = errors.Join(err, reports.EpisodeEvent(w.Out, w.Format, "loop", e, w.Style))
		}
		if isNew("sidestep "+e.ID, e.SidesteppedBy != nil) {
			err = errors.Join(err, reports.EpisodeEvent(w.Out, w.Format, "sidestep", e, w.Style))
		}
	}
	for _, f := range r.Findings {
		// A hook that fails on every call is told of once in a session.
		if isNew(f.Rule+cmp.Or(f.Cause, f.ToolUseID)+f.SessionID+f.Message+fmt.Sprint(f.Paths), true) {
			err = errors.Join(err, reports.FindingEvent(prose, f, w.Style))
		}
	}
	if history {
		return reports.History(prose, r, w.Style)
	}
	for _, d := range r.Diagnostics {
		if d.Message != queries.IncompleteLine { // which is how a file looks while it is written
			w.warnOnce("%s:%d: %s", d.File, d.Line, d.Message)
		}
	}
	return err
}

// hasChanged reports whether b's result differs from what was last told, and notes it as told.
func (w *watching) hasChanged(b *report.Block) bool {
	before := w.told[b.ID]
	w.told[b.ID] = told{b.SessionID, fmt.Sprint(b.Guard, b.Window, b.Outcome, b.Retries, len(b.Reads), len(b.Audit),
		policy.Value(b.RereadTokens, -1), policy.Value(b.TokensToRoute, -1), b.FailedRules, b.WarnedRules)}
	return w.told[b.ID].result != before.result
}
