package permissions

import (
	"cmp"
	"context"
	"strings"

	"bro-audit/internal/permission"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

// History is the calls in a store's scope.
type History struct {
	Store   *queries.Store
	Display func(path string) string // how a transcript's path is shown
}

// pastCall is a call of a history, ready to be decided.
type pastCall struct {
	*queries.PastCall
	parsed *permission.Call
}

func (h History) each(ctx context.Context, visit func(pastCall)) error {
	return h.Store.PastCalls(ctx, func(stored *queries.PastCall) {
		parsed := permission.Of(&stored.Call)
		parsed.Project = stored.Project
		visit(pastCall{stored, parsed})
	})
}

// under decides the call in the mode that it was made in.
func (c pastCall) under(settings permission.Settings) permission.Decision {
	return settings.Decide(c.parsed, permission.Mode(c.Mode))
}

// recorded returns what the CLI's permission check decided. It is Unknown if the transcript
// does not say, or if a hook answered first.
func (c pastCall) recorded() permission.Outcome {
	denial, approval := c.Denial, c.Approval
	switch {
	case denial.Source == "hook", strings.HasPrefix(denial.Reason, "hook"), approval.Source == "hook", approval.ReasonType == "hook":
		return permission.Unknown
	case denial.Decision == "reject" && isByRule(denial.Reason) && denial.Kind != "user-rejected":
		return permission.Deny
	case denial.Decision == "reject", approval.ByPerson(), approval.ReasonType == "classifier":
		return permission.Ask
	case approval.Source != "":
		return permission.Allow
	}
	return permission.Unknown
}

// isByRule reads the reason that the CLI records with a refusal.
func isByRule(reason string) bool { return strings.HasPrefix(reason, "rule") }

// changed describes a call that had one outcome, and gets another decision.
func (h History) changed(c pastCall, before permission.Outcome, after permission.Decision) report.ChangedCall {
	changed := report.ChangedCall{
		ToolUseID: c.ToolUseID, SessionID: c.SessionID, File: h.Display(c.File), Line: c.Line, Time: report.OptionalTime(c.Time),
		Tool: c.Tool, Target: shown(cmp.Or(c.Command, c.Path)),
		Before: before, After: after.Outcome, Why: why(after),
	}
	if e := after.Rule(); e != nil {
		changed.Rule = new(shown(e.Text))
	}
	return changed
}
