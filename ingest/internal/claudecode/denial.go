package claudecode

import (
	"cmp"
	"encoding/json"

	"bro-audit/internal/facts"
)

// decision is permissionDecision, which a stream spells in snake case.
type decision struct {
	Decision       string          `json:"decision"`
	Source         string          `json:"source"`
	ReasonCode     string          `json:"reasonCode"`
	ReasonType     string          `json:"reasonType"`
	StreamType     string          `json:"reason_type"`
	Category       string          `json:"classifierCategory"`
	RuleSource     string          `json:"ruleSource"`
	CircuitBreaker json.RawMessage `json:"circuitBreaker"`
}

// resultMeta is an item of a stream's tool_result_meta.
type resultMeta struct {
	ID        string   `json:"id"`
	Kind      string   `json:"non_execution_kind"`
	RefusedBy string   `json:"refused_by"`
	Decision  decision `json:"permission_decision"`
	Remedy    struct {
		Kind string `json:"kind"`
	} `json:"remedy"`
}

// denial reads the structured refusal fields of a result's record.
func (d *Decoder) denial(r *record, toolUseID string) (_ facts.Denial, err error) {
	meta := resultMeta{Kind: r.denialKind}
	if !r.decision.IsNull() {
		err = json.Unmarshal(r.decision, &meta.Decision)
	}
	if !r.resultMeta.IsNull() {
		var metas []resultMeta
		err = json.Unmarshal(r.resultMeta, &metas)
		for _, m := range metas {
			if m.ID == toolUseID {
				meta = m
			}
		}
	}
	dec, name := meta.Decision, d.names.keep
	reasonType := cmp.Or(dec.ReasonType, dec.StreamType, d.state.Run.Reasons[toolUseID])
	delete(d.state.Run.Reasons, toolUseID)
	return facts.Denial{
		Kind: name(meta.Kind), Decision: name(dec.Decision), Source: name(dec.Source), Reason: name(cmp.Or(dec.ReasonCode, reasonType)),
		RefusedBy: name(meta.RefusedBy), ReasonType: name(reasonType), Category: name(dec.Category), RuleSource: name(dec.RuleSource),
		CircuitBreaker: name(clip(cmp.Or(raw(dec.CircuitBreaker).Text(), string(dec.CircuitBreaker)), shortArg)), Remedy: name(meta.Remedy.Kind),
	}, err
}
