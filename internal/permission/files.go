package permission

import (
	"path"
	"slices"
	"strings"

	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
)

// position is where a part of a command runs.
type position struct {
	dir string
	// unsure says that the command has a cd to a bare name somewhere. CDPATH could send that
	// anywhere, so the CLI does not trust the command's relative paths.
	unsure bool
}

// files decides whether a command may touch the files that it names, whatever its programs are.
func (q question) files() Decision {
	all := because(Allow, Harmless, "")
	dirs := []string{q.site.cwd} // where each part runs, and then where the last one ends
	moves, unsure := 0, false
	for _, p := range q.call.Parts {
		dir := dirs[len(dirs)-1]
		if cli().Programs[p.words[0].Value].ChangesFolder {
			typed := append(values(operandsOf(p.words)), "~")[0]
			next := q.site.resolve(dir, typed)
			all = both(all, q.commandReads(next))
			if next != dir || strings.HasPrefix(typed, "~") {
				moves++
				unsure = unsure || isRelative(typed) && !strings.HasPrefix(typed, "./")
			}
			dir = next
		}
		dirs = append(dirs, dir)
	}
	for i, p := range q.call.Parts {
		all = both(all, q.operands(p, position{dirs[i], unsure}))
	}
	for _, r := range q.call.typed.Redirects {
		all = both(all, q.redirect(r, position{dirs[r.After], unsure}))
	}
	switch {
	case moves > 1:
		return both(all, because(Ask, Form, "more than one cd"))
	case moves > 0 && slices.ContainsFunc(q.call.Parts, func(p Part) bool { return p.words[0].Value == "git" }):
		return both(all, because(Ask, Form, "cd together with git"))
	}
	return all
}

func isRelative(name string) bool {
	return !strings.HasPrefix(name, "~") && !path.IsAbs(name) && !shell.HasDrive(name)
}

func (q question) redirect(r shell.TypedRedirect, at position) Decision {
	file := q.site.resolve(at.dir, r.File.Value)
	switch {
	case file == "/dev/null":
		return because(Allow, Harmless, "")
	case !r.Writes && at.unsure && isRelative(r.File.Value):
		return both(q.commandReads(file), because(Ask, Form, "cd together with <"))
	case !r.Writes:
		return q.commandReads(file)
	case r.File.Glob, strings.HasPrefix(r.File.Value, "~"):
		return both(q.commandWrites(file, at), because(Ask, Form, "~ or a wildcard after >"))
	}
	return q.commandWrites(file, at)
}

// operands decides about the files that one part names.
func (q question) operands(p Part, at position) Decision {
	all := because(Allow, Harmless, "")
	words := past(p.words, showsFiles)
	program := cli().Programs[words[0].Value]
	if program.Flagless && slices.ContainsFunc(words, isFlag) {
		all = because(Ask, Form, words[0].Value+" with a flag")
	}
	operands := fileOperands(words)
	if len(operands) == 0 && program.ReadsHere {
		return q.readsOperand(".", at)
	}
	writes := changesFiles(words)
	for i, word := range operands {
		file := q.site.resolve(at.dir, word.Value)
		if writes && word.Glob { // The CLI gives up on such a path before it tries a deny rule.
			all = both(all, q.wildcardWrite(program, file))
			continue
		}
		isSource := (program.Copies || program.Moves) && i < len(operands)-1
		if isSource || program.Files != writesFiles {
			all = both(all, q.readsOperand(word.Value, at))
		}
		if climbsBack().MatchString(word.Value) {
			all = both(all, because(Ask, Form, "a path with .. after a folder"))
		}
		if !writes {
			continue
		}
		d := q.commandWrites(file, at)
		switch {
		case d.Outcome == Deny && isSource && program.Copies:
			continue
		case d.Outcome != Deny && program.Removes && q.site.isVital(file):
			d = because(Ask, Protected, file)
		case d.Reason == NoRule: // Inside the working folders, a rule for the program is enough.
			continue
		}
		all = both(all, d)
	}
	return all
}

// readsOperand decides about a name that a program reads.
func (q question) readsOperand(name string, at position) Decision {
	d := q.commandReads(q.site.resolve(at.dir, name))
	if !at.unsure || !isRelative(name) {
		return d
	}
	fromStart := q.commandReads(q.site.resolve(q.site.cwd, name))
	switch {
	case fromStart.Outcome == Deny:
		return fromStart
	case fromStart.Outcome != Allow:
		return both(d, because(Ask, Form, "cd together with a path that climbs"))
	case q.find(Deny, func(e *Entry) bool { return e.Tool == "Read" && e.Content != "" }) != nil:
		return both(d, because(Ask, Form, "cd together with a relative path, while some path is denied to Read"))
	}
	return d
}

// wildcardWrite decides about a program that changes the files that a wildcard finds.
func (q question) wildcardWrite(p program, pattern string) Decision {
	if folder := strings.TrimSuffix(pattern, "/*"); p.Removes && q.site.isVital(folder) {
		return because(Ask, Protected, folder)
	}
	return because(Ask, Form, "a wildcard in a path that it changes")
}

// climbsBack finds a path such as a/../b, which a link could lead anywhere.
var climbsBack = lazy.Regexp(`[^./]/\.\.(/|$)`)

func (q question) commandReads(file string) Decision {
	if e := q.pathRule(Deny, "Read", file); e != nil {
		return byRule(e)
	}
	return q.mayRead(file)
}

func (q question) commandWrites(file string, at position) Decision {
	if e := q.pathRule(Deny, "Edit", file); e != nil {
		return byRule(e)
	}
	d := q.mayWrite(file)
	if at.unsure && d.Reason != Protected {
		return because(Ask, Form, "cd together with a write")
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
	endsFiles := func(w shell.TypedWord) bool {
		return isFlag(w) && !slices.Contains([]string{"-H", "-L", "-P"}, w.Value)
	}
	if i := slices.IndexFunc(words, endsFiles); i >= 0 && program.FilesFirst {
		words = words[:i]
	}
	operands := operandsOf(words)[length-1:]
	if len(program.Script) > 0 && len(operands) > 0 && !hasFlag(words, program.Script) {
		return operands[1:]
	}
	return operands
}
