package permission

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
)

// Call is a tool call, parsed once so that it can be decided under many settings.
type Call struct {
	Tool  string
	Parts []Part // of a shell command

	// Project is the folder that the session was started in. If it is "", the settings'
	// project stands in when the call was made inside it, and else the call's own folder.
	Project string
	// Live says that the call is about this machine as it is now, so links are followed.
	Live bool

	stored *facts.Call
	typed  shell.Typed
}

// Of parses a call.
func Of(stored *facts.Call) *Call {
	c := &Call{Tool: currentName(stored.Tool), stored: stored}
	if c.kind() == shellTool {
		c.typed = shell.AsTyped(stored.Command)
		for _, command := range c.typed.Commands {
			c.Parts = append(c.Parts, newPart(command))
		}
	}
	return c
}

// Written returns the call that is written as a rule is, such as Bash(git push) or Edit(src/a.go).
// The parentheses hold the tool's main input.
func Written(text, cwd string) (*facts.Call, error) {
	tool, rest, hasInput := strings.Cut(strings.TrimSpace(text), "(")
	input, closed := strings.CutSuffix(rest, ")")
	if hasInput && !closed || call.PublicName(tool) != tool {
		return nil, fmt.Errorf("%q is no call; write it as Bash(git push), Edit(src/a.go) or mcp__server__tool", text)
	}
	if like := ToolLike(tool); like != "" && like != tool {
		return nil, fmt.Errorf("no tool is called %s; write %s", tool, like)
	}
	c := &facts.Call{Tool: tool, Cwd: cwd}
	inputs := map[string]string{}
	switch kindOf(currentName(tool)) {
	case shellTool, opaqueShellTool:
		c.Command = input
	case readTool, editTool:
		c.Path = input
	case fetchTool:
		inputs["url"] = strings.Replace(input, "domain:", "https://", 1)
	case agentTool:
		inputs["subagent_type"] = input
	case skillTool:
		inputs["skill"], _, _ = strings.Cut(input, " ")
	default: // No rule looks at the input of another tool.
	}
	args, err := json.Marshal(inputs)
	c.Args = string(args)
	return c, err
}

func (c *Call) kind() toolKind { return kindOf(c.Tool) }

// whole returns the command as a rule without wildcards sees it.
func (c *Call) whole() []string { return []string{strings.TrimSpace(c.stored.Command)} }

// spellings returns what a deny or an ask rule with wildcards is held against: each part, and the command if it is
// one pipeline. Such a rule sees no redirection, here-document or comment, but it does see a here-string.
func (c *Call) spellings() (spellings []string) {
	var stages []string
	for _, p := range c.Parts {
		spellings = append(spellings, p.denied...)
		stages = append(stages, p.Text)
	}
	if c.typed.Pipeline {
		spellings = append(spellings, strings.Join(stages, " | "))
	}
	if len(c.Parts) == 1 && strings.Contains(c.stored.Command, "<<<") {
		spellings = append(spellings, c.whole()...)
	}
	return spellings
}

// input returns one of the call's short inputs, or "".
func (c *Call) input(name string) string {
	return call.Of(&facts.Call{Args: c.stored.Args, Path: c.stored.Path}, nil).Input(name)
}

// Part is a simple command within a shell command. Each needs an allow rule of its own.
type Part struct {
	Text  string   // what an allow rule is held against: as typed, less the harmless wrappers and variables
	Words []string // the words of Text, without their quotes

	words      []shell.TypedWord // the program and its arguments, after the harmless wrappers
	typed      shell.TypedCommand
	hasSetting bool     // it is given a variable that is not harmless
	allowed    []string // the spellings that an allow rule may match
	denied     []string // the spellings that a deny or an ask rule may match
}

func newPart(c shell.TypedCommand) Part {
	settings := c.Settings
	for len(settings) > 0 && isHarmlessSetting(settings[0]) {
		settings = settings[1:]
	}
	p := Part{typed: c, words: past(c.Words, isHarmless), hasSetting: len(settings) > 0}
	shown := p.words
	if p.hasSetting {
		shown = slices.Concat(settings, c.Words)
	}
	p.Text = asTyped(shown)
	p.Words = values(shown)
	p.allowed = slices.Compact([]string{p.Text, asTyped(slices.Concat(c.Settings, c.Words))})
	p.denied = slices.Clone(p.allowed)
	for words := c.Words; words != nil && len(p.denied) < maxSpellings; words = unwrap(words, isSeenThrough) {
		plain := values(words)
		p.denied = append(p.denied, asTyped(words), strings.Join(plain, " "))
		plain[0] = baseName(plain[0])
		p.denied = append(p.denied, strings.Join(plain, " "))
	}
	p.denied = slices.Compact(p.denied)
	return p
}

// maxSpellings bounds the work on a command that is nothing but wrappers.
const maxSpellings = 100

var harmlessValue = lazy.Regexp(`^[\w./:-]+$`)

func isHarmlessSetting(setting shell.TypedWord) bool {
	name, value, _ := strings.Cut(setting.Text, "=")
	return slices.Contains(cli().HarmlessVariables, name) && harmlessValue().MatchString(value)
}

// isPlain reports whether a word needs no quotes.
func isPlain(word string) bool { return !strings.ContainsAny(word, "\"'\\ \t\n$`;|&<>(){}*?[]~#") }

// asTyped spells a command as the CLI does for an allow rule. The program loses its quotes.
// A command that spans lines or uses a variable is put together again from its values.
func asTyped(words []shell.TypedWord) string {
	respell := slices.ContainsFunc(words, func(w shell.TypedWord) bool { return w.Variable || strings.Contains(w.Text, "\n") })
	var text strings.Builder
	for i, w := range words {
		if i > 0 {
			text.WriteString(cmp.Or(w.Gap, " "))
		}
		switch {
		case (respell || i == 0 && !strings.Contains(w.Text, "=")) && isPlain(w.Value) && w.Value != "":
			text.WriteString(w.Value)
		case respell:
			text.WriteString("'" + strings.ReplaceAll(w.Value, "'", `'\''`) + "'")
		default:
			text.WriteString(w.Text)
		}
	}
	return text.String()
}

func values(words []shell.TypedWord) []string {
	values := make([]string, len(words))
	for i, w := range words {
		values[i] = w.Value
	}
	return values
}

func baseName(program string) string { return program[strings.LastIndexByte(program, '/')+1:] }
