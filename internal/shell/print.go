package shell

import (
	"path"
	"slices"
	"strings"

	"bro-audit/internal/lazy"
)

// print takes a program that prints the files it is given.
func (w *walker) print(use usage, args arguments, f *frame) []string {
	files := use.files(args)
	if strings.HasPrefix(use.name, "git ") {
		files = each(files, withoutRevision)
	}
	isSearch := args.has(use.Recursive)
	if isSearch && len(files) == 0 && !f.fed {
		files = []string{"."}
	}
	only := slices.DeleteFunc(args.values(use.Only), func(glob string) bool { return strings.HasPrefix(glob, "!") })
	only = orElse(only, "")
	w.passOn(use, files, f)
	w.followScript(use, args, f)

	switch outputs := args.values(use.Output); {
	case args.has(use.Quiet) && isSearch:
		return matching(files, only, f)
	case args.has(use.Quiet), use.Needs != "" && !args.has(use.Needs):
		return listing(files, f)
	case args.has(use.InPlace):
		for _, file := range files {
			w.edit(f, file)
		}
		return nil
	case len(outputs) > 0 && !isStream(outputs[0]):
		w.overwrite(f, outputs[0])
		f = f.subshell()
		f.shown = false
		f.outputs = []string{Resolve(f.cwd, outputs[0])}
	}
	for _, file := range files {
		for i := 0; i < len(only) && w.spend(0); i++ {
			w.read(f, Read{Path: file, Search: isSearch, Only: only[i], Nameless: isSearch && args.has(use.Nameless)})
		}
	}
	switch {
	case len(files) > 0:
		return nil
	case use.Script != "" || listed("head tail shuf", use.name): // It passes on only some of the names.
		return each(f.names, someOfGlob)
	case listed("cat sort uniq tac", use.name):
		return f.names
	}
	return nil
}

// files returns the operands of a printer without its script.
func (u usage) files(args arguments) []string {
	files := args.operands
	if args.has(u.InPlace) { // BSD's sed has -i ''.
		files = slices.DeleteFunc(slices.Clone(files), func(operand string) bool { return operand == "" })
	}
	if u.Script != "" && !args.has(u.Script) && !args.has("files") && len(files) > 0 {
		return files[1:]
	}
	return files
}

// scripts returns the scripts or patterns that a printer is given.
func (u usage) scripts(args arguments) []string {
	if u.Script == "" || args.has(u.Script) {
		return args.values(u.Script)
	}
	first := slices.IndexFunc(args.operands, func(operand string) bool { return operand != "" })
	if first < 0 {
		return nil
	}
	return args.operands[first : first+1]
}

// passOn adds what a printer prints to the stream that gathers it. Only cat leaves the text as it is.
func (w *walker) passOn(use usage, files []string, f *frame) {
	switch {
	case use.name != "cat":
		f.printed.add("", false)
	case len(files) == 0 || files[0] == "-":
		f.printed.add(f.input.content())
	default:
		w.printFiles(f.printed, files, f)
	}
}

// These find the parts of a script of sed or awk that do more than print.
var (
	sedWrite   = lazy.Regexp(`(?:^|[;{\n/\d$])[gpI]*w +([\w./~$-]+)\s*(?:$|[;}\n])`)
	awkWrite   = lazy.Regexp(`\bprintf?\b[^;}]*>\s*"([^"\s]+)"`)
	awkCommand = lazy.Regexp(`\bsystem\("([^"]+)"\)`)
)

// scriptEffects returns the files that the script of sed or awk writes, and the commands that it runs.
func (u usage) scriptEffects(args arguments) (writes, commands []string) {
	captures := func(matches [][]string) (texts []string) {
		for _, match := range matches {
			texts = append(texts, match[1])
		}
		return texts
	}
	switch script := strings.Join(u.scripts(args), "\n"); {
	case strings.HasSuffix(u.name, "sed"):
		writes = captures(sedWrite().FindAllStringSubmatch(script, -1))
	case strings.HasSuffix(u.name, "awk"):
		writes = captures(awkWrite().FindAllStringSubmatch(script, -1))
		commands = captures(awkCommand().FindAllStringSubmatch(script, -1))
	}
	return slices.DeleteFunc(writes, isStream), commands
}

// hasBusyScript reports whether the script of sed or awk does more than print.
func (u usage) hasBusyScript(args arguments) bool {
	writes, commands := u.scriptEffects(args)
	return len(writes)+len(commands) > 0
}

func (w *walker) followScript(use usage, args arguments, f *frame) {
	writes, commands := use.scriptEffects(args)
	for _, file := range writes {
		w.overwrite(f, file)
	}
	index := w.current
	for _, command := range commands {
		w.source(command, w.within(f).withoutInput())
		w.current = index
	}
}

// withoutRevision returns the file of an operand such as HEAD:file.
func withoutRevision(operand string) string {
	if _, file, found := strings.Cut(operand, ":"); found && !HasDrive(operand) {
		return file
	}
	return operand
}

// matching returns the names that a search lists: some of the files in each folder.
func matching(operands, only []string, f *frame) (names []string) {
	for _, operand := range operands {
		name := Resolve(f.cwd, operand)
		if !mayBeFolder(operand) {
			names = append(names, name)
			continue
		}
		for _, glob := range only[:min(len(only), maxValues/len(operands)+1)] {
			names = append(names, someOf(name, path.Base("/"+glob)))
		}
	}
	return names
}

// someOfGlob returns a name that stands for some of the files that fit a glob. Any other name stays as it is.
func someOfGlob(name string) string {
	wildcard := strings.Index(name, "*")
	if wildcard < 0 {
		return name
	}
	return someOf(path.Dir(name[:wildcard+1]), path.Base(name))
}
