package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// builtin takes the programs that change the shell, list names, or have a syntax of their own.
func (w *walker) builtin(use usage, args arguments, f *frame) []string {
	switch use.name {
	case "cd", "pushd":
		w.changeFolder(use.name, args, f)
	case "popd":
		if last := len(f.dirs) - 1; last >= 0 {
			f.enter(f.dirs[last])
			f.dirs = f.dirs[:last]
		}
	case "pwd":
		return []string{f.cwd}
	case "which":
		return args.operands
	case "realpath", "readlink":
		return each(args.operands, func(name string) string { return Resolve(f.cwd, name) })
	case "dirname":
		return each(args.operands, folderOf)
	case "basename":
		name := path.Base(orElse(args.operands, unknownValue)[0])
		return []string{strings.TrimSuffix(name, orElse(args.from(1), "")[0])}
	case "mktemp":
		return []string{"/tmp/tmp." + strconv.Itoa(w.current)}
	case "ls":
		return listing(args.operands, f)
	case "tr":
		return f.names
	case "find":
		return w.find(use.args, f)
	case "fd", "fdfind":
		return w.findByPattern(use, f)
	case "read":
		for _, variable := range (&program{Valued: "d p n t"}).split(use.args, false).operands {
			f.set(variable, f.names...)
		}
	case "eval":
		defer func(caller int) { f.caller = caller }(f.caller)
		f.caller = w.current
		w.command().harmless = true
		return w.source(strings.Join(use.args, " "), f)
	case "trap":
		w.command().harmless = true
		return w.source(orElse(args.operands, "")[0], w.within(f))
	case "source", ".":
		w.sourceFile(use.args, f)
	case "pwsh", "powershell", "cmd":
		at := slices.IndexFunc(use.args, func(arg string) bool { return listed("-c -command /c //c", strings.ToLower(arg)) })
		w.command().Unknown = at < 0
		if at >= 0 {
			return w.powerShell(strings.Join(use.args[at+1:], " "), w.within(f))
		}
	default:
		if strings.HasPrefix(use.name, "git ") {
			return w.git(use, args, f)
		}
		w.command().Unknown = use.role == "" || use.role == agent
	}
	return nil
}

func (w *walker) changeFolder(name string, args arguments, f *frame) {
	dir := orElse(args.operands, w.lookup("HOME", f)[0])[0]
	if dir == "-" {
		dir = w.lookup("OLDPWD", f)[0]
	}
	if name == "pushd" {
		f.dirs = append(slices.Clip(f.dirs), f.cwd)
	}
	f.enter(dir)
}

// talk takes a program whose operands are text.
func (w *walker) talk(use usage, args arguments, f *frame) []string {
	switch {
	case use.name == "echo" || use.name == "print":
		f.printed.add(withEscapes(strings.Join(args.operands, " "))+"\n", true)
		return args.operands
	case use.name == "printf" && len(use.args) > 0:
		words := slices.DeleteFunc(slices.Clone(use.args), func(word string) bool { return word == "--" })
		text := w.formatted(orElse(words, "")[0], words[min(1, len(words)):])
		f.printed.add(text, true)
		return strings.Fields(strings.ReplaceAll(text, `\0`, " "))
	}
	return nil
}

// formatted returns what printf prints. It uses the format again for as long as there are values.
func (w *walker) formatted(format string, values []string) string {
	pieces := strings.Split(strings.ReplaceAll(withEscapes(format), "%b", "%s"), "%s")
	var text strings.Builder
	for w.spend(len(format)) {
		text.WriteString(pieces[0])
		for _, piece := range pieces[1:] {
			text.WriteString(orElse(values, "")[0] + piece)
			values = values[min(1, len(values)):]
		}
		if len(pieces) == 1 || len(values) == 0 {
			break
		}
	}
	return text.String()
}

func folderOf(name string) string {
	if IsComputed(path.Base(name)) {
		return unknownValue
	}
	return path.Dir(strings.TrimSuffix(name, "/"))
}

// listing returns what ls prints: each operand, or if that looks like a folder, all in it.
func listing(operands []string, f *frame) []string {
	return each(orElse(operands, "."), func(name string) string {
		name = Resolve(f.cwd, name)
		if path.Ext(name) == "" && !strings.HasSuffix(name, "*") {
			return name + "/*"
		}
		return name
	})
}

func each(names []string, change func(string) string) []string {
	changed := make([]string, len(names))
	for i, name := range names {
		changed[i] = change(name)
	}
	return changed
}
