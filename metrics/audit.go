package metrics

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/internal/words"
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

const (
	// clockSlack allows for rows with whole seconds, and for a hook's own run time.
	clockSlack = 10 * time.Second
	// costDelay is how much later a plugin may write a cost, which takes five turns to know.
	costDelay = 30 * time.Minute
)

func refusalEvents() []string {
	return []string{facts.RecoveryCost, facts.ToolError, "hook_denied", "containment_denied", "agent_arg_mismatch"}
}

// suspect is an error of a transcript that audit rows may describe.
type suspect struct {
	block   *Block // nil if it is no block
	tool    string
	time    time.Time
	session string
	taken   []string // the kinds of row that it has
}

// kind keeps our own cost events apart, so that a block can have the plugin's too.
func kind(row *facts.AuditRow) string {
	return fmt.Sprint(row.EventType, row.FromNode == facts.Emitter)
}

// correlate gives each audit row to at most one block, or to one of the other errors.
func (j *judge) correlate(ctx context.Context, others []*failure) error {
	if len(j.logs) == 0 {
		return nil
	}
	rows, err := j.store.AuditRows(ctx, refusalEvents())
	if err != nil {
		return err
	}
	j.report.Audit = &AuditSummary{}
	for _, log := range j.logs {
		j.report.Audit.Logs = append(j.report.Audit.Logs, j.display(log.Path))
	}

	byID, byTool := map[string][]*suspect{}, map[string][]*suspect{}
	add := func(s *suspect, toolUseID string) {
		byID[toolUseID], byTool[s.tool] = append(byID[toolUseID], s), append(byTool[s.tool], s)
	}
	for _, c := range j.cases {
		add(&suspect{block: c.Block, tool: policy.BareTool(c.Tool), time: c.refusal.Time, session: c.SessionID}, c.ToolUseID)
	}
	for _, f := range others {
		e := f.evidence
		add(&suspect{tool: policy.BareTool(e.Tool), time: e.Time, session: j.threads[e.Thread].SessionID}, e.ToolUseID)
	}

	var vague, unmatched []*facts.AuditRow
	for i := range rows {
		row := &rows[i]
		isRefusal := slices.Contains(refusalEvents(), row.EventType)
		switch candidates := byID[row.ToolUseID]; {
		case row.Flaw != "":
			j.report.Audit.Invalid++
			j.report.Diagnostics = append(j.report.Diagnostics, Diagnostic{File: j.display(row.Source), Message: row.Flaw})
		case row.ToolUseID == "":
			vague = append(vague, row)
		case len(candidates) > 0: // more than one where a gateway reuses ids
			j.match(row, slices.MinFunc(candidates, func(a, b *suspect) int {
				return cmp.Or(compareBool(b.session == row.SessionID, a.session == row.SessionID),
					compareBool(a.has(row), b.has(row)), cmp.Compare(a.distance(row), b.distance(row)))
			}), false)
		case isRefusal:
			unmatched = append(unmatched, row)
		}
	}
	j.countUnmatched(append(unmatched, j.matchByTime(vague, byTool)...))
	return nil
}

// matchByTime pairs the nearest rows and errors first, and returns the rows that are left.
func (j *judge) matchByTime(rows []*facts.AuditRow, byTool map[string][]*suspect) (left []*facts.AuditRow) {
	type pair struct {
		row     *facts.AuditRow
		suspect *suspect
		rank    time.Duration
	}
	var pairs []pair
	for _, row := range rows {
		for _, s := range byTool[policy.BareTool(row.Tool)] {
			switch delay := row.Time.Sub(s.time); {
			case !s.fits(row):
			case s.time.IsZero() || row.Time.IsZero(): // only their order is left to go by
				pairs = append(pairs, pair{row, s, 2 * costDelay})
			case delay.Abs() <= clockSlack:
				pairs = append(pairs, pair{row, s, delay.Abs()})
			case row.EventType == facts.RecoveryCost && delay > 0 && delay <= costDelay: // first come, first served
				pairs = append(pairs, pair{row, s, costDelay})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.rank, b.rank) })
	used := map[*facts.AuditRow]bool{}
	for _, p := range pairs {
		if !used[p.row] && !p.suspect.has(p.row) {
			used[p.row] = true
			j.match(p.row, p.suspect, true)
		}
	}
	return slices.DeleteFunc(rows, func(row *facts.AuditRow) bool { return used[row] })
}

func (s *suspect) has(row *facts.AuditRow) bool { return slices.Contains(s.taken, kind(row)) }

func (s *suspect) distance(row *facts.AuditRow) time.Duration { return row.Time.Sub(s.time).Abs() }

// fits reports whether the row's writer could have caused the error.
func (s *suspect) fits(row *facts.AuditRow) bool {
	fromServer := row.EventType == facts.RecoveryCost || row.EventType == facts.ToolError
	switch b := s.block; {
	case row.SessionID != "" && row.SessionID != s.session:
		return false
	case b == nil:
		return row.EventType != facts.RecoveryCost
	case b.Guard.IsMiddleware():
		return row.EventType != "hook_denied" && (row.Agent == "" || b.RecoveryCost.Agent == "" || row.Agent == b.RecoveryCost.Agent)
	default:
		return !fromServer && (b.Guard == policy.Hook || b.Guard == policy.Unknown)
	}
}

func (j *judge) match(row *facts.AuditRow, s *suspect, approximate bool) {
	if s.taken = append(s.taken, kind(row)); s.block == nil {
		return
	}
	if approximate {
		j.report.Audit.Approximate++
	} else {
		j.report.Audit.Exact++
	}
	s.block.Audit = append(s.block.Audit, AuditMatch{
		EventType: row.EventType, FromNode: row.FromNode, Time: optionalTime(row.Time), Source: j.display(row.Source),
		Approximate: approximate, Reads: row.Reads, Summary: words.Clip(row.Summary, maxText),
	})
}

// countUnmatched counts the refusals behind the rows that no error has. Two logs
// can have the same one, and a log knows no sessions, only times.
func (j *judge) countUnmatched(rows []*facts.AuditRow) {
	var first, last time.Time
	for _, t := range j.threads {
		if first.IsZero() || !t.Start.IsZero() && t.Start.Before(first) {
			first = t.Start
		}
		if t.End.After(last) {
			last = t.End
		}
	}
	bySession := len(j.Scope.Sessions)+len(j.Scope.Projects)+j.Scope.Last > 0
	slices.SortStableFunc(rows, func(a, b *facts.AuditRow) int { return a.Time.Compare(b.Time) })
	latest := map[string]*suspect{}
	for _, row := range rows {
		if !j.inPeriod(row.Time) || bySession && (row.Time.Before(first.Add(-clockSlack)) || row.Time.After(last.Add(clockSlack))) {
			continue
		}
		tool := policy.BareTool(row.Tool)
		if s := latest[tool]; s == nil || s.has(row) || s.distance(row) > clockSlack {
			latest[tool] = &suspect{time: row.Time}
			j.report.Audit.Unmatched++
		}
		latest[tool].taken = append(latest[tool].taken, kind(row))
	}
	if n := j.report.Audit.Unmatched; n > 0 {
		j.warn("the audit logs have %s that no transcript has, so transcripts are missing", words.Count(n, "refusal"))
	}
}

func observeAuditEvent(r *policy.Rule, c *blockCase) *observation {
	cost := c.RecoveryCost
	switch {
	case cost == nil, cost.Open && r.Level == policy.Warn:
		return nil
	case cost.Open:
		return &observation{state: Open, why: "the five turns that the event counts have not all been seen"}
	}
	o := &observation{state: Complete}
	var said []string
	for _, m := range c.Audit {
		if m.EventType == facts.RecoveryCost {
			o.broken = o.broken || policy.Value(m.Reads, -1) != cost.Reads
			said = append(said, fmt.Sprintf("the event by %s counts %s", cmp.Or(m.FromNode, "an unnamed writer"), words.Tokens(m.Reads, false)))
		}
	}
	if len(said) == 0 {
		o.broken, said = true, []string{"there is no " + facts.RecoveryCost + " event"}
	}
	o.why = fmt.Sprintf("%s; the transcript has %s in five turns", strings.Join(said, ", "), words.Count(cost.Reads, "read"))
	return o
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
