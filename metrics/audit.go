package metrics

import (
	"slices"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/internal/tmb"
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/policy"
)

// AuditSummary says how the audit logs and the transcripts agree.
type AuditSummary struct {
	Logs        []string `json:"logs"`
	Exact       int      `json:"exact_matches"`
	Approximate int      `json:"approximate_matches"`
	Unmatched   int      `json:"unmatched_refusals"` // in a log, and in no transcript
	Invalid     int      `json:"invalid_rows"`
}

// AuditMatch is an audit row that belongs to a block.
type AuditMatch struct {
	EventType   string     `json:"event_type"`
	FromNode    string     `json:"from_node"`
	Time        *time.Time `json:"time"`
	Source      string     `json:"source"`
	Approximate bool       `json:"approximate"` // matched by tool, agent and time
	Reads       *int       `json:"additional_reads_in_next_5_turns,omitempty"`
	Summary     string     `json:"summary,omitempty"` // text
}

// auditing is the audit logs, matched to the errors in scope.
type auditing struct {
	summary AuditSummary
	flaws   []Diagnostic
	events  map[string][]*facts.AuditRow // the cost events, by block
}

// correlate gives each block its audit rows. It returns nil if there is no audit log.
func correlate(blocks []*judgedBlock, stock inventory, opts Options) *auditing {
	if len(stock.logs) == 0 {
		return nil
	}
	a := &auditing{events: map[string][]*facts.AuditRow{}}
	for _, log := range stock.logs {
		a.summary.Logs = append(a.summary.Logs, opts.display(log.Path))
	}
	var rows []*facts.AuditRow
	for i, row := range stock.auditRows {
		if row.Flaw != "" {
			a.summary.Invalid, a.flaws = a.summary.Invalid+1, append(a.flaws, Diagnostic{File: opts.display(row.Source), Message: row.Flaw})
		} else {
			rows = append(rows, &stock.auditRows[i])
		}
	}
	var errs []*tmb.Error
	for _, b := range blocks {
		errs = append(errs, b.asError())
	}
	for _, other := range stock.others { // a row may be of an ordinary error
		e := other.Evidence
		errs = append(errs, &tmb.Error{Tool: policy.BareTool(e.Tool), ToolUseID: e.ToolUseID, SessionID: stock.threads[e.Thread].SessionID, Time: e.Time})
	}

	unmatched := tmb.Correlate(rows, errs)
	for i, b := range blocks {
		a.attach(b.Block, errs[i].Matches, opts)
	}
	// A log knows no sessions, only times.
	first, last := stock.period()
	bySession := len(opts.Scope.Sessions)+len(opts.Scope.Projects)+opts.Scope.Last > 0
	a.summary.Unmatched = tmb.CountRefusals(slices.DeleteFunc(unmatched, func(row *facts.AuditRow) bool {
		return !opts.inPeriod(row.Time) || bySession && (row.Time.Before(first.Add(-tmb.ClockSlack)) || row.Time.After(last.Add(tmb.ClockSlack)))
	}))
	return a
}

func (b *Block) asError() *tmb.Error {
	e := &tmb.Error{Tool: policy.BareTool(b.Tool), ToolUseID: b.ToolUseID, SessionID: b.SessionID, Time: policy.Value(b.Time, time.Time{}), Source: tmb.OtherGuard}
	if b.RecoveryCost != nil {
		e.Source, e.Agent = tmb.Server, b.RecoveryCost.Agent
	} else if b.Guard == policy.Hook || b.Guard == policy.Unknown {
		e.Source = tmb.Hook
	}
	return e
}

func (a *auditing) attach(b *Block, matches []tmb.Match, opts Options) {
	for _, m := range matches {
		if m.Approximate {
			a.summary.Approximate++
		} else {
			a.summary.Exact++
		}
		if m.Row.EventType == facts.RecoveryCost {
			a.events[b.ID] = append(a.events[b.ID], m.Row)
		}
		b.Audit = append(b.Audit, AuditMatch{
			EventType: m.Row.EventType, FromNode: m.Row.FromNode, Time: optionalTime(m.Row.Time), Source: opts.display(m.Row.Source),
			Approximate: m.Approximate, Reads: m.Row.Reads, Summary: words.Clip(m.Row.Summary, maxText),
		})
	}
}

// of returns what the logs have for each middleware block, or nil if there are none.
func (a *auditing) of(blocks []*judgedBlock) map[string]measure.Audited {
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

// CostEvents returns the event of each middleware block whose five turns are known.
// One whose transcript has no times is dated now.
func (r *Report) CostEvents(now time.Time) (events []facts.CostEvent) {
	for _, b := range r.Blocks {
		if cost := b.RecoveryCost; cost != nil && !cost.Open {
			events = append(events, facts.CostEvent{
				BlockID: b.ID, Time: policy.Value(b.Time, now),
				Content: facts.CostContent{
					Tool: policy.BareTool(b.Tool), Agent: cost.Agent, Reads: cost.Reads, ToolUseID: b.ToolUseID, SessionID: b.SessionID,
				},
			})
		}
	}
	return events
}
