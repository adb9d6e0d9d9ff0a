package report

import "time"

// Hook sums up what one hook did on one event. Transcripts leave out most quiet
// successes, so there is no rate.
type Hook struct {
	Hook        string      `json:"hook" show:"public"`
	Label       string      `json:"label,omitempty"` // says what the hook is, by its command or its message
	Event       string      `json:"event" show:"name"`
	Blocks      int         `json:"blocks"`
	Objections  int         `json:"objections"`
	Failures    int         `json:"failures"`
	ExitCodes   []ExitCount `json:"exit_codes"` // of the failures
	Timeouts    int         `json:"timeouts"`
	TimedRuns   int         `json:"timed_runs"`
	Seconds     *float64    `json:"seconds"` // of the timed runs
	Slowest     *float64    `json:"slowest_seconds"`
	FirstFailed *time.Time  `json:"first_failed"`
	LastFailed  *time.Time  `json:"last_failed"`
	Slow        bool        `json:"slow"` // it timed out, or sessions waited long for it
	Command     string      `json:"command,omitempty"`
	Message     string      `json:"message,omitempty"` // of its last failure
}

// ExitCount is how often a hook failed with an exit code, which may be unknown.
type ExitCount struct {
	Code  *int `json:"code"`
	Count int  `json:"count"`
}
