package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"bro-audit/internal/snippet"
)

// run takes one simple command, and returns the file names that it lists.
func (w *walker) run(words []string, f *frame) []string {
	if len(words) == 0 {
		return nil
	}
	program, args := programName(words[0]), words[1:]
	if valued, ok := wrappers[program]; ok {
		return w.unwrap(program, parse(args, valued, true), f)
	}
	w.Commands = append(w.Commands, Command{Words: append([]string{program}, args...), Fed: f.fed})
	if body, ok := w.functions[words[0]]; ok {
		return w.invoke(words[0], body, args, f)
	}
	if p, ok := printers[program]; ok {
		return w.print(p, parse(args, p.valued, false), f)
	}
	if snippet.IsShell(program) {
		return w.shell(parse(args, "o", true), f)
	}
	if snippet.IsInterpreter(program) {
		w.inline(parse(args, "c e p eval", true), f)
		return nil
	}

	switch program {
	case "cd", "pushd", "set-location":
		f.cwd = Resolve(f.cwd, append(parse(args, "", true).operands, w.lookup("HOME", f)[0])[0])
	case "pwd":
		return []string{f.cwd}
	case "echo", "printf", "realpath", "readlink":
		return parse(args, "", true).operands
	case "ls":
		return listing(parse(args, "", false).operands, f)
	case "find":
		return w.find(args, f)
	case "read":
		for _, name := range parse(args, "d p", false).operands {
			f.set(name, f.names)
		}
	case "eval":
		return w.source(strings.Join(args, " "), f)
	case "uv", "poetry":
		if len(args) > 0 && args[0] == "run" {
			return w.run(parse(args[1:], "with python", true).operands, f)
		}
	case "git":
		w.git(parse(args, "C c", true), f)
	default:
		w.writer(program, args, f)
	}
	return nil
}

func programName(word string) string {
	return strings.TrimSuffix(strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:]), ".exe")
}

// wrappers are the programs that run the rest of their line, with their options that take a value.
var wrappers = map[string]string{
	"builtin": "", "command": "", "env": "u C chdir", "exec": "a", "nice": "n", "nohup": "", "stdbuf": "i o e",
	"sudo": "u g", "timeout": "k s", "xargs": "I J L n P d s",
}

func (w *walker) unwrap(program string, a arguments, f *frame) []string {
	rest := a.operands
	switch program {
	case "timeout":
		rest = rest[min(1, len(rest)):]
	case "command":
		if a.has("v V") {
			return nil
		}
	case "env", "sudo":
		for len(rest) > 0 && strings.Contains(rest[0], "=") {
			rest = rest[1:]
		}
		if dirs := a.values("chdir C"); program == "env" && len(dirs) > 0 {
			f = f.subshell()
			f.cwd = Resolve(f.cwd, dirs[0])
		}
	case "xargs":
		if marks := a.values("I J"); len(marks) > 0 && marks[0] != "" {
			return w.runEach(rest, marks[0], f.names, f)
		}
		rest = slices.Concat(rest, f.names)
	}
	return w.run(rest, f)
}

// runEach runs a command once for each name, put in the place of mark.
func (w *walker) runEach(words []string, mark string, names []string, f *frame) (out []string) {
	if len(names) == 0 {
		names = []string{"$_"}
	}
	for _, name := range names[:min(len(names), maxValues)] {
		filled := slices.Clone(words)
		for i := range filled {
			filled[i] = strings.ReplaceAll(filled[i], mark, name)
		}
		sub := f.subshell()
		sub.names = nil
		out = append(out, w.run(filled, sub)...)
	}
	return out
}

func (w *walker) shell(a arguments, f *frame) []string {
	sub := f.subshell()
	if !a.has("c") || len(a.operands) == 0 {
		sub.text = ""
		return w.source(f.text, sub)
	}
	sub.setParameters(a.operands[1:])
	return w.source(a.operands[0], sub)
}

// invoke runs a shell function. Its own name means the program again inside it, which ends any recursion.
func (w *walker) invoke(name string, body *syntax.Stmt, args []string, f *frame) []string {
	if w.invoked++; w.invoked > maxValues {
		return nil
	}
	delete(w.functions, name)
	defer func() { w.functions[name] = body }()
	sub := f.subshell()
	sub.setParameters(append([]string{name}, args...))
	return w.stmt(body, sub)
}

// listing returns what ls prints: each operand, or if that looks like a folder, all in it.
func listing(operands []string, f *frame) (names []string) {
	if len(operands) == 0 {
		operands = []string{"."}
	}
	for _, name := range operands {
		if name = Resolve(f.cwd, name); path.Ext(name) == "" && !strings.HasSuffix(name, "*") {
			name += "/*"
		}
		names = append(names, name)
	}
	return names
}

// find returns what it finds as globs, and runs -exec on them.
func (w *walker) find(args []string, f *frame) (names []string) {
	tests := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" })
	if tests < 0 {
		tests = len(args)
	}
	roots, globs, action := args[:tests], []string(nil), []string(nil)
	for i := tests; i+1 < len(args) && action == nil; i++ {
		switch negated := i > 0 && (args[i-1] == "!" || args[i-1] == "-not"); {
		case (args[i] == "-name" || args[i] == "-iname") && !negated:
			globs = append(globs, args[i+1])
		case args[i] == "-exec" || args[i] == "-execdir":
			action = args[i+1:]
		}
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	if len(globs) == 0 {
		globs = []string{"*"}
	}
	for _, root := range roots {
		for _, glob := range globs {
			names = append(names, Resolve(f.cwd, root)+"/"+glob)
		}
	}
	if end := slices.IndexFunc(action, func(arg string) bool { return arg == ";" || arg == "+" }); end > 0 {
		return w.runEach(action[:end], "{}", names, f)
	}
	return names
}

func (w *walker) git(a arguments, f *frame) {
	if len(a.operands) == 0 {
		return
	}
	f = f.subshell()
	for _, dir := range a.values("C") {
		f.cwd = Resolve(f.cwd, dir)
	}
	switch verb, args := a.operands[0], a.operands[1:]; verb {
	case "mv":
		w.writer(verb, args, f)
	case "grep":
		w.print(grep, parse(append([]string{"-r"}, args...), grep.valued, false), f)
	case "blame":
		w.readAll(f, parse(args, "L", false).operands)
	case "show":
		for _, arg := range args {
			if _, name, ok := strings.Cut(arg, ":"); ok && !strings.HasPrefix(arg, "-") {
				w.read(f, Read{Path: name})
			}
		}
	}
}

// inline takes a program that is given on the command line, or in a here-document.
func (w *walker) inline(a arguments, f *frame) {
	for _, file := range snippet.Files(strings.Join(append(a.values("c e p eval"), f.text), "\n")) {
		if file.Written {
			w.write(f, Write{Path: file.Path})
		} else {
			w.read(f, Read{Path: file.Path})
		}
	}
}
