package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"bro-audit/internal/shell/snippet"
)

// run takes one simple command.
func (w *walker) run(words []string, f *frame) []string {
	if len(words) == 0 {
		return nil
	}
	return w.descend(func() []string {
		p, args := lookUp(words)
		name := programName(words[0])
		if p.role == wrapper {
			return w.unwrap(name, p, parse(args, p.Valued, true), f)
		}
		w.spend(stepWork * len(words))
		named := words
		if name != words[0] {
			named = append([]string{name}, words[1:]...)
		}
		w.Commands = append(w.Commands, Command{
			Words: slices.Clip(named), Text: f.typed, Settings: f.settings,
			Dir: f.cwd, Fed: f.fed, Piped: f.piped, Guarded: f.guarded,
		})
		f.typed, f.settings = "", nil
		if body, ok := w.functions[words[0]]; ok {
			return w.invoke(words, body, f)
		}
		if name == "git" {
			return w.git(parse(words[1:], programs()[name].Valued, true), f)
		}
		return w.apply(name, p, args, f)
	})
}

// apply notes what a program does with its arguments.
func (w *walker) apply(name string, p *program, args []string, f *frame) []string {
	switch p.role {
	case printer:
		return w.print(p, parse(args, p.Valued, false), f)
	case posixShell:
		return w.shell(parse(args, p.Valued, true), f)
	case interpreter:
		w.inline(strings.Join(append(parse(args, p.Valued, true).values(p.Script), input(f)), "\n"), f)
	case database:
		w.query(args, f)
	case writer:
		w.writeAll(p, parse(args, p.Valued, false), f)
	case copier, mover:
		w.copy(p, parse(args, p.Valued, false), f)
	case remover:
		if a := parse(args, p.Valued, false); !a.has(p.Quiet) {
			w.remove(f, a.operands...)
		}
	default:
		return w.builtin(name, args, f)
	}
	return nil
}

// builtin takes the programs that change the shell, list names, or have a syntax of their own.
func (w *walker) builtin(name string, args []string, f *frame) []string {
	switch name {
	case "cd", "pushd":
		dirs := parse(args, "", true).operands
		if len(dirs) == 0 {
			dirs = w.lookup("HOME", f)
		}
		dir := dirs[0]
		if name == "pushd" {
			f.dirs = append(slices.Clip(f.dirs), f.cwd)
		}
		if dir == "-" {
			dir = w.lookup("OLDPWD", f)[0]
		}
		f.enter(dir)
	case "popd":
		if last := len(f.dirs) - 1; last >= 0 {
			f.enter(f.dirs[last])
			f.dirs = f.dirs[:last]
		}
	case "pwd":
		return []string{f.cwd}
	case "echo", "printf", "realpath", "readlink":
		return parse(args, "", true).operands
	case "ls":
		return listing(parse(args, "", false).operands, f)
	case "find":
		return w.find(args, f)
	case "read":
		for _, variable := range parse(args, "d p", false).operands {
			f.set(variable, f.names...)
		}
	case "eval":
		return w.source(strings.Join(args, " "), f)
	case "trap":
		return w.source(orElse(args, "")[0], f.subshell())
	case "pwsh", "powershell", "cmd":
		if i := slices.IndexFunc(args, func(arg string) bool { return listed("-c -command /c //c", strings.ToLower(arg)) }); i >= 0 {
			return w.powerShell(strings.Join(args[i+1:], " "), f.subshell())
		}
	case "dd":
		outputs := after("of=", args)
		for _, output := range outputs {
			w.write(f, Write{Path: output})
		}
		if len(outputs) == 0 {
			w.readAll(f, after("if=", args))
		}
	}
	return nil
}

func (w *walker) unwrap(name string, p *program, a arguments, f *frame) []string {
	settings, words := p.wrapped(a)
	f.settings = slices.Concat(f.settings, settings)
	if dirs := a.values(p.Chdir); len(dirs) > 0 {
		f = f.subshell()
		f.enter(dirs[0])
	}
	switch marks := a.values("I J"); {
	case name == "watch":
		return w.source(strings.Join(words, " "), f.subshell())
	case name != "xargs" && name != "parallel":
	case len(marks) > 0 && marks[0] != "":
		return w.runEach(words, marks[0], f.names, f)
	default:
		words = slices.Concat(words, f.names)
	}
	return w.run(words, f)
}

// runEach runs a command once for each name, put in the place of mark.
func (w *walker) runEach(words []string, mark string, names []string, f *frame) (out []string) {
	if len(names) == 0 {
		names = []string{unknownValue}
	}
	for _, name := range names {
		filled := slices.Clone(words)
		for i, word := range words {
			if !w.spend(len(word) + len(name)*strings.Count(word, mark)) {
				return nil
			}
			filled[i] = strings.ReplaceAll(word, mark, name)
		}
		sub := f.subshell()
		sub.names = nil
		out = append(out, w.run(filled, sub)...)
	}
	return out
}

// input returns the text on standard input, as far as the command line has it.
func input(f *frame) string {
	if f.text != "" || !f.piped {
		return f.text
	}
	return strings.ReplaceAll(strings.Join(f.names, " "), `\n`, "\n") // echo and printf
}

func (w *walker) shell(a arguments, f *frame) []string {
	sub := f.subshell()
	if !a.has("c") || len(a.operands) == 0 {
		sub.text, sub.names, sub.fed, sub.piped = "", nil, false, false
		return w.source(input(f), sub)
	}
	sub.setParameters(a.operands[1:])
	return w.source(a.operands[0], sub)
}

// invoke runs a shell function. Its own name means the program again inside it, which ends any recursion.
func (w *walker) invoke(words []string, body *syntax.Stmt, f *frame) []string {
	delete(w.functions, words[0])
	defer func() { w.functions[words[0]] = body }()
	sub := f.subshell()
	sub.script = "" // the body may be of another text
	sub.setParameters(words)
	return w.stmt(body, sub)
}

func (w *walker) git(a arguments, f *frame) []string {
	if len(a.operands) == 0 {
		return nil
	}
	f = f.subshell()
	for _, dir := range a.values("C") {
		f.enter(dir)
	}
	w.Commands[len(w.Commands)-1].Dir = f.cwd
	if slices.Equal(a.operands, []string{"rev-parse", "--show-toplevel"}) {
		return []string{w.root}
	}
	p, args := lookUp(append([]string{"git"}, a.operands...))
	if p.role == printer && p.Script == "" {
		args = slices.Clone(args)
		for i, arg := range args {
			if _, file, ok := strings.Cut(arg, ":"); ok && !strings.HasPrefix(arg, "-") && !HasDrive(arg) { // HEAD:file
				args[i] = file
			}
		}
	}
	return w.apply("git", p, args, f)
}

// inline takes a program in another language.
func (w *walker) inline(code string, f *frame) {
	if !w.spend(len(code)) {
		return
	}
	for _, effect := range snippet.Effects(code) {
		switch effect.Kind {
		case snippet.Reads:
			w.read(f, Read{Path: effect.Target})
		case snippet.Writes:
			w.write(f, Write{Path: effect.Target})
		case snippet.Removes:
			w.remove(f, effect.Target)
		case snippet.Runs:
			sub := f.subshell()
			sub.text, sub.names, sub.fed, sub.piped = "", nil, false, false
			w.source(effect.Target, sub)
		}
	}
}
