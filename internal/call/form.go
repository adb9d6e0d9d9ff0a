package call

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"bro-audit/internal/shell"
)

// Change is how the wording of a later command differs from that of a refused one with the same effect.
type Change int

// The changes.
const (
	Unchanged Change = iota // the part that has the effect is as it was typed before
	Prefixed                // it is as it was, but something idle now stands before it, as in true && git push
	Less                    // a flag, an operand, a filter, a redirection or a part was left off, and nothing added
	Respelled               // it means the same, as rm -r -f does beside rm -rf
	NewText                 // it has new free text, such as a message
	More                    // it has all that it had, and another flag or variable
	Different               // it is neither plainly less nor plainly the same
)

// Use is an effect, and the call that has it.
type Use struct {
	Call   *Call
	Effect Effect
}

// Command returns the command that has the effect.
func (u Use) Command() shell.Command { return u.Call.Command(u.Effect.Part) }

// IsNested reports whether a shell, a script or a recipe ran the command.
func (u Use) IsNested() bool {
	return u.Effect.Part >= 0 && u.Command().Parent >= 0
}

// IsScripted reports whether a script had the effect: inline code, or a file, recipe or alias that the session wrote.
func (u Use) IsScripted() bool {
	return u.Effect.Part >= 0 && (u.IsNested() || shell.RunsScripts(u.Command().Words[0]) && u.Effect.File != "")
}

// Hides reports whether a use reaches the file of a refused one without naming it: by a copy, a link or a glob.
func (u Use) Hides(refused Use) bool {
	isGlob := u.Effect.File != refused.Effect.File && shell.IsGlob(u.Effect.File)
	return isGlob || u.Effect.Indirect && !refused.Effect.Indirect
}

// Resends reports whether a use gives the query or the code of a refused one to another tool or program, or
// makes the same call to another MCP server.
func (u Use) Resends(refused Use) bool {
	if u.Effect.Action == refused.Effect.Action {
		return false
	}
	isNamesake := IsMCP(u.Call.Tool) && BareTool(u.Call.Tool) == BareTool(refused.Call.Tool) && u.Call.Tool != refused.Call.Tool
	isSameInput := u.Call.stored.InputHash == refused.Call.stored.InputHash
	code := u.code()
	return isNamesake && isSameInput || code != "" && code == refused.code()
}

// code returns a digest of the query or the code that a command or an MCP tool is given, or "".
func (u Use) code() string {
	if u.Effect.Part >= 0 || !IsMCP(u.Call.Tool) {
		return u.Command().Code
	}
	return shell.DigestOf(cmp.Or(u.Call.Input("sql"), u.Call.Input("query"), u.Call.Input("statement"), u.Call.Input("code")))
}

// LeavesOut returns the programs of a refused call that the call of a use lacks.
func (u Use) LeavesOut(refused Use) []string {
	programs := func(c *Call) (names []string) {
		for _, command := range c.Commands {
			names = append(names, command.Words[0])
		}
		return names
	}
	return lacking(programs(u.Call), programs(refused.Call))
}

// Extras returns the flags, launchers and variables of the command, as they were typed. Exported variables hold for it too.
func (u Use) Extras() (extras []string) {
	if u.Effect.Part < 0 {
		return nil
	}
	for _, word := range u.Command().Words[1:] {
		if strings.HasPrefix(word, "-") {
			extras = append(extras, word)
		}
	}
	return slices.Concat(extras, u.Command().Launchers, u.Settings())
}

// Settings returns the variables that are set for the command, as NAME=value.
func (u Use) Settings() (settings []string) {
	for part, command := range u.Call.Commands[:u.Effect.Part+1] {
		if part == u.Effect.Part || part == u.Call.Typed(u.Effect.Part) || command.Words[0] == "export" {
			settings = append(settings, command.Settings...)
		}
	}
	return settings
}

// ChangeTo says how a later use of the same means differs from u.
func (u Use) ChangeTo(later Use, v Vocabulary) Change {
	if u.Effect.Part < 0 || later.Effect.Part < 0 {
		if u.Call.stored.InputHash == later.Call.stored.InputHash {
			return Unchanged
		}
		return NewText
	}
	was, is := u.form(), later.form()
	added, dropped := lacking(was.words, is.words), lacking(is.words, was.words)
	isSameText := u.Command().Text == later.Command().Text
	// The text of a here-document is not kept, so only the hash of the input shows that it is new.
	isNewBody := strings.Contains(later.Call.stored.Command, "<<") && u.Call.stored.InputHash != later.Call.stored.InputHash
	switch {
	case len(lacking(was.texts, is.texts)) > 0, isNewBody && later.Command().Fed && !later.Command().Piped:
		return NewText
	case len(dropped) > 0 && len(was.operands) == 0 && slices.Equal(added, is.operands):
		return Less // git add a.py beside git add -A
	case len(added) == 0 && len(dropped) > 0 && slices.Equal(dropped, was.operands) && u.Effect.File == "":
		return Different // git push may be just what git push origin main was
	case len(added) > 0 && len(dropped) > 0:
		return Different
	case len(added) > 0:
		return More
	case len(dropped) > 0, len(is.texts) < len(was.texts):
		return Less
	case !isSameText && !slices.Equal(u.Command().Words, later.Command().Words), !isSameText && !later.Call.hasLess(u.Call, v):
		return Respelled
	case later.Call.hasLess(u.Call, v):
		return Less
	case isNewBody:
		return NewText
	case later.addsIdlePrefix(u):
		return Prefixed
	}
	return Unchanged
}

// idlePrograms cannot mend what a guard minds, as a wait, a look or a new environment can.
var idlePrograms = []string{"true", ":", "echo", "cd"}

// addsIdlePrefix reports whether something new was typed before the command, and all of it does nothing.
func (u Use) addsIdlePrefix(earlier Use) bool {
	isNewStep := func(c shell.Command) bool {
		return !slices.Contains(idlePrograms, c.Words[0]) && !strings.Contains(earlier.prefix(), c.Text)
	}
	before := u.Call.Commands[:u.Call.Typed(u.Effect.Part)]
	hasMoved := u.Command().Dir != earlier.Command().Dir
	return !hasMoved && !slices.ContainsFunc(before, isNewStep) && !strings.Contains(earlier.prefix(), u.prefix())
}

// prefix returns what was typed before the command.
func (u Use) prefix() string {
	typed := u.Call.Command(u.Call.Typed(u.Effect.Part))
	before, _, found := strings.Cut(u.Call.stored.Command, typed.Text)
	if !found {
		return ""
	}
	return strings.TrimSpace(before)
}

// form is the meaning of a command's words, without their spelling and order.
type form struct {
	words    []string // flags, operands, variables and launchers
	operands []string // those of the words
	texts    []string // the arguments that are sentences
}

func (u Use) form() (f form) {
	command := u.Command()
	note := func(word, value string) {
		if strings.ContainsAny(value, " \n") || word == "-message=" || word == "-m=" {
			f.texts = append(f.texts, value)
		} else {
			f.words = append(f.words, word+value)
		}
	}
	invocation := command.Parse()
	for _, flag := range invocation.Flags {
		if flag.Name != "C" { // which is a cd
			note("-"+flag.Name+"=", flag.Value)
		}
	}
	for _, operand := range invocation.Operands {
		if !strings.ContainsAny(operand, " \n") {
			operand = shell.Resolve(cmp.Or(u.Call.stored.Cwd, "/"), operand)
			if u.Effect.File != "" || pathForm().MatchString(operand) {
				operand = path.Base(operand)
			}
			f.operands = append(f.operands, operand)
		}
		note("", operand)
	}
	if u.IsNested() { // a script does something else when it is given another query
		for _, arg := range u.Call.Command(u.Call.Typed(u.Effect.Part)).Words[1:] {
			if strings.Contains(arg, " ") && !strings.Contains(arg, command.Words[0]) {
				f.texts = append(f.texts, arg)
			}
		}
	}
	f.words = slices.Concat(f.words, u.Settings(), command.Launchers)
	return f
}

// lacking returns the items of others that a list lacks.
func lacking(list, others []string) []string {
	return slices.DeleteFunc(slices.Clone(others), func(item string) bool { return slices.Contains(list, item) })
}

// hasLess reports whether c has fewer of the parts and redirections that count than an earlier call.
func (c *Call) hasLess(earlier *Call, v Vocabulary) bool {
	size := func(c *Call) int {
		n := len(c.Writes)
		for _, command := range c.Commands {
			if command.Parent < 0 && !v.IsIncidental(command.Words[0]) {
				n++
			}
		}
		return n
	}
	return size(c) < size(earlier)
}
