// Package audit matches the rows of a plugin's audit logs to the errors in the transcripts.
package audit

import (
	"slices"
	"time"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/internal/tmb"
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/describe"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/view"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// Matches is the audit logs, matched to the errors in scope.
type Matches struct {
	Summary report.AuditSummary
	Flaws   []report.Diagnostic
	events  map[string][]*facts.AuditRow // the cost events, by block
}

// Input is the audit logs, and what they are matched against beside the blocks.
type Input struct {
	Logs        []facts.AuditLog
	Rows        []facts.AuditRow
	Others      []*tmb.Error // the errors that are no blocks, since a row may be of one
	First, Last time.Time    // of the sessions, if only some were chosen
}

// Correlate gives each block its audit rows. It returns nil if there is no audit log.
func Correlate(blocks []*describe.Block, in Input, v view.View) *Matches {
	if len(in.Logs) == 0 {
		return nil
	}
	a := &Matches{events: map[string][]*facts.AuditRow{}}
	for _, log := range in.Logs {
		a.Summary.Logs = append(a.Summary.Logs, v.Path(log.Path))
	}
	var rows []*facts.AuditRow
	for i, row := range in.Rows {
		if row.Flaw != "" {
			a.Summary.Invalid++
			a.Flaws = append(a.Flaws, report.Diagnostic{File: v.Path(row.Source), Message: row.Flaw})
		} else {
			rows = append(rows, &in.Rows[i])
		}
	}
	var errs []*tmb.Error
	for _, b := range blocks {
		errs = append(errs, asError(b.Block))
	}
	errs = append(errs, in.Others...)

	unmatched := tmb.Correlate(rows, errs)
	for i, b := range blocks {
		a.attach(b.Block, errs[i].Matches, v)
	}
	// A log knows no sessions, only times.
	a.Summary.Unmatched = tmb.CountRefusals(slices.DeleteFunc(unmatched, func(row *facts.AuditRow) bool {
		isOutside := row.Time.Before(in.First.Add(-tmb.ClockSlack)) || row.Time.After(in.Last.Add(tmb.ClockSlack))
		return !v.InPeriod(row.Time) || !in.Last.IsZero() && isOutside
	}))
	return a
}

func asError(b *report.Block) *tmb.Error {
	e := &tmb.Error{
		Tool: call.BareTool(b.Tool), ToolUseID: b.ToolUseID, SessionID: b.SessionID,
		Time: policy.Value(b.Time, time.Time{}), Source: tmb.OtherGuard,
	}
	if b.RecoveryCost != nil {
		e.Source, e.Agent = tmb.Server, b.RecoveryCost.Agent
	} else if b.Guard.MayBeHook() {
		e.Source = tmb.Hook
	}
	return e
}

func (a *Matches) attach(b *report.Block, matches []tmb.Match, v view.View) {
	for _, m := range matches {
		if m.Approximate {
			a.Summary.Approximate++
		} else {
			a.Summary.Exact++
		}
		if m.Row.EventType == facts.RecoveryCost {
			a.events[b.ID] = append(a.events[b.ID], m.Row)
		}
		b.Audit = append(b.Audit, report.AuditMatch{
			EventType: m.Row.EventType, FromNode: m.Row.FromNode, Time: report.OptionalTime(m.Row.Time), Source: v.Path(m.Row.Source),
			Approximate: m.Approximate, Reads: m.Row.Reads, Summary: words.Clip(m.Row.Summary, report.MaxText),
		})
	}
}

// Of returns what the logs have for each middleware block, or nil if there are none.
func (a *Matches) Of(blocks []*describe.Block) map[string]measure.Audited {
	if a == nil {
		return nil
	}
	audited := map[string]measure.Audited{}
	for _, b := range blocks {
		if cost := b.RecoveryCost; cost != nil {
			audited[b.ID] = measure.Audited{Reads: cost.Reads, Open: cost.Open, Events: a.events[b.ID]}
		}
	}
	return audited
}
