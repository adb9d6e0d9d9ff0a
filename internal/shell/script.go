package shell

import (
	"fmt"
	"hash/fnv"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"bro-audit/internal/shell/snippet"
)

// scriptAt returns the script of the session that a command's first word names, if there is one.
func (w *walker) scriptAt(word string, f *frame) (name string, found bool) {
	switch {
	case f.remote != "":
		return "", false
	case strings.ContainsAny(word, `/\`) || strings.Contains(word, ".") && word != ".": // as after uv run
		name = Resolve(f.cwd, word)
	default:
		name = orElse(w.session.file(onPath+word).targets, "")[0]
	}
	return name, name != "" && w.session.runnable(name).outline != ""
}

// runFile runs a script in a process of its own.
func (w *walker) runFile(name string, args []string, f *frame) []string {
	inner := w.within(f)
	inner.setParameters(append([]string{name}, args...))
	return w.runFileIn(Resolve(f.cwd, name), inner)
}

// runFileIn runs a script whose frame is ready.
func (w *walker) runFileIn(name string, f *frame) []string {
	known := w.session.runnable(name)
	w.command().Scripts = append(w.command().Scripts, name)
	w.command().Unknown = w.command().Unknown || !known.whole || f.remote != ""
	for _, source := range w.session.Sources(name) {
		w.mention(f, source.Path)
	}
	if known.outline == "" || f.remote != "" || slices.Contains(w.running, name) {
		f.printed.add("", false)
		return nil
	}
	w.running = append(w.running, name)
	defer func() { w.running = w.running[:len(w.running)-1] }()
	f.via = name
	f.set("BASH_SOURCE", name)
	switch language := known.outline.language(); language {
	case shellLanguage:
		return w.runShellText(string(known.outline), f)
	case patchLanguage, sqlLanguage, recipesLanguage:
		w.command().Unknown = true
	default:
		summary := w.runCode(string(known.outline), snippet.Language(language), f)
		if summary.IsIdle() { // Then its work is done by a library.
			w.command().Unknown = true
		}
	}
	return nil
}

// runTests runs those of a test runner's files that the session wrote.
func (w *walker) runTests(args arguments, f *frame) {
	for _, operand := range args.operands {
		file, _, _ := strings.Cut(operand, "::") // pytest names one test after that
		if script, found := w.scriptAt(file, f); found {
			w.runFile(script, nil, f)
		} else {
			w.command().Scripts = append(w.command().Scripts, Resolve(f.cwd, file))
		}
	}
}

// runShellText runs the commands of a script. The current command names whatever they name.
func (w *walker) runShellText(text string, f *frame) []string {
	index := w.current
	names := w.source(text, f)
	w.current = index
	for _, inner := range w.Commands[index+1:] {
		for _, name := range inner.Mentions {
			if inner.Parent == index && w.spend(0) {
				w.mention(f, name)
			}
		}
	}
	return names
}

// sourceFile runs a script in the shell itself. A file of variables is read, since they can then be printed.
func (w *walker) sourceFile(args []string, f *frame) {
	if len(args) == 0 {
		return
	}
	name := Resolve(f.cwd, args[0])
	switch base := path.Base(name); {
	case isStream(name):
		w.runInput(w.within(f))
	case strings.HasPrefix(base, ".env") || strings.HasSuffix(base, ".env"):
		w.read(f, Read{Path: name})
	default:
		defer func(outer origin) { f.origin = outer }(f.origin)
		f.caller = w.current
		if len(args) > 1 {
			f.setParameters(args)
		}
		w.runFileIn(name, f)
	}
}

// shell takes sh and its like, whose commands come from an operand, a file or the input.
func (w *walker) shell(args arguments, f *frame) []string {
	inner := w.within(f)
	switch {
	case args.has("c") && len(args.operands) > 0:
		w.command().harmless = true
		inner.setParameters(args.operands[1:])
		return w.source(args.operands[0], inner)
	case len(args.operands) > 0 && !args.has("s") && !isStream(args.operands[0]):
		return w.runFile(args.operands[0], args.operands[1:], f)
	}
	inner.setParameters(append([]string{"sh"}, args.operands...))
	return w.runInput(inner)
}

// runInput runs the commands that are on standard input.
func (w *walker) runInput(f *frame) []string {
	text, whole := f.input.content()
	w.command().Unknown = !whole
	w.command().harmless = whole
	return w.source(text, f.withoutInput())
}

// interpret takes Python and its like, whose code comes from an option, a file, a module or the input.
func (w *walker) interpret(use usage, args arguments, f *frame) []string {
	if at := slices.Index(use.args, "-m"); at >= 0 && at < len(use.args)-len(args.operands) && use.Language == snippet.Python {
		return w.runModule(use.args[at+1:], f)
	}
	code, operands := strings.Join(args.values(use.Script), "\n"), args.operands
	switch {
	case args.has(use.Script):
	case use.name == "deno" && len(operands) > 1 && operands[0] == "eval":
		code, operands = operands[1], operands[2:]
	case len(operands) == 0 || isStream(operands[0]):
		var whole bool
		code, whole = f.input.content()
		w.command().Unknown = !whole
		operands = args.from(1)
	case use.Recipes != "" && mayBeFolder(operands[0]):
		return w.runRecipes(use, args, f)
	default:
		return w.runFile(operands[0], operands[1:], f)
	}

	w.command().Code = DigestOf(code)
	inner := w.within(f)
	inner.setParameters(append([]string{unknownValue}, operands...))
	w.runCode(code, use.Language, inner)
	for _, operand := range operands {
		if args.has(use.InPlace) {
			w.edit(f, operand)
		} else if args.has(use.Needs) { // It loops over the lines of its files.
			w.read(f, Read{Path: operand})
		}
	}
	return nil
}

// runModule takes what follows python -m: a script of the session, or a program that goes by the module's name.
func (w *walker) runModule(words []string, f *frame) []string {
	if len(words) == 0 {
		return nil
	}
	if script, found := w.scriptAt(strings.ReplaceAll(words[0], ".", "/")+".py", f); found {
		return w.runFile(script, words[1:], f)
	}
	use := lookUp(words)
	args := use.parse()
	if use.isDryRun(args) || use.name == "py_compile" {
		w.command().DryRun = true
		return nil
	}
	return w.descend(func() []string { return w.apply(use, args, f) })
}

// runCode takes a program in another language. Its effects are those of the current command.
func (w *walker) runCode(code string, language snippet.Language, f *frame) snippet.Summary {
	if !w.spend(len(code)) {
		return snippet.Summary{}
	}
	index := w.current
	summary := snippet.Summarize(code, language)
	w.command().Unknown = w.command().Unknown || summary.Unknown
	w.followImports(summary.Imports, f)
	for _, name := range summary.Mentions {
		w.mention(f, w.expandCode(name, f)[0])
	}
	for _, effect := range summary.Effects {
		if effect.Kind == snippet.Runs {
			w.source(effect.Target, f.subshell().withoutInput())
			w.current = index
			continue
		}
		for _, target := range w.expandCode(effect.Target, f) {
			w.applyEffect(effect.Kind, w.expandCode(effect.Source, f)[0], target, f)
		}
	}
	return summary
}

// expandCode fills in the arguments and variables in a path of a program. It returns at least one path.
func (w *walker) expandCode(name string, f *frame) []string {
	if name == "$@" {
		return w.lookup("@", f)
	}
	return []string{os.Expand(name, func(variable string) string {
		if value := w.lookup(variable, f)[0]; w.spend(len(value)) {
			return value
		}
		return unknownValue
	})}
}

func (w *walker) applyEffect(kind snippet.Kind, source, target string, f *frame) {
	w.command().Unknown = w.command().Unknown || IsComputed(target)
	w.mention(f, target)
	switch kind {
	case snippet.Reads:
		w.read(f, Read{Path: target})
	case snippet.Writes:
		w.write(f, Write{Path: target})
	case snippet.Removes, snippet.RemovesTree:
		w.remove(f, Removal{Path: target, Recursive: kind == snippet.RemovesTree})
	case snippet.Copies:
		w.copyAll(lookUp([]string{"cp"}), arguments{[]option{{name: "r"}}, []string{source, target}}, f)
	case snippet.Moves:
		w.copyAll(lookUp([]string{"mv"}), arguments{operands: []string{source, target}}, f)
	case snippet.Links:
		w.transfer(f, transfer{kind: linker, from: source, to: target})
	case snippet.ChangesMode:
		w.write(f, Write{Path: target, Mode: true, InPlace: true})
	case snippet.Enters:
		f.enter(target)
	case snippet.Runs:
	}
}

// digestMark starts the line in which the outline of inline code keeps the digest of that code.
const digestMark = "# digest "

// DigestOf returns a short hash of code that ignores spacing, semicolons and the kind of quotes, or "" for no code.
func DigestOf(code string) string {
	const length = 8
	if rest, found := strings.CutPrefix(code, digestMark); found && len(rest) > length && rest[length] == '\n' {
		return rest[:length]
	}
	essence := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(`;'"\`, r) {
			return -1
		}
		return r
	}, code)
	if essence == "" {
		return ""
	}
	hash := fnv.New32a()
	hash.Write([]byte(essence))
	return fmt.Sprintf("%0*x", length, hash.Sum32())
}
