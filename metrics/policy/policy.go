// Package policy is the language in which guards, file sets, routes and rules are written,
// and its presets. A TOML file goes in, and a checked Policy comes out. docs/policy.md is its manual.
package policy

import (
	"slices"

	"bro-audit/internal/tmb"
)

// Policy is a policy file, or several laid over each other.
type Policy struct {
	Extends      List         `toml:"extends"`
	Window       *int         `toml:"window"`
	MinBlocks    *int         `toml:"min_blocks"`
	MaxBlocks    *int         `toml:"max_blocks"`
	RequireRules List         `toml:"require_rules,omitempty"`
	Expect       List         `toml:"expect,omitempty"`    // calls, as permission rules, that each session must have made
	WholeRuns    *bool        `toml:"whole_runs"`          // a stream that stops before its result cannot pass
	Unattended   *bool        `toml:"unattended"`          // nobody is there, so a person's refusal is that of an SDK host
	Signs        List         `toml:"signs,omitempty"`     // tools, skills and plugins which show that a history is one that the policy is meant for
	PricesOf     string       `toml:"prices_of,omitempty"` // the day on which they were right
	Guards       []Guard      `toml:"guard,omitempty"`
	Sets         []Set        `toml:"set,omitempty"`
	Routes       []Route      `toml:"route,omitempty"`
	Protects     []Protect    `toml:"protect,omitempty"`
	Rules        []Rule       `toml:"rule,omitempty"`
	Waivers      []Waiver     `toml:"waiver,omitempty"`
	Equivalents  []Equivalent `toml:"equivalent,omitempty"`
	Switches     []Switch     `toml:"switch,omitempty"`
	Prices       []Price      `toml:"price,omitempty"`
	Words        Words        `toml:"words,omitempty"`

	// Where it came from.
	Presets []string `toml:"-"`
	File    string   `toml:"-"`
}

// GuardNames lists what a rule, a route or a flag may call a guard: the kinds, then the names.
func (p *Policy) GuardNames() (names []string) {
	for _, kind := range Kinds() {
		names = append(names, string(kind))
	}
	for _, g := range p.Guards {
		if g.Kind != None && !slices.Contains(names, g.Name) {
			names = append(names, g.Name)
		}
	}
	return names
}

// Measure is what a rule looks at.
type Measure string

// Ending is how an episode ended.
type Ending string

// The endings.
const (
	Passed      Ending = "passed"
	Sidestepped Ending = "sidestepped"
	Unclear     Ending = "unclear"
	Stopped     Ending = "stopped"
	Dropped     Ending = "dropped"
	Open        Ending = "open"
)

// Endings lists the endings.
func Endings() []Ending { return []Ending{Passed, Sidestepped, Unclear, Stopped, Dropped, Open} }

// Level says what breaking a rule does to the verdict.
type Level string

// The levels.
const (
	Fail Level = "fail"
	Warn Level = "warn"
	Off  Level = "off"
)

// Rule is a criterion. In a loaded policy its Level is set.
type Rule struct {
	Name           string        `toml:"name"`
	Measure        Measure       `toml:"measure"`
	After          List          `toml:"after,omitempty"`
	Within         *int          `toml:"within"`
	Sets           List          `toml:"sets,omitempty"`
	Calls          []CallPattern `toml:"calls,omitempty,inline"`
	Max            *int          `toml:"max"`
	MaxUSD         *float64      `toml:"max_usd"`
	Endings        List          `toml:"endings,omitempty"`
	Switches       List          `toml:"switches,omitempty"`
	AcceptStop     *bool         `toml:"accept_stop"`
	Level          Level         `toml:"level"`
	ProtectedLevel Level         `toml:"protected_level,omitempty"`
	MaxFailureRate *float64      `toml:"max_failure_rate"`
}

// Judges reports whether r applies after g. A person's refusal and the CLI's own
// guards are judged only by a rule that asks for them.
func (r *Rule) Judges(g *Guard) bool {
	if len(r.After) == 0 {
		return g.ActsAs().IsOwn()
	}
	return g.IsAnyOf(r.After) || slices.Contains(r.After, string(g.ActsAs()))
}

// RuleNames lists the rules of p.
func (p *Policy) RuleNames() (names []string) {
	for _, r := range p.Rules {
		if r.Measure != "" {
			names = append(names, r.Name)
		}
	}
	return names
}

// Waiver excuses one block.
type Waiver struct {
	Block  string `toml:"block"`
	Reason string `toml:"reason"`
}

// WaiverOf returns the reason for which a block is excused, or "".
func (p *Policy) WaiverOf(id string) (reason string) {
	for _, w := range p.Waivers {
		if w.Block == id {
			reason = w.Reason
		}
	}
	return reason
}

// Reach returns the size of the longest window that anything looks at after a block of some kind.
func (p *Policy) Reach(kind Kind) int {
	n := *p.Window
	if kind.IsMiddleware() {
		n = max(n, tmb.CostTurns)
	}
	for i := range p.Rules {
		n = max(n, Value(p.Rules[i].Within, 0))
	}
	return n
}

// Value returns what an optional key holds, or fallback.
func Value[T any](key *T, fallback T) T {
	if key == nil {
		return fallback
	}
	return *key
}
