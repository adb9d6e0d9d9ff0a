package shell

import (
	"path"
	"slices"
	"strings"

	"bro-audit/internal/shell/snippet"
)

// print takes a program that prints the files it is given.
func (w *walker) print(p *program, a arguments, f *frame) []string {
	files := slices.DeleteFunc(a.operands, func(s string) bool { return s == "" && a.has(p.InPlace) }) // BSD's sed -i ''
	if p.Script != "" && !a.has(p.Script) && len(files) > 0 {
		files = files[1:]
	}
	search := p.Recursive == "always" || a.has(p.Recursive)
	if search && len(files) == 0 && !f.fed {
		files = []string{"."}
	}
	only := slices.DeleteFunc(a.values(p.Only), func(glob string) bool { return strings.HasPrefix(glob, "!") })
	if len(only) == 0 {
		only = []string{""}
	}

	switch {
	case a.has(p.Quiet), p.Needs != "" && !a.has(p.Needs):
		return listing(files, f)
	case a.has(p.InPlace):
		for _, file := range files {
			w.write(f, Write{Path: file, InPlace: true})
		}
		return nil
	case a.has(p.Output) && !isStream(a.values(p.Output)[0]):
		w.write(f, Write{Path: a.values(p.Output)[0]})
		f = f.subshell()
		f.shown, f.outputs = false, []string{Resolve(f.cwd, a.values(p.Output)[0])}
	}
	for _, file := range files {
		for i := 0; i < len(only) && w.spend(0); i++ {
			w.read(f, Read{Path: file, Search: search, Only: only[i]})
		}
	}
	return f.names // a filter passes names on
}

// writeAll takes a program that writes the files it is given, or the one that an
// option names. Without that option, curl prints what it fetches.
func (w *walker) writeAll(p *program, a arguments, f *frame) {
	if a.has(p.Quiet) {
		return
	}
	files := a.operands[min(p.Skip, len(a.operands)):]
	if p.Output != "" {
		if files = a.values(p.Output); len(files) == 0 {
			w.readAll(f, after("file://", a.operands))
		}
	}
	for _, file := range files {
		w.write(f, Write{Path: file})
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

// copy takes a program whose last operand is a file, or a folder to copy into.
// Only the disk could tell which, so a name without an extension is taken as both.
func (w *walker) copy(p *program, a arguments, f *frame) {
	operands := a.operands
	if folders := a.values(p.Output); len(folders) > 0 {
		operands = append(operands, folders[0]+"/")
	}
	if len(operands) < 2 {
		return
	}
	sources, target := operands[:len(operands)-1], operands[len(operands)-1]
	isFolder := len(sources) > 1 || strings.HasSuffix(target, "/") || path.Base(target) == "." || path.Base(target) == ".."
	for _, source := range sources {
		if target == "/dev/stdout" {
			w.read(f, Read{Path: source})
		}
		if !isFolder {
			w.write(f, Write{Path: target, From: source})
		}
		if isFolder || path.Ext(target) == "" {
			w.write(f, Write{Path: target + "/" + source[strings.LastIndexByte(source, '/')+1:], From: source})
		}
	}
	if p.role == mover {
		w.remove(f, sources...)
	}
}

// query takes the client of a database that is a file: its first operand, which the
// SQL after it reads or writes. SQL that cannot be seen is taken to write.
func (w *walker) query(args []string, f *frame) {
	file := slices.IndexFunc(args, func(arg string) bool {
		return !strings.HasPrefix(arg, "-") && strings.ContainsAny(arg, "./") && !strings.HasPrefix(arg, ".timeout")
	})
	if file < 0 {
		return
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(args[file], "file:"), "?")
	sql := strings.Join(slices.Concat(args[:file], args[file+1:], []string{input(f)}), "\n")
	if !slices.Contains(args, "-readonly") && (snippet.IsWritingSQL(sql) || f.fed && input(f) == "") {
		w.write(f, Write{Path: name})
	} else {
		w.read(f, Read{Path: name})
	}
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

// find returns what it finds as globs, and runs -exec or -delete on them.
func (w *walker) find(args []string, f *frame) (names []string) {
	for len(args) > 0 && listed("-H -L -P", args[0]) {
		args = args[1:]
	}
	tests := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" })
	if tests < 0 {
		tests = len(args)
	}
	var globs, folders, action []string
	for i := tests; i+1 < len(args) && action == nil; i++ {
		switch value := args[i+1]; {
		case listed("-exec -execdir", args[i]):
			action = args[i+1:]
		case i > 0 && listed("! -not", args[i-1]), i+2 < len(args) && args[i+2] == "-prune":
		case listed("-name -iname", args[i]):
			globs = append(globs, value)
		case listed("-path -ipath -wholename", args[i]):
			folders = append(folders, value)
		case listed("-regex -iregex", args[i]):
			folders = append(folders, strings.NewReplacer(".*", "*", ".+", "*", `\.`, ".", "$", "").Replace(value))
		}
	}
	for _, root := range orElse(args[:tests], ".") {
		for _, whole := range orElse(folders, "*") {
			for _, glob := range orElse(globs, path.Base(whole)) {
				if w.spend(len(root) + len(whole) + len(glob)) {
					names = append(names, found(Resolve(f.cwd, root), whole, glob))
				}
			}
		}
	}
	if slices.Equal(args[tests:], []string{"-delete"}) {
		w.remove(f, args[:tests]...)
	}
	if slices.Contains(args, "-delete") {
		w.remove(f, names...)
	}
	if end := slices.IndexFunc(action, func(arg string) bool { return arg == ";" || arg == "+" }); end > 0 {
		return w.runEach(action[:end], "{}", names, f)
	}
	return names
}

// found joins a root of find, the folder of its -path and its -name.
func found(root, whole, name string) string {
	if path.IsAbs(whole) {
		root = ""
	}
	return path.Join(root, path.Dir(whole), name)
}

func orElse(list []string, fallback string) []string {
	if len(list) == 0 {
		return []string{fallback}
	}
	return list
}
