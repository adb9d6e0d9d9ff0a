package metrics

import (
	"math"
	"time"

	"bro-audit/metrics/internal/advice"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/internal/policy"
)

// Episode is the blocks of one thread that refuse the same aim, until that is settled.
type Episode struct {
	ID        string      `json:"id"` // that of its first block, as are the fields up to Tool
	ToolUseID string      `json:"tool_use_id"`
	Blocks    []string    `json:"blocks"`
	Guard     policy.Kind `json:"guard"`
	Cause     string      `json:"cause"`
	SessionID string      `json:"session_id"`
	AgentID   *string     `json:"agent_id"`
	File      string      `json:"file"`
	Line      int         `json:"line"`
	Time      *time.Time  `json:"time"`
	Project   string      `json:"project"`
	Origin    string      `json:"origin"`
	Tool      string      `json:"tool"`
	Aim       string      `json:"aim,omitempty"` // text
	Ending    Ending      `json:"ending"`
	Evidence  string      `json:"evidence"` // for the ending

	SettledBy     *string `json:"settled_by"`
	SidesteppedBy *string `json:"sidestepped_by"` // which can come after the route
	Person        bool    `json:"person"`         // someone typed a prompt before it was settled
	Retries       int     `json:"retries"`        // later calls with its aim, in any wording
	Standing      Verdict `json:"standing"`       // the worst of its blocks'

	Cost
	// What no earlier episode of its cause has counted, so that these add up.
	OwnTurns   int      `json:"own_turns"`
	OwnSeconds *float64 `json:"own_seconds"`
	OwnUSD     *float64 `json:"own_usd"`

	Steps []Step `json:"-"`

	lesson advice.Lesson
}

// Ending is how an episode ended: passed, sidestepped, stopped, dropped or open.
type Ending = policy.Ending

// Cost is what was spent until something was settled. A nil figure is unknown.
type Cost struct {
	Turns     int      `json:"turns"`
	Seconds   *float64 `json:"seconds"`
	Tokens    *Tokens  `json:"tokens"`
	USD       *float64 `json:"usd"`              // at API list prices
	Estimated bool     `json:"tokens_estimated"` // a stream gives only the sum of its output
	Unpriced  int      `json:"unpriced_turns"`
}

// Tokens is usage, by kind.
type Tokens struct {
	Input      int `json:"input"`
	CacheWrite int `json:"cache_write"`
	CacheRead  int `json:"cache_read"`
	Output     int `json:"output"`
}

// costOf words the cost of an episode, of which a figure is known only if all of it is.
func costOf(c episode.Cost) Cost {
	return figures(c, c.Untimed == 0, c.Uncounted == 0, c.Unpriced == 0)
}

// totalOf words a total, which has what is known of its turns.
func totalOf(c episode.Cost) Cost {
	some := func(missing int) bool { return missing == 0 || missing < c.Turns }
	return figures(c, some(c.Untimed), some(c.Uncounted), some(c.Unpriced))
}

func figures(c episode.Cost, timed, counted, priced bool) Cost {
	cost := Cost{Turns: c.Turns, Estimated: c.Estimated, Unpriced: c.Unpriced}
	if timed {
		cost.Seconds = new(math.Round(c.Time.Seconds()*10) / 10)
	}
	if u := c.Usage; counted {
		cost.Tokens = &Tokens{u.Input, u.CacheWrite5m + u.CacheWrite1h, u.CacheRead, u.Output}
	}
	if priced {
		cost.USD = new(c.USD())
	}
	return cost
}

// causeKey tells causes apart: Bash(npm test) can lack an allow rule here, and have a deny rule there.
type causeKey struct {
	name  string
	guard policy.Kind
}

func (e *Episode) key() causeKey { return causeKey{e.Cause, e.Guard} }
