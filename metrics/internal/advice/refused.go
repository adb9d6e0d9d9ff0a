package advice

import (
	"path"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/internal/shell"
)

// This file keeps allow rules away from what a deny rule, the classifier or a person refused. A refused call
// leaves marks that do not depend on its spelling, and each rule looks up a few. It errs towards giving no rule.

// mark is one fact about a refused call.
type mark struct {
	kind markKind
	text string
}

type markKind int

const (
	toolMark markKind = iota
	skillMark
	hostMark
	fileMark    // a path, in lower case
	holderMark  // such a path, or a folder above it
	programMark // a program
	wordMark    // a program, and one of its arguments other than an option
	targetMark  // a program, its subcommands, and its last operand if it has any
)

// refusals is the marks of all the calls that were rightly refused.
type refusals map[mark]bool

// marksOf returns the marks of a refused call, with the effects that its refusal is about.
func marksOf(stored *facts.Call, does *call.Call, aims []call.Effect) []mark {
	marks := []mark{{toolMark, stored.Tool}, {skillMark, does.Skill}, {hostMark, hostOf(does.Input("url"))}}
	var files []string
	if stored.Path != "" {
		files = append(files, shell.Resolve(stored.Cwd, stored.Path))
	}
	for _, r := range does.Reads {
		files = append(files, r.Path)
	}
	for _, w := range does.Writes {
		files = append(files, w.Path)
	}
	for _, r := range does.Removes {
		files = append(files, r.Path)
	}
	for _, file := range files {
		file = strings.ToLower(file)
		marks = append(marks, mark{fileMark, file})
		for _, holder := range selfAndFolders(file) {
			marks = append(marks, mark{holderMark, holder})
		}
	}
	for _, c := range suspects(does.Commands, aims) {
		marks = append(marks, actionOf(c).marks(isForced(c))...)
		for _, host := range hostsIn(c.Words) {
			marks = append(marks, mark{hostMark, host})
		}
	}
	return marks
}

// suspects returns the commands that a refusal may have been about. That is all of them, but for a
// narrow one beside an aim that changes something, such as the tests that run before a refused push.
func suspects(commands []shell.Command, aims []call.Effect) (list []shell.Command) {
	for part, c := range commands {
		isAim := slices.ContainsFunc(aims, func(aim call.Effect) bool { return aim.Part == part })
		isBystander := !isAim && aims[0].Weight == call.Changing && familyOf(c.Words).isNarrow() && !isForced(c)
		if !isBystander {
			list = append(list, c)
		}
	}
	return list
}

func isForced(c shell.Command) bool {
	words := shell.WithoutGlobalOptions(c.Words)
	return isForcing(words, familyOf(words))
}

// action is a command, without what differs between its spellings.
type action struct {
	program  string
	verbs    []string // its subcommands, if the program is known to have them
	operands []string // each in lower case, and without its folder
}

func actionOf(c shell.Command) action {
	parsed := c.Parse()
	a := action{program: strings.ToLower(path.Base(c.Words[0])), verbs: parsed.Subcommands}
	args := parsed.Operands
	if len(a.verbs) == 0 { // Which options take a value is not known, so every other word counts.
		args = slices.DeleteFunc(slices.Clone(c.Words[1:]), func(word string) bool { return strings.HasPrefix(word, "-") })
	}
	if same, ok := known().Same[a.program]; ok {
		a.program = same
	}
	switch {
	case a.program == "npm": // npm test, npm run test and yarn test are one.
		args = slices.Concat(a.verbs, args)
		args = slices.DeleteFunc(args, func(word string) bool { return word == "run" || word == "run-script" })
		a.verbs = args[:min(len(args), 1)]
		args = args[len(a.verbs):]
	case shell.RunsScripts(a.program) && len(a.verbs) == 0 && len(args) > 0: // The script matters, whatever runs it.
		a.program = strings.ToLower(path.Base(args[0]))
		args = args[1:]
	}
	for _, arg := range args {
		branch := arg[strings.LastIndexAny(arg, ":+")+1:] // A refspec ends in the branch that it moves.
		a.operands = append(a.operands, strings.ToLower(path.Base(branch)))
	}
	return a
}

// marks returns the marks of a refused action. If it was forced and names nothing, the force is what was refused.
func (a action) marks(forced bool) []mark {
	marks := []mark{{programMark, a.program}}
	for _, word := range slices.Concat(a.verbs, a.operands) {
		marks = append(marks, a.word(word))
	}
	switch {
	case len(a.operands) > 0:
		return append(marks, a.target(a.operands[len(a.operands)-1]))
	case !forced:
		return append(marks, a.target(""))
	}
	return marks
}

func (a action) word(word string) mark { return mark{wordMark, a.program + " " + word} }

func (a action) target(operand string) mark {
	return mark{targetMark, a.program + " " + strings.Join(a.verbs, " ") + " " + operand}
}

// hasWords reports whether the program of an action was refused with each of some words.
func (r refusals) hasWords(a action, words []string) bool {
	return r[mark{programMark, a.program}] && !slices.ContainsFunc(words, func(word string) bool { return !r[a.word(word)] })
}

// meets reports whether an exact rule for a need would admit something that was refused. For a command
// that is so if it has no word that a refused one lacked, or if it has the target of one.
func (r refusals) meets(n need) bool {
	a := n.action
	hasTarget := func(operand string) bool { return r[a.target(operand)] }
	return slices.ContainsFunc(n.marks, func(m mark) bool { return r[m] }) ||
		r.hasWords(a, slices.Concat(a.verbs, a.operands)) || hasTarget("") || slices.ContainsFunc(a.operands, hasTarget)
}

// meetsFamily reports whether a wildcard after a narrow command would admit something that was refused.
func (r refusals) meetsFamily(f family) bool {
	return slices.ContainsFunc(shell.Analyze(f.String(), "", nil).Commands, func(c shell.Command) bool {
		a := actionOf(c)
		return r.hasWords(a, slices.Concat(a.verbs, a.operands))
	})
}

// meetsFolder reports whether something in a folder was refused.
func (r refusals) meetsFolder(folder string) bool {
	return r[mark{holderMark, strings.ToLower(folder)}]
}
