package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// run takes one simple command.
func (w *walker) run(words []string, f *frame) []string {
	if len(words) == 0 {
		return nil
	}
	return w.descend(func() []string {
		w.spend(stepWork * len(words))
		use := lookUp(words)
		args := use.parse()
		script, isScript := w.scriptAt(words[0], f)
		if use.role == wrapper && !isScript {
			if settings, inner := use.wrapped(args); len(inner) > 0 {
				f.pending.settings = slices.Concat(f.pending.settings, settings)
				return w.unwrap(use, args, inner, f)
			}
		}

		named := words
		if name := cmp.Or(programName(words[0]), unknownValue); name != words[0] {
			named = append([]string{name}, words[1:]...)
		}
		w.begin(named, f)
		defer func(index int) { w.current = index }(w.current)
		if body, ok := w.functions[words[0]]; ok {
			return w.invoke(words, body, f)
		}
		f = f.inFolders(slices.Concat(use.dirs, args.values(use.Chdir)))
		w.command().Dir = f.cwd
		w.mentionArguments(words[0], use, args, f)
		switch {
		case use.isDryRun(args), use.asksForHelp(args):
			w.command().DryRun = true
		case use.asksForVersion(args):
		case isScript:
			return w.runFile(script, words[1:], f)
		default:
			return w.apply(use, args, f)
		}
		return nil
	})
}

// mentionArguments notes the paths that the current command names.
func (w *walker) mentionArguments(program string, use usage, args arguments, f *frame) {
	if use.role == talker {
		return
	}
	if use.role == "" && strings.Contains(program, "/") {
		w.mention(f, program)
	}
	for _, operand := range args.operands {
		if HasDrive(operand) || !strings.ContainsAny(operand, " \n=:,;(") {
			w.mention(f, operand)
		} else if use.role != posixShell {
			w.mentionInside(f, operand)
		}
	}
	for _, option := range args.options {
		if !listed(use.Script, option.name) && (use.role == editor || !listed(use.Text, option.name)) {
			w.mentionInside(f, option.value)
		}
	}
}

// apply notes what a program does with its arguments.
func (w *walker) apply(use usage, args arguments, f *frame) []string {
	switch use.role {
	case talker:
		return w.talk(use, args, f)
	case posixShell:
		return w.shell(args, f)
	case printer:
		return w.print(use, args, f)
	case writer:
		w.writeAll(use, args, f)
		return f.names
	default:
		f.printed.add("", false)
	}

	switch use.role {
	case wrapper: // It has nothing to run.
		w.command().harmless = listed("env command", use.name)
		return args.operands
	case remote:
		w.runRemotely(use, args, f)
	case interpreter:
		return w.interpret(use, args, f)
	case database, client:
		w.query(use, args, f)
	case fetcher:
		w.fetch(use, args, f)
	case editor:
		w.editAll(args, f)
	case formatter:
		w.format(use, args, f)
	case patcher:
		w.patch(use, args, f)
	case copier, linker, mover:
		w.copyAll(use, args, f)
	case remover:
		w.removeAll(use, args, f)
	case owner:
		w.changeMode(use, args, f)
	case archiver:
		w.archive(use, args, f)
	case commander:
		return w.runRecipes(use, args, f)
	default:
		if !use.Tests {
			return w.builtin(use, args, f)
		}
		w.runTests(args, f)
	}
	return nil
}

// unwrap runs the command that a wrapper has.
func (w *walker) unwrap(use usage, args arguments, words []string, f *frame) []string {
	f.pending.launchers = append(slices.Clip(f.pending.launchers), use.name)
	f = f.inFolders(slices.Concat(use.dirs, args.values(use.Chdir)))
	switch {
	case use.Joins:
		isKey := func(word string) bool { return listed("Enter C-m", word) } // which ends what tmux types
		return w.run([]string{"sh", "-c", strings.Join(slices.DeleteFunc(slices.Clone(words), isKey), " ")}, f)
	case listed("xargs parallel", use.name):
		marks := args.values("I J")
		if len(marks) == 0 && slices.Contains(words, "{}") {
			marks = []string{"{}"}
		}
		if len(marks) > 0 && marks[0] != "" {
			return w.runEach(words, marks[0], f.names, f)
		}
		return w.run(slices.Concat(words, orElse(f.names, unknownValue)), f)
	}
	return w.run(words, f)
}

// runEach runs a command once for each name, put in the place of mark.
func (w *walker) runEach(words []string, mark string, names []string, f *frame) (listed []string) {
	for _, name := range orElse(names, unknownValue) {
		filled := slices.Clone(words)
		for i, word := range words {
			if !w.spend(len(word) + len(name)*strings.Count(word, mark)) {
				return nil
			}
			filled[i] = strings.ReplaceAll(word, mark, name)
		}
		inner := f.subshell()
		inner.names = nil
		listed = append(listed, w.run(filled, inner)...)
	}
	return listed
}

// runRemotely takes a launcher that runs its command on another host, or in a container.
func (w *walker) runRemotely(use usage, args arguments, f *frame) {
	where, words := use.remoteCommand(args)
	if len(words) == 0 && f.fed {
		words = []string{"sh"}
	}
	w.command().Unknown = len(words) == 0 || args.has("v volume mount") && use.name != "ssh"
	w.command().harmless = !w.command().Unknown && use.verb() != "run"
	for _, volume := range args.values("v volume") {
		w.mentionMounted(volume, words, f)
	}
	inner := w.within(f)
	inner.remote = cmp.Or(where, unknownValue)
	inner.cwd = ""
	w.run(words, inner)
}

// mentionMounted notes the local files that a command in a container names, given a volume as LOCAL:INSIDE.
func (w *walker) mentionMounted(volume string, words []string, f *frame) {
	local, rest, _ := strings.Cut(volume, ":")
	inside, mode, _ := strings.Cut(rest, ":")
	if inside == "" || mode == "ro" {
		return
	}
	for word := range strings.FieldsSeq(strings.Join(words, " ")) {
		if below, found := strings.CutPrefix(Resolve(inside, word), inside); found {
			w.mention(f, local+below)
		}
	}
}

// invoke runs a shell function. Its own name means the program again inside it, which ends any recursion.
func (w *walker) invoke(words []string, body *syntax.Stmt, f *frame) []string {
	delete(w.functions, words[0])
	defer func() { w.functions[words[0]] = body }()
	w.command().harmless = true
	inner := w.within(f)
	inner.setParameters(slices.Concat(w.lookup("0", f)[:1], words[1:]))
	return w.stmt(body, inner)
}
