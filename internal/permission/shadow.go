package permission

import (
	"path"
	"slices"
	"strings"

	"bro-audit/internal/facts"
)

// anything stands for what a wildcard matches. No rule spells it out, so only another wildcard covers it.
const anything = "\uE000"

// Shadowing returns a rule of a stronger list that wins wherever e matches, or nil.
func (s Settings) Shadowing(e *Entry) *Entry {
	strength := []Outcome{Deny, Ask, Allow}
	for _, list := range strength[:slices.Index(strength, e.List)] {
		if stronger := s.find(list, func(other *Entry) bool { return s.covers(other, e) }); stronger != nil {
			return stronger
		}
	}
	return nil
}

// covers reports whether wide matches every call that narrow does.
func (s Settings) covers(wide, narrow *Entry) bool {
	tool := strings.ReplaceAll(currentName(narrow.Tool), "*", anything)
	isPathRule := narrow.Content != "" && (tool == "Read" || tool == "Edit")
	if kindOf(tool) == mcpTool && strings.Count(tool, "__") == 1 {
		tool += "__" + anything
	}
	switch {
	case wide.Content == "":
		return wide.namesTool(tool, wide.List) && !isPathRule // a rule for a path serves other tools too
	case narrow.Content == "" || currentName(wide.Tool) != tool:
		return false
	case isPathRule:
		return s.coversPaths(wide, narrow)
	case kindOf(tool) == fetchTool:
		return matchesHost(wide.Content, strings.ReplaceAll(strings.TrimPrefix(narrow.Content, "domain:"), "*", anything))
	case kindOf(tool) != shellTool:
		return wide.Content == narrow.Content
	}
	for _, command := range []string{strings.Join(narrow.command.pieces, anything), narrow.command.alone} {
		alone := question{Settings: Settings{Rules: []*Entry{wide}}, call: Of(&facts.Call{Tool: tool, Command: command})}
		if command != "" && alone.stoppingRule(wide.List) == nil {
			return false
		}
	}
	return true
}

func (s Settings) coversPaths(wide, narrow *Entry) bool {
	if narrow.path.negated || wide.path.negated || len(s.exceptionsTo(wide)) > 0 {
		return false
	}
	at := s.siteOf(&Call{stored: &facts.Call{}})
	for _, folders := range []string{"", anything + "/" + anything} {
		example := strings.ReplaceAll(narrow.path.glob, "**", folders)
		example = strings.NewReplacer("*", anything+anything, "?", anything).Replace(example)
		if !wide.path.covers(path.Join(narrow.path.root(at), example, anything), at, nil) {
			return false
		}
	}
	return true
}
