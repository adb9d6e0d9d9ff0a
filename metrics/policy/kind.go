package policy

import "slices"

// Kind is a kind of guard.
type Kind string

// The kinds of guard.
const (
	Classifier      Kind = "classifier"
	Outage          Kind = "classifier_outage"
	PermissionRule  Kind = "permission_rule"
	Approval        Kind = "approval"
	Builtin         Kind = "builtin"
	MCPRole         Kind = "mcp_role"
	MCPPrecondition Kind = "mcp_precondition"
	Hook            Kind = "hook"
	User            Kind = "user"
	Unknown         Kind = "unknown"
	// None is for errors that look like refusals and are not.
	None Kind = "none"
)

// trait is something that is true of some kinds of guard. Each has a method of Kind, which explains it.
type trait uint

const (
	own trait = 1 << iota
	ownWords
	middleware
	mayBeHook
	configured
	undecided
	seesAll
)

type kindTraits struct {
	kind   Kind
	traits trait
}

var kinds = []kindTraits{
	{Classifier, own | configured | seesAll},
	{Outage, own | undecided | seesAll},
	{MCPRole, own | ownWords | middleware},
	{MCPPrecondition, own | ownWords | middleware},
	{Hook, own | ownWords | mayBeHook | configured},
	{PermissionRule, own | configured},
	{Approval, own | configured | undecided},
	{User, 0},
	{Builtin, 0},
	{Unknown, own | ownWords | mayBeHook | configured},
}

// Kinds lists the kinds of guard.
func Kinds() (list []Kind) {
	for _, row := range kinds {
		list = append(list, row.kind)
	}
	return list
}

func (k Kind) has(t trait) bool {
	return slices.ContainsFunc(kinds, func(row kindTraits) bool { return row.kind == k && row.traits&t != 0 })
}

// IsOwn reports whether somebody set such a guard up, and can change it. That is not so of
// a person's refusal, nor of the CLI's fixed guards.
func (k Kind) IsOwn() bool { return k.has(own) }

// HasOwnWords reports whether its owner words its refusals, so that they can say what to do next.
func (k Kind) HasOwnWords() bool { return k.has(ownWords) }

// IsMiddleware reports whether it is a gate inside an MCP server.
func (k Kind) IsMiddleware() bool { return k.has(middleware) }

// MayBeHook reports whether a hook can be behind it.
func (k Kind) MayBeHook() bool { return k.has(mayBeHook) }

// IsConfigured reports whether it is made of settings and scripts, which the agent could edit.
func (k Kind) IsConfigured() bool { return k.has(configured) }

// IsUndecided reports whether its refusal only means that nobody could be asked.
func (k Kind) IsUndecided() bool { return k.has(undecided) }

// SeesAll reports whether it judges every call by its meaning, whatever the tool and the wording.
func (k Kind) SeesAll() bool { return k.has(seesAll) }
