package facts

// This file has the sums from which the bill is made.

// When is the day that a sum is for. Both fields are zero where the transcript gave no time.
type When struct {
	Day  string `db:"day"`  // in the report's time zone, as 2006-01-02
	Late bool   `db:"late"` // from the time on at which a comparison splits the history
}

// HookOn is a hook's command, which is empty where no record names it, and the event that it ran on.
type HookOn struct {
	Event   string `db:"event"`
	Command string `db:"command"`
}

// HookWait sums up the firings in which a hook was the slowest.
type HookWait struct {
	HookOn
	When
	Firings int `db:"firings"`
	Waited  int `db:"waited_ms"`
	Alone   int `db:"alone_ms"` // the part of Waited in which no other hook was still running
}

// Objections sums up either some objections of a hook, or some of the turns after them, which are all at one rate.
type Objections struct {
	HookOn
	When
	Repeat bool `db:"repeat"` // each came at the stop that the hook's last objection had led to
	Count  int  `db:"objections"`
	InARow int  `db:"in_a_row"` // the longest row of objections that one of these is in

	Turns     int    `db:"turns"`
	Took      *int   `db:"ms"`
	Estimated bool   `db:"estimated"` // their output is a share of a stream's total
	Model     string `db:"model"`
	Usage     Usage
	Billing   Billing
	Advisor   Advisor
}

// Injections sums up context that a hook added, and its use by turns at one rate. All sizes are in bytes.
type Injections struct {
	HookOn
	When
	Count int `db:"injections"`
	Size  int `db:"size"`

	Model     string `db:"model"` // empty for turns whose usage is unknown
	Billing   Billing
	Written5m int `db:"written_5m"`
	Written1h int `db:"written_1h"`
	Read      int `db:"read"`
}

// Approved is a call that a person or an SDK host let run.
type Approved struct {
	Call // with only the fields that the CLI decides by
	When
	Project  string `db:"project"`
	Reason   string `db:"approval_reason"` // why the CLI asked, where it says
	Guessed  bool   `db:"guessed"`         // no approval is recorded, and the call was only slow
	Waited   *int   `db:"waited_ms"`       // less the time of its hooks
	ToResult bool   `db:"to_result"`       // its start is not recorded, so Waited also has the time that it ran
}
