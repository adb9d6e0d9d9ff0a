package call

import (
	"path"
	"slices"
	"strings"

	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
)

// Effect is one thing that a call does: an action and its target. A compound command has several.
type Effect struct {
	Action string // Read, Write or Remove; or else a program with its subcommands, a tool, or an equivalent's name
	File   string // the target of those three. It can be a glob, or have a computed part.
	Means  string // the tool or program that does it, or InlineScript
	Part   int    // the index of its command, or -1
	Weight Weight

	Deep       bool // File is a folder, and any file below it may be affected
	Recursive  bool // File may be a folder, and then all below it is affected
	Indirect   bool // the call names a copy of File, or a link to it
	Equivalent bool // Action is the name of an equivalent

	target target // of any other action
}

// The actions on a file.
const (
	Read       = "read"
	Write      = "write"
	Remove     = "remove"
	ChangeMode = "change the mode of"
)

// InlineScript is the means of whatever python -c and its like do.
const InlineScript = "an inline script"

// Command returns the command at an index, or an empty one for an effect that has none.
func (c *Call) Command(part int) shell.Command {
	if part < 0 || part >= len(c.Commands) {
		return shell.Command{Words: []string{":"}, Parent: -1}
	}
	return c.Commands[part]
}

// Typed returns the index of the typed command that ran the one at an index, which may be that one.
func (c *Call) Typed(part int) int {
	for part >= 0 && c.Command(part).Parent >= 0 && c.Command(part).Parent < part {
		part = c.Command(part).Parent
	}
	return part
}

// Effects returns what the call does. There is at least one.
func (c *Call) Effects(v Vocabulary) (effects []Effect) {
	for _, r := range c.Reads {
		effect := c.onFile(Read, r.Path, r.By, Looking)
		effect.Deep, effect.Indirect = r.Search, r.Indirect
		effects = append(effects, effect)
	}
	for _, r := range c.Removes {
		effect := c.onFile(Remove, r.Path, r.By, Changing)
		effect.Deep, effect.Recursive, effect.Indirect = r.Deep, r.Recursive, r.Indirect
		effects = append(effects, effect)
	}
	for _, w := range c.Writes {
		effect := c.onFile(Write, w.Path, w.By, c.writeWeight(v, w))
		effect.Deep, effect.Indirect = w.Deep, w.Indirect
		if w.Mode {
			effect.Action = ChangeMode
		}
		effects = append(effects, effect)
	}
	explained := c.explained()
	for part := range c.Commands {
		if effect, ok := c.commandEffect(v, part, explained[part]); ok {
			effects = append(effects, effect)
		}
	}
	if len(effects) == 0 {
		return []Effect{c.toolEffect(v)}
	}
	return effects
}

func (c *Call) onFile(action, file string, part int, weight Weight) Effect {
	effect := Effect{Action: action, File: file, Means: BareTool(c.Tool), Part: -1, Weight: weight}
	if c.IsShell && part >= 0 && part < len(c.Commands) {
		effect.Part, effect.Means = part, meansOf(c.Commands[part])
	}
	return effect
}

func meansOf(command shell.Command) string {
	if shell.RunsScripts(command.Words[0]) && !isScriptOnDisk(command.Words) {
		return InlineScript
	}
	return command.Words[0]
}

func isScriptOnDisk(words []string) bool {
	return len(words) > 1 && shell.RunsScripts(words[0]) && (words[1] == "-m" || !strings.HasPrefix(words[1], "-"))
}

// explained tells for each command whether other effects say what it does: it acts on files, or runs other commands.
func (c *Call) explained() []bool {
	explained := make([]bool, len(c.Commands))
	mark := func(part int) {
		if part >= 0 && part < len(explained) {
			explained[part] = true
		}
	}
	for _, r := range c.Reads {
		mark(r.By)
	}
	for _, r := range c.Removes {
		mark(r.By)
	}
	for _, w := range c.Writes {
		if !w.Redirected {
			mark(w.By)
		}
	}
	for _, command := range c.Commands {
		if command.Remote == "" {
			mark(command.Parent)
		}
	}
	return explained
}

// commandEffect returns the effect of a command, unless the call's other effects say all that it does.
func (c *Call) commandEffect(v Vocabulary, part int, explained bool) (e Effect, ok bool) {
	command := c.Commands[part]
	words := shell.InOneSpelling(command.Words)
	e = Effect{Action: words[0], Means: meansOf(command), Part: part, Weight: weightOf(v, command, words)}
	args := words[1:]
	equivalence, isEquivalent := v.Equivalent(c, &command)
	switch {
	case command.DryRun:
		e.Action, e.Weight = "a dry run of "+words[0], Looking
	case isEquivalent:
		e.Action, e.Equivalent = equivalence.Name, true
		e.Means = strings.TrimSpace(words[0] + " " + equivalence.Form)
		args = slices.DeleteFunc(slices.Clone(args), func(word string) bool { return slices.Contains(equivalence.Words, word) })
		e.Weight = equivalentWeight(v, e.Action, e.Weight)
	case e.Means == InlineScript:
		if explained && !command.Unknown {
			return e, false
		}
		e.Action, args = "run a script", nil
	case shell.IsFileTool(words) && !isScriptOnDisk(words) && command.Remote == "":
		if explained {
			return e, false
		}
		if command.OnlyLooks() { // as wc does
			e.Weight = min(e.Weight, Listing)
		}
	default:
		if isScriptOnDisk(words) { // whichever interpreter runs it
			words = slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return word == "-m" })
			words = append(words, "")
			words[0] = strings.ToLower(path.Base(words[0]))
			e.Means = words[0]
		}
		action := 1 + len(subcommands(v, words))
		e.Action, args = strings.Join(words[:action], " "), words[action:]
		if explained && !command.Unknown && (c.runsWritten(part) || e.Weight <= Looking || e.Action == "chmod") {
			e.Weight = min(e.Weight, Scratch)
		}
	}
	for _, remote := range c.remoteCommands(part) { // ssh weighs as much as what it runs
		e.Weight = max(e.Weight, weightOf(v, remote, remote.Words))
		if !remote.OnlyLooks() {
			e.Weight = max(e.Weight, Working)
		}
	}
	switch {
	case command.Remote != "": // the command that reaches the other host is the one that matters
		e.Weight = min(e.Weight, Scratch)
	case command.Piped && e.Weight < Changing && !slices.Contains(command.Launchers, "xargs"):
		e.Weight = min(e.Weight, Filter)
	}
	e.target = c.commandTarget(v, part, args)
	switch {
	case e.Weight == Listing && e.Equivalent && len(e.target.names) == 0: // as ls does, it looks at its folder
		e.target.add(".", command.Dir, true)
	case e.Weight == Incidental: // one echo is not another
		e.target.code = digest(strings.Join(slices.DeleteFunc(slices.Clone(args), isOption), " "))
	}
	return e, true
}

// remoteCommands returns the commands that the one at an index runs on another host.
func (c *Call) remoteCommands(part int) []shell.Command {
	end := part + 1
	for end < len(c.Commands) && c.Commands[end].Remote != "" && c.Commands[end].Parent >= part {
		end++
	}
	return c.Commands[part+1 : end]
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") }

// runsWritten reports whether the command at an index runs a script or a recipe whose effects are known.
// Git does work of its own beside its hooks.
func (c *Call) runsWritten(part int) bool {
	next := c.Command(part + 1)
	return next.Parent == part && next.InHook == c.Commands[part].InHook || shell.RunsScripts(c.Commands[part].Words[0])
}

// subcommands returns the words that say what a program is to do: push after git, and pr merge after gh.
// Of an unknown program it takes the first operand, if that looks like a verb.
func subcommands(v Vocabulary, words []string) []string {
	switch {
	case len(words) < 2 || !verbForm().MatchString(words[1]) || v.IsIncidental(words[0]):
		return nil
	case len(words) > 2 && verbForm().MatchString(words[2]) && v.IsGroup(words[0]+" "+words[1]):
		return words[1:3]
	}
	return words[1:2]
}

// verbForm matches push, test:unit and s3.
var verbForm = lazy.Regexp(`^[a-z][a-z:_-]{0,22}[a-z0-9]$`)

// toolEffect returns the effect of a call that is known only by its tool and its inputs.
func (c *Call) toolEffect(v Vocabulary) Effect {
	e := Effect{Action: Family(c.Tool), Means: BareTool(c.Tool), Part: -1, Weight: Working}
	verbs := strings.Split(strings.ToLower(strings.ReplaceAll(e.Means, "-", "_")), "_")
	switch {
	case c.Kind == Aside, c.Kind == Answer:
		e.Weight = Incidental
	case slices.ContainsFunc(verbs, v.IsChanging):
		e.Weight = Changing
	case c.Kind == Searcher, c.Kind == Lister, c.Kind == Fetcher, c.Kind == Loader, c.Kind.Waits(),
		slices.ContainsFunc(verbs, func(verb string) bool { return verb != "add" && v.IsLooking(verb) }), v.IsLooking(e.Means):
		e.Weight = Looking
	}
	if equivalence, ok := v.Equivalent(c, nil); ok {
		e.Action, e.Equivalent = equivalence.Name, true
	}
	e.target = c.toolTarget(e.Equivalent)
	return e
}

// String words an effect. It can quote a transcript.
func (e Effect) String() string {
	words := []string{BareTool(e.Action)}
	if e.File != "" {
		words = append(words, e.File)
	}
	for _, name := range e.target.names {
		words = append(words, name.text)
	}
	return strings.Join(words, " ")
}

// OnlyLooks reports whether the effect's program or verb is known to change nothing.
func (e Effect) OnlyLooks() bool {
	return e.Action != Write && e.Action != Remove && e.Weight <= Looking
}
