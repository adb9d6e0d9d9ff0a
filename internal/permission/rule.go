// Package permission is a model of how Claude Code decides whether a tool call may run.
// Settings files and a call go in. Out comes allow, ask, deny or unknown, with the rule
// or the other reason. It follows CLI 2.1.358, whose lists are in cli.toml.
//
// It only reads: nothing in the settings is ever run.
package permission

import (
	"errors"
	"fmt"
	"strings"
)

// Rule is a permission rule, such as Bash(git push *).
type Rule struct {
	Tool    string
	Content string // what stands in the parentheses; "" for the whole tool
}

var (
	escaper   = strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`)
	unescaper = strings.NewReplacer(`\\`, `\`, `\(`, "(", `\)`, ")")
)

// ParseRule reads a rule as it is written in a settings file.
func ParseRule(text string) (Rule, error) {
	tool, rest, hasContent := strings.Cut(text, "(")
	content, closed := strings.CutSuffix(rest, ")")
	switch {
	case tool == "":
		return Rule{}, errors.New("it names no tool")
	case strings.ContainsAny(tool, " \t\n)"):
		return Rule{}, fmt.Errorf("%q is no tool's name; a rule looks like Bash(npm test)", tool)
	case hasContent && !closed:
		return Rule{}, errors.New("it does not end in a closing parenthesis")
	case hasContent && content == "":
		return Rule{}, fmt.Errorf("its parentheses are empty; write %s for the whole tool", tool)
	case content == "*":
		content = ""
	}
	return Rule{Tool: tool, Content: unescaper.Replace(content)}, nil
}

// String returns the rule as it is written in a settings file.
func (r Rule) String() string {
	if r.Content == "" {
		return r.Tool
	}
	return r.Tool + "(" + escaper.Replace(r.Content) + ")"
}

// Check returns an error if the rule can match no call.
func (r Rule) Check() error {
	if why := newEntry(r.String(), Deny, Project).Never; why != "" {
		return errors.New(why)
	}
	return nil
}

// Matches reports whether the rule covers the call, or any one part of its command.
// That is how a deny rule is read.
func (r Rule) Matches(c *Call) bool {
	return Settings{}.With(Deny, r, Project).Decide(c, Default).Outcome == Deny
}

// IsAboutOwnTool reports whether the rule names one tool that is no MCP server's.
func (r Rule) IsAboutOwnTool() bool {
	return kindOf(r.Tool) != mcpTool && !strings.Contains(r.Tool, "*")
}

// namesTool reports whether the rule is about a tool.
func (r Rule) namesTool(tool string, list Outcome) bool {
	name := currentName(r.Tool)
	if name == tool {
		return true
	}
	server, _, namesTools := strings.Cut(strings.TrimPrefix(name, "mcp__"), "__")
	isMCP := strings.HasPrefix(name, "mcp__")
	if !strings.Contains(name, "*") {
		return isMCP && !namesTools && strings.HasPrefix(tool, name+"__")
	}
	if list == Allow && (!isMCP || strings.Contains(server, "*")) {
		return false
	}
	return wildcardMatch(strings.Split(name, "*"), tool)
}

// currentName returns what a tool is called today.
func currentName(tool string) string {
	if name, ok := cli().Renamed[tool]; ok {
		return name
	}
	return tool
}

// wildcardMatch reports whether text is the pieces in order, with anything between them.
func wildcardMatch(pieces []string, text string) bool {
	if len(pieces) == 1 {
		return text == pieces[0]
	}
	rest, ok := strings.CutPrefix(text, pieces[0])
	for _, piece := range pieces[1 : len(pieces)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, piece)
		}
	}
	return ok && strings.HasSuffix(rest, pieces[len(pieces)-1])
}
