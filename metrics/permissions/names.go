package permissions

import (
	"slices"

	"bro-audit/internal/facts"
	"bro-audit/internal/hook"
	"bro-audit/internal/permission"
	"bro-audit/metrics/policy"
)

// RuleBehind returns the rule that matches a refused call today, and its file. The rule is nil
// if none does, or if no deny or ask rule refused the call. project is the folder that its thread started in.
func RuleBehind(settings permission.Settings, guard policy.Kind, denial facts.Denial, refused *facts.Call, project string) (rule *string, file string) {
	var lists []permission.Outcome
	switch {
	case guard == policy.PermissionRule:
		lists = []permission.Outcome{permission.Deny, permission.Ask}
	case guard == policy.Approval && (denial.Reason == "" || denial.Reason == "mode:dontAsk"), isByRule(denial.Reason):
		lists = []permission.Outcome{permission.Ask}
	}
	if len(lists) == 0 || len(settings.Rules) == 0 {
		return nil, ""
	}
	c := permission.Of(refused)
	c.Project = project
	e := settings.Decide(c, permission.Default).Rule()
	if e == nil || !slices.Contains(lists, e.List) {
		return nil, ""
	}
	return new(shown(e.Text)), e.File
}

// HooksFor returns the commands of the configured hooks that an event runs for a tool.
func HooksFor(settings permission.Settings, event, tool string) (commands []string) {
	for _, h := range settings.Hooks {
		if h.Event != event {
			continue
		}
		matcher, _ := hook.ParseMatcher(h.Matcher) // after an error it matches nothing
		if command := shown(h.Command); matcher.Matches(tool) && !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	return commands
}
