package claudecode

import (
	"cmp"

	"bro-audit/internal/facts"
	"bro-audit/internal/jsonscan"
)

// decision is what the record of a result says about why its call ran, or did not.
type decision struct {
	facts.Denial
	grantScope string
}

// decisionOf reads the structured fields of a result's record. The Approval is empty unless the call was accepted.
func (d *Decoder) decisionOf(r *record, toolUseID string) (_ facts.Denial, approval facts.Approval, err error) {
	found := decision{Denial: facts.Denial{Kind: keep(r.denialKind)}}
	ok := found.read(r.decision)
	if !r.resultMeta.IsNull() {
		s := jsonscan.New(r.resultMeta)
		for range s.Items() {
			if meta := s.Raw(); member(meta, "id") == toolUseID {
				ok = found.read(meta)
			}
		}
		ok = ok && !s.Mismatch
	}
	if !ok {
		err = errShape
	}
	found.ReasonType = cmp.Or(found.ReasonType, d.state.Run.Reasons[toolUseID])
	found.Reason = cmp.Or(found.Reason, found.ReasonType)
	delete(d.state.Run.Reasons, toolUseID)
	if found.Decision == "accept" {
		approval = facts.Approval{
			Source: found.Source, ReasonType: found.ReasonType, RuleSource: found.RuleSource, Scope: found.grantScope,
		}
	}
	return found.Denial, approval, err
}

// read takes the members of a permissionDecision, or of an item of a stream's tool_result_meta,
// and reports whether they had the expected types.
func (d *decision) read(object raw) (ok bool) {
	if object.IsNull() {
		return true
	}
	ok = true
	s := jsonscan.New(object)
	for key := range s.Members() {
		switch key {
		case "non_execution_kind":
			d.Kind = keep(s.String())
		case "refused_by":
			d.RefusedBy = keep(s.String())
		case "remedy":
			d.Remedy = keep(member(s.Raw(), "kind"))
		case "permission_decision":
			ok = d.read(s.Raw())
		case "decision":
			d.Decision = keep(s.String())
		case "source":
			d.Source = keep(s.String())
		case "reasonCode":
			d.Reason = keep(s.String())
		case "reasonType", "reason_type":
			d.ReasonType = keep(s.String())
		case "classifierCategory":
			d.Category = keep(s.String())
		case "ruleSource", "rule_source":
			d.RuleSource = keep(s.String())
		case "grantScope", "grant_scope":
			d.grantScope = keep(s.String())
		case "circuitBreaker":
			d.CircuitBreaker = keep(clip(s.Raw().Scalar(), shortArg))
		}
	}
	return ok && !s.Mismatch
}
