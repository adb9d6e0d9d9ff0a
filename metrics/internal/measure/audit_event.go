package measure

import (
	"cmp"
	"fmt"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// Audited is a middleware block's reads as the transcript has them, and the cost events that the audit logs have for it.
type Audited struct {
	Reads  int
	Open   bool // not all of the turns that count have been seen
	Events []*facts.AuditRow
}

// auditEvent is whether each middleware block has a cost event with the right count.
var auditEvent = Measure{
	Unit:      Blocks,
	Criterion: func(Rule) string { return "a correct " + facts.RecoveryCost + " event" },
	Survey: func(r Rule, e Evidence) *Result {
		if e.Audited == nil {
			return nil
		}
		result := &Result{Blocks: map[string]*Observation{}}
		for id, a := range e.Audited {
			if !a.Open {
				result.Blocks[id] = a.observe()
			} else if r.Level != policy.Warn {
				const why = "the five turns that the event counts have not all been seen"
				result.Blocks[id] = &Observation{State: report.WindowOpen, Why: why}
			}
		}
		return result
	},
}

func (a Audited) observe() *Observation {
	o := &Observation{State: report.WindowComplete}
	var said []string
	for _, event := range a.Events {
		o.Broken = o.Broken || policy.Value(event.Reads, -1) != a.Reads
		writer := cmp.Or(event.FromNode, "an unnamed writer")
		said = append(said, fmt.Sprintf("the event by %s counts %s", writer, words.Tokens(event.Reads, false)))
	}
	if len(said) == 0 {
		o.Broken, said = true, []string{"there is no " + facts.RecoveryCost + " event"}
	}
	o.Why = fmt.Sprintf("%s; the transcript has %s in five turns", strings.Join(said, ", "), words.Count(a.Reads, "read"))
	return o
}
