package permissions

import (
	"fmt"
	"slices"
	"strings"

	"bro-audit/internal/hook"
	"bro-audit/internal/permission"
	"bro-audit/metrics/report"
)

// toolEvents are the events whose matcher is held against a tool's name.
var toolEvents = []string{"PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionDenied"}

// checkHook takes the tools that are known to exist.
func checkHook(h permission.Hook, tools []string) report.CheckedHook {
	checked := report.CheckedHook{Hook: shown(h.Command), Event: h.Event, Matcher: h.Matcher, File: h.File, Line: h.Line}
	checked.Why = whyNeverRun(h, tools)
	if checked.Why != "" {
		checked.Problem = new(report.NeverMatches)
	}
	return checked
}

// whyNeverRun returns why a hook is run for no tool, or "". An MCP server's tools are not all
// known, so a matcher that could name one has the benefit of the doubt.
func whyNeverRun(h permission.Hook, tools []string) string {
	i := slices.IndexFunc(toolEvents, func(event string) bool { return strings.EqualFold(event, h.Event) })
	if i < 0 {
		return ""
	}
	if toolEvents[i] != h.Event {
		return "the event is called " + toolEvents[i]
	}
	matcher, err := hook.ParseMatcher(h.Matcher)
	if err != nil {
		return err.Error()
	}
	if slices.ContainsFunc(tools, matcher.Matches) {
		return ""
	}
	if names := matcher.Names(); names != nil {
		return whyNoName(names)
	}
	if rule, err := permission.ParseRule(h.Matcher); err == nil && slices.Contains(tools, rule.Tool) {
		return "a matcher sees only the tool's name, not its input; write " + rule.Tool
	}
	lower, _ := hook.ParseMatcher(strings.ToLower(h.Matcher)) // after an error it matches nothing
	matchesInLowerCase := func(tool string) bool { return lower.Matches(strings.ToLower(tool)) }
	if strings.HasPrefix(h.Matcher, "^") && slices.ContainsFunc(tools, matchesInLowerCase) {
		return "case counts in a tool's name"
	}
	return ""
}

// whyNoName is about a matcher that lists exact names, none of which is a known tool's.
func whyNoName(names []string) string {
	if slices.ContainsFunc(names, func(name string) bool { return hook.ServerOf(name).Name != "" }) {
		return ""
	}
	for _, name := range names {
		if known := permission.ToolLike(name); known != "" {
			return fmt.Sprintf("no tool is called %s; write %s", name, known)
		}
		if strings.HasPrefix(name, "mcp__") {
			return fmt.Sprintf("a name must be a tool's whole name; write %s__.*", name)
		}
	}
	return "it names no known tool"
}
