package permission

import (
	"slices"
	"strings"

	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
)

// files decides whether a command may touch the files that it names, whatever its programs are.
func (q question) files() Decision {
	all := because(Allow, Harmless, "")
	dirs := []string{q.site.cwd} // where each part runs, and then where the last one ends
	moves := 0
	for _, p := range q.call.Parts {
		dir := dirs[len(dirs)-1]
		all = both(all, q.operands(p, dir, moves > 0))
		if cli().Programs[p.words[0].Value].ChangesFolder {
			next := q.site.resolve(dir, append(values(operandsOf(p.words)), "~")[0])
			all = both(all, q.commandReads(next))
			if next != dir {
				moves++
			}
			dir = next
		}
		dirs = append(dirs, dir)
	}
	for _, r := range q.call.typed.Redirects {
		all = both(all, q.redirect(r, dirs[r.After], moves > 0))
	}
	switch {
	case moves > 1:
		return both(all, because(Ask, Form, "more than one cd"))
	case moves > 0 && slices.ContainsFunc(q.call.Parts, func(p Part) bool { return p.words[0].Value == "git" }):
		return both(all, because(Ask, Form, "cd together with git"))
	}
	return all
}

func (q question) redirect(r shell.TypedRedirect, dir string, moved bool) Decision {
	file := q.site.resolve(dir, r.File.Value)
	switch {
	case file == "/dev/null":
		return because(Allow, Harmless, "")
	case r.Writes:
		return q.commandWrites(file, r.File, moved)
	}
	return q.commandReads(file)
}

// operands decides about the files that one part names.
func (q question) operands(p Part, dir string, moved bool) Decision {
	all := because(Allow, Harmless, "")
	words := past(p.words, showsFiles)
	program := cli().Programs[words[0].Value]
	if program.Flagless && slices.ContainsFunc(words, isFlag) {
		all = because(Ask, Form, words[0].Value+" with a flag")
	}
	writes := program.Files == writesFiles || words[0].Value == "sed" && editsInPlace(words)
	operands := fileOperands(words)
	for i, word := range operands {
		file := q.site.resolve(dir, word.Value)
		isSource := (program.Copies || program.Moves) && i < len(operands)-1
		if isSource || program.Files != writesFiles {
			all = both(all, q.commandReads(file))
		}
		if climbsBack().MatchString(word.Value) || moved && strings.HasPrefix(word.Value, "..") {
			all = both(all, because(Ask, Form, "a path with .. after a folder"))
		}
		if !writes {
			continue
		}
		d := q.commandWrites(file, word, moved)
		switch folder := strings.TrimSuffix(file, "/*"); {
		case d.Outcome == Deny && isSource && program.Copies:
			continue
		case d.Outcome != Deny && program.Removes && q.site.isVital(folder):
			d = because(Ask, Protected, folder)
		case d.Reason == NoRule: // inside the working folders, a rule for the program is enough
			continue
		}
		all = both(all, d)
	}
	return all
}

// climbsBack finds a path such as a/../b, which a link could lead anywhere.
var climbsBack = lazy.Regexp(`[^./]/\.\.(/|$)`)

func (q question) commandReads(file string) Decision {
	if e := q.pathRule(Deny, "Read", file); e != nil {
		return byRule(e)
	}
	return q.mayRead(file)
}

func (q question) commandWrites(file string, word shell.TypedWord, moved bool) Decision {
	if e := q.pathRule(Deny, "Edit", file); e != nil {
		return byRule(e)
	}
	d := q.mayWrite(file)
	switch {
	case d.Reason == Protected:
	case moved:
		return because(Ask, Form, "a write after cd")
	case strings.HasPrefix(word.Value, "~"):
		return because(Ask, Form, "~ in a path that it changes")
	case word.Glob:
		return because(Ask, Form, "a wildcard in a path that it changes")
	}
	return d
}

func isFlag(w shell.TypedWord) bool { return len(w.Value) > 1 && w.Value[0] == '-' }

// operandsOf returns the arguments of a command that are neither flags nor their values.
func operandsOf(words []shell.TypedWord) (operands []shell.TypedWord) {
	valued := cli().Programs[words[0].Value].Valued
	for i := 1; i < len(words); i++ {
		switch {
		case words[i].Value == "--":
			return append(operands, words[i+1:]...)
		case slices.Contains(valued, words[i].Value):
			i++
		case !isFlag(words[i]):
			operands = append(operands, words[i])
		}
	}
	return operands
}

// fileOperands returns the files that the CLI sees a command name. It looks only at some programs.
func fileOperands(words []shell.TypedWord) []shell.TypedWord {
	program, length := programOf(words)
	if program.Files == "" {
		return nil
	}
	if i := slices.IndexFunc(words, isFlag); i >= 0 && program.FilesFirst {
		words = words[:i]
	}
	operands := operandsOf(words)[length-1:]
	if len(program.Script) > 0 && len(operands) > 0 && !hasFlag(words, program.Script) {
		return operands[1:]
	}
	return operands
}
