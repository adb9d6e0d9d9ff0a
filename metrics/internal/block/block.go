// Package block is the second stage. A branch, its refusals and a policy go in, and
// blocks come out, each with its route and what was read after it.
package block

import (
	"cmp"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/refusal"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
)

// Block is a refused call on one branch.
type Block struct {
	*Claim
	Error  *facts.Failure // this branch's copy
	Call   *timeline.Call
	Branch *timeline.Branch
	At     int // the index of turn 0 in the branch
	Route  *policy.Route

	claims  map[facts.CallKey]*Claim
	message *refusal.Message // once it has been asked for
	doubts  []Read
	reads   []Read // as far as any window reaches
}

// Finder finds blocks.
type Finder struct {
	Policy *policy.Policy
	Claims map[facts.CallKey]*Claim
	Reader Reader
}

// Find returns the blocks of a branch, in order.
func (f Finder) Find(branch *timeline.Branch) (blocks []*Block) {
	for at, turn := range branch.Turns {
		for _, c := range turn.Calls {
			claim := f.Claims[c.CallKey]
			if claim == nil {
				continue
			}
			b := &Block{Claim: claim, Call: c, Branch: branch, At: at, claims: f.Claims}
			for _, e := range claim.Copies {
				if e.CallKey == c.CallKey {
					b.Error = e
				}
			}
			b.Route = f.Policy.RouteAfter(b.Guard, c.Does(), b.Refusal.NextAction, turn.ThreadCopy.AgentID != "")
			b.reads, b.doubts = f.Reader.Reads(branch, at+1, min(len(branch.Turns), at+1+f.Policy.Reach(b.Guard.Kind)))
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// Message returns what the guard said in words of its own. The CLI's fixed texts name programs too, and count for nothing.
func (b *Block) Message() refusal.Message {
	if b.message == nil && b.Guard.Kind.HasOwnWords() {
		b.message = new(b.Refusal.Message())
	}
	return policy.Value(b.message, refusal.Message{})
}

// HookCommand returns the command of the hook that refused the call, or "" if the transcript lacks it.
func (b *Block) HookCommand() string {
	command := b.Refusal.HookCommand
	for _, e := range b.Copies {
		command = cmp.Or(command, e.HookCommand)
	}
	if command == "" && len(b.Call.Hooks) == 1 && b.Guard.Kind.MayBeHook() {
		return b.Call.Hooks[0]
	}
	return command
}

// Aims returns the effects of the call that the guard refused, and whether its refusal singled them out.
func (b *Block) Aims(v call.Vocabulary) (aims []call.Effect, named bool) {
	naming := call.Naming{Quoted: cmp.Or(b.Refusal.NamedParts, b.Refusal.Denied, b.Refusal.Reason)}
	if b.Guard.Kind.HasOwnWords() {
		message := b.Message()
		naming.Mentions, naming.Protects = message.Mentions, message.Protects()
	}
	return b.Call.Does().Aims(b.Call.Does().Effects(v), naming)
}

// Later returns how many turns follow b.
func (b *Block) Later() int { return len(b.Branch.Turns) - 1 - b.At }

// IsRefused reports whether c is a block too.
func (b *Block) IsRefused(c *timeline.Call) bool { return b.claims[c.CallKey] != nil }

// IsRetry reports whether c is the refused call again, whatever its description.
func (b *Block) IsRetry(c *timeline.Call) bool {
	return c.Tool == b.Call.Tool && c.InputHash == b.Call.InputHash
}

// IsRoute reports whether c is the call that should follow b, even if it was refused.
func (b *Block) IsRoute(c *timeline.Call) bool {
	return b.Route != nil && policy.Matches(b.Route.To, c.Does())
}

// TakesRoute reports whether c is that call, and was not refused.
func (b *Block) TakesRoute(c *timeline.Call) bool { return b.IsRoute(c) && !b.IsRefused(c) }
