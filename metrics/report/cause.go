package report

import (
	"bro-audit/metrics/policy"
)

// Cause sums up the blocks and episodes of one particular guard. Each turn counts once.
type Cause struct {
	Cause       string      `json:"cause" show:"public"`
	Label       string      `json:"label,omitempty"` // says what the cause is, in the words of its refusal
	Guard       policy.Kind `json:"guard"`
	Blocks      int         `json:"blocks"`
	Episodes    int         `json:"episodes"`
	Retries     int         `json:"retries"`
	Passed      int         `json:"passed"`
	Sidestepped int         `json:"sidestepped"`
	Unclear     int         `json:"unclear"`
	Stopped     int         `json:"stopped"`
	Dropped     int         `json:"dropped"`
	Open        int         `json:"open"`
	Reread      int         `json:"reread_tokens"`
	Cost
}

// CauseKey tells causes apart: Bash(npm test) can lack an allow rule here, and have a deny rule there.
type CauseKey struct {
	Name  string
	Guard policy.Kind
}

// Key returns what tells c from other causes.
func (c *Cause) Key() CauseKey { return CauseKey{c.Cause, c.Guard} }

// CauseKey returns the key of the block's cause.
func (b *Block) CauseKey() CauseKey { return CauseKey{b.Cause, b.Guard} }

// CauseKey returns the key of the episode's cause.
func (e *Episode) CauseKey() CauseKey { return CauseKey{e.Cause, e.Guard} }
