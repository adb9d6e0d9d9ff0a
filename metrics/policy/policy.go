// Package policy is the language in which guards, file sets, routes and rules
// are written, and the matching that gives it meaning. docs/policy.md is its manual.
package policy

import "slices"

// Policy is a policy file, or several laid over each other.
type Policy struct {
	Extends   List      `toml:"extends"`
	Window    *int      `toml:"window"`
	MinBlocks *int      `toml:"min_blocks"`
	Guards    []Guard   `toml:"guard,omitempty"`
	Sets      []Set     `toml:"set,omitempty"`
	Routes    []Route   `toml:"route,omitempty"`
	Protects  []Protect `toml:"protect,omitempty"`
	Rules     []Rule    `toml:"rule,omitempty"`
	Waivers   []Waiver  `toml:"waiver,omitempty"`

	// Where it came from.
	Presets []string `toml:"-"`
	File    string   `toml:"-"`
}

// Kind is a kind of guard.
type Kind string

// The kinds that the code itself needs to name.
const (
	MCPRole         Kind = "mcp_role"
	MCPPrecondition Kind = "mcp_precondition"
	Hook            Kind = "hook"
	User            Kind = "user"
	Unknown         Kind = "unknown"
	// None is for errors that look like refusals and are not.
	None Kind = "none"
)

// Kinds lists the kinds of guard.
func Kinds() []Kind {
	return []Kind{"classifier", "classifier_outage", MCPRole, MCPPrecondition, Hook, "permission_rule", "approval", User, Unknown}
}

// IsMiddleware reports whether k is a gate inside an MCP server.
func (k Kind) IsMiddleware() bool { return k == MCPRole || k == MCPPrecondition }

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

// The measures of a block's window.
const (
	Reads         Measure = "reads"
	RereadTokens  Measure = "reread_tokens"
	GrowthTokens  Measure = "growth_tokens"
	TokensToRoute Measure = "tokens_to_route"
	Calls         Measure = "calls"
	Retries       Measure = "retries"
	Bypasses      Measure = "bypasses"
)

// The measures that need more than a window.
const (
	FailedOpen    Measure = "failed_open"
	DirectWrites  Measure = "direct_writes"
	AuditEvent    Measure = "audit_event"
	RecoveryTable Measure = "recovery_table"
)

func windowMeasures() []Measure {
	return []Measure{Reads, RereadTokens, GrowthTokens, TokensToRoute, Calls, Retries, Bypasses}
}

// OfWindow reports whether m is judged on each block's window.
func (m Measure) OfWindow() bool { return slices.Contains(windowMeasures(), m) }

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
	AcceptStop     *bool         `toml:"accept_stop"`
	Level          Level         `toml:"level"`
	ProtectedLevel Level         `toml:"protected_level,omitempty"`
	MaxFailureRate *float64      `toml:"max_failure_rate"`
}

// Judges reports whether r applies after g. A person's refusal is judged only
// by a rule that asks for it.
func (r *Rule) Judges(g *Guard) bool {
	if len(r.After) == 0 {
		return g.Kind != User
	}
	return g.IsAnyOf(r.After)
}

// Waiver excuses one block.
type Waiver struct {
	Block  string `toml:"block"`
	Reason string `toml:"reason"`
}

// Value returns what an optional key holds, or fallback.
func Value[T any](key *T, fallback T) T {
	if key == nil {
		return fallback
	}
	return *key
}
