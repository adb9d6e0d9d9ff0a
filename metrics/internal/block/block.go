// Package block is the second stage. A branch, its refusals and a policy go in, and
// blocks come out, each with its route and what was read after it.
package block

import (
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/internal/shell"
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

	claims map[facts.CallKey]*Claim
	reads  []Read // as far as any window reaches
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
		for _, call := range turn.Calls {
			claim := f.Claims[call.CallKey]
			if claim == nil {
				continue
			}
			b := &Block{Claim: claim, Call: call, Branch: branch, At: at, claims: f.Claims}
			for _, e := range claim.Copies {
				if e.CallKey == call.CallKey {
					b.Error = e
				}
			}
			b.Route = f.Policy.RouteAfter(b.Guard, call.Does(), b.Refusal.NextAction, turn.ThreadCopy.AgentID != "")
			b.reads = f.Reader.Reads(branch, at+1, min(len(branch.Turns), at+1+f.Policy.Reach(b.Guard.Kind)))
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// Later returns how many turns follow b.
func (b *Block) Later() int { return len(b.Branch.Turns) - 1 - b.At + b.Branch.More }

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

// IsBypass reports whether c, another tool, wrote a file that the refused call was to write.
func (b *Block) IsBypass(c *timeline.Call) bool {
	wanted := b.Call.Does().Writes
	if len(wanted) == 0 || call.Family(c.Tool) == call.Family(b.Call.Tool) || b.IsRoute(c) {
		return false
	}
	return slices.ContainsFunc(b.Written(c), func(got shell.Write) bool {
		return slices.ContainsFunc(wanted, func(want shell.Write) bool { return shell.SameFile(want.Path, got.Path) })
	})
}

// Written returns the writes of c that took place. A command can write, and fail later.
func (b *Block) Written(c *timeline.Call) []shell.Write {
	switch {
	case !c.Answered || b.IsRefused(c):
		return nil
	case !c.Failed:
		return c.Does().Writes
	case strings.HasPrefix(c.ErrorText, "Exit code") && c.Does().IsShell:
		return c.Does().Written(c.ErrorText)
	}
	return nil
}
