package report

// BillKind is a way in which guards cost something.
type BillKind string

// The kinds of cost.
const (
	BillBlocks     BillKind = "blocks"     // the turns spent until a cause's episodes were settled
	BillObjections BillKind = "objections" // the turns that followed a hook's objections
	BillHookTime   BillKind = "hook_time"  // the wait for a hook
	BillInjected   BillKind = "injected"   // the context that a hook added
	BillPrompts    BillKind = "prompts"    // a person's time at permission prompts
)

// BillItem is what one cause or hook cost in one way.
type BillItem struct {
	Kind  BillKind `json:"kind"`
	Name  string   `json:"name" show:"public"` // of the cause or the hook
	Label string   `json:"label,omitempty"`
	Charge
}

// BillDay is the part of a BillItem that fell on one day, in the report's time zone.
type BillDay struct {
	Day  string   `json:"day" show:"public"`
	Kind BillKind `json:"kind"`
	Name string   `json:"name" show:"public"`
	Charge
}

// Charge is the figures of a bill. One that does not apply, or is unknown, is nil.
type Charge struct {
	Count     int      `json:"count"`
	Turns     *int     `json:"turns"`
	Seconds   *float64 `json:"seconds"`
	Tokens    *int     `json:"tokens"`
	USD       *float64 `json:"usd"`
	Estimated bool     `json:"estimated"`
}
