package shell

import (
	"slices"
	"strings"

	"bro-audit/internal/lazy"
)

// writeAll takes a program that writes its input, or nothing, to the files it is given.
func (w *walker) writeAll(use usage, args arguments, f *frame) {
	if use.name == "dd" {
		w.copyBlocks(args, f)
		return
	}
	f.printed.add(f.input.content())
	for _, name := range args.from(use.Skip) {
		output := Write{Path: name, Appends: args.has(use.Appends)}
		w.write(f, output)
		if isStream(name) || f.remote != "" {
			continue
		}
		if resolved := Resolve(f.cwd, name); !output.Appends { // The pipe has noted where the new text is from.
			known := w.session.file(resolved)
			w.session.set(resolved, file{sources: known.sources, targets: known.targets})
		}
		w.save(f, output, f.input)
	}
}

// copyBlocks takes dd.
func (w *walker) copyBlocks(args arguments, f *frame) {
	inputs, outputs := after("if=", args.operands), after("of=", args.operands)
	switch {
	case len(outputs) == 0 || isStream(outputs[0]) && outputs[0] != "/dev/null":
		f.printed.add("", false)
		w.readAll(f, inputs)
	case len(inputs) == 0 || isStream(inputs[0]):
		w.overwrite(f, outputs[0])
		w.save(f, Write{Path: outputs[0]}, f.input)
	default:
		w.transfer(f, transfer{kind: copier, from: inputs[0], to: outputs[0]})
	}
}

// after returns the rest of each word that starts with prefix.
func after(prefix string, words []string) (rests []string) {
	for _, word := range words {
		if rest, ok := strings.CutPrefix(word, prefix); ok {
			rests = append(rests, rest)
		}
	}
	return rests
}

func (w *walker) fetch(use usage, args arguments, f *frame) {
	outputs := args.values(use.Output)
	for _, output := range outputs {
		w.overwrite(f, output)
	}
	if len(outputs) == 0 {
		w.readAll(f, after("file://", args.operands))
	}
}

func (w *walker) editAll(args arguments, f *frame) {
	for _, operand := range args.operands {
		if !strings.HasPrefix(operand, "+") { // That is a command for vim.
			w.write(f, Write{Path: operand})
		}
	}
}

func (w *walker) format(use usage, args arguments, f *frame) {
	if use.Needs != "" && !args.has(use.Needs) || f.fed && len(args.operands) == 0 {
		return
	}
	for _, operand := range orElse(args.operands, ".") {
		operand = strings.TrimSuffix(operand, "...") // Go's tools take ./... for a folder.
		if mayBeFolder(operand) {
			w.write(f, Write{Path: operand, InPlace: true, Deep: true, Only: use.Files})
		} else {
			w.write(f, Write{Path: operand, InPlace: true})
		}
	}
}

func (w *walker) removeAll(use usage, args arguments, f *frame) {
	if args.has(use.Quiet) {
		return
	}
	for _, operand := range args.operands {
		w.remove(f, Removal{Path: operand, Recursive: args.has(use.Recursive)})
	}
}

var runnableMode = lazy.Regexp(`^([ugoa]*\+[rw]*x|0?[57][0-7][0-7])$`)

func (w *walker) changeMode(use usage, args arguments, f *frame) {
	files := args.from(use.Skip)
	if args.has("r w x i reference") { // A mode such as -x has been taken for an option.
		files = args.operands
	}
	enables := use.name == "chmod" && len(files) < len(args.operands) && runnableMode().MatchString(args.operands[0])
	for _, name := range files {
		write := Write{Path: name, Mode: true, Enables: enables, InPlace: true}
		if args.has(use.Recursive) {
			w.writeTree(f, write)
		} else {
			w.write(f, write)
		}
	}
}

// archive takes tar and unzip.
func (w *walker) archive(use usage, args arguments, f *frame) {
	if use.name != "unzip" && len(use.args) > 0 && !strings.HasPrefix(use.args[0], "-") { // as in tar xzf
		args = use.split(slices.Concat([]string{"-" + use.args[0]}, use.args[1:]), false)
	}
	args.options = slices.Clone(args.options)
	for i, option := range args.options {
		args.options[i].name = use.meaning(option.name)
	}
	archives, members := args.values("file"), args.operands
	if use.name == "unzip" {
		archives, members = args.operands[:min(1, len(members))], args.from(1)
	}
	archive := orElse(archives, "/dev/stdout")[0]
	if !isStream(archive) {
		archive = Resolve(f.cwd, archive)
	}
	f = f.inFolders(args.values("directory"))
	switch {
	case args.has("list"):
		w.command().harmless = true
	case args.has("to-stdout") && !args.has("create"):
		w.command().harmless = true
		w.read(f, Read{Path: archive})
	case args.has("create"):
		if !isStream(archive) {
			w.overwrite(f, archive)
			f = f.subshell()
			f.shown = false
			f.outputs = []string{archive}
		}
		for _, member := range members {
			w.read(f, Read{Path: member, Search: mayBeFolder(member), Nameless: mayBeFolder(member)})
		}
	default:
		for _, member := range orElse(members, ".") {
			w.writeTree(f, Write{Path: member})
		}
	}
}
