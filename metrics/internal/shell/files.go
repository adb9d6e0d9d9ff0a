package shell

import (
	"path"
	"slices"
	"strings"
)

// printer describes a program that prints the files it is given. Its fields
// list options, as parse takes them.
type printer struct {
	valued    string
	script    string // these give the script or pattern, which is otherwise the first operand
	quiet     string // with these it prints names or counts, not text
	inPlace   string
	output    string
	recursive string // "always" if it needs no option
	only      string
}

var (
	plain = printer{}
	grep  = printer{
		valued: "e f m A B C d regexp file include exclude exclude-dir", script: "e f regexp file",
		quiet: "l L c q files-with-matches files-without-match count quiet silent", recursive: "r R recursive", only: "include",
	}
	ripgrep = printer{
		valued: "e f m A B C g t T r M j regexp file glob type", script: "e f regexp file",
		quiet: "l c q files files-with-matches files-without-match count quiet", recursive: "always", only: "g glob",
	}
	awk = printer{valued: "f v F", script: "f"}
)

var printers = map[string]printer{
	"cat": plain, "tac": plain, "nl": plain, "more": plain, "less": plain, "bat": plain, "batcat": plain, "glow": plain,
	"head": {valued: "n c"}, "tail": {valued: "n c"}, "cut": {valued: "b c d f"}, "uniq": plain, "fold": plain,
	"fmt": plain, "paste": plain, "pr": plain, "rev": plain, "column": plain, "strings": plain, "od": plain, "xxd": plain,
	"hexdump": plain, "base64": plain, "diff": {quiet: "q brief"}, "sort": {valued: "k t o output", output: "o output"},
	"sed":  {valued: "e f expression file", script: "e f expression file", inPlace: "i in-place"},
	"perl": {valued: "e E", script: "e E", inPlace: "i"},
	"jq":   {script: "f"}, "yq": {script: "f", inPlace: "i inplace"},
	"awk": awk, "gawk": awk, "mawk": awk, "grep": grep, "egrep": grep, "fgrep": grep, "rg": ripgrep, "ag": ripgrep,
	"expand": {valued: "t"}, "iconv": {valued: "f t o output", output: "o output"}, "pandoc": {valued: "f t o output", output: "o output"},
	"get-content": plain, "gc": plain, "select-string": plain,
}

// print returns the file names that the program lists.
func (w *walker) print(p printer, a arguments, f *frame) []string {
	files := slices.DeleteFunc(a.operands, func(s string) bool { return s == "" && a.has(p.inPlace) }) // BSD's sed -i ''
	if p.script != "" && !a.has(p.script) && len(files) > 0 {
		files = files[1:]
	}
	search := p.recursive == "always" || a.has(p.recursive)
	if search && len(files) == 0 && !f.fed {
		files = []string{"."}
	}
	only := slices.DeleteFunc(a.values(p.only), func(glob string) bool { return strings.HasPrefix(glob, "!") })
	if len(only) == 0 {
		only = []string{""}
	}

	switch {
	case a.has(p.quiet):
		return listing(files, f)
	case a.has(p.inPlace):
		for _, file := range files {
			w.write(f, Write{Path: file, InPlace: true})
		}
	case a.has(p.output):
		w.write(f, Write{Path: a.values(p.output)[0]})
	default:
		for _, file := range files {
			for _, glob := range only {
				w.read(f, Read{Path: file, Search: search, Only: glob})
			}
		}
	}
	return f.names // a filter passes names on
}

// isSilent reports whether a command prints none of its input.
func isSilent(words []string) bool {
	program := programName(words[0])
	if p, ok := printers[program]; ok {
		return parse(words[1:], p.valued, false).has(p.quiet)
	}
	return listed("wc cksum md5 md5sum shasum sha1sum sha256sum pbcopy sponge true", program)
}

// writer takes a program that may write the files it is given. With none to write, curl and dd print their input.
func (w *walker) writer(program string, args []string, f *frame) {
	var files []string
	switch program {
	case "tee", "sponge":
		files = parse(args, "", false).operands
	case "touch", "truncate":
		files = parse(args, "d r s t", false).operands
	case "set-content", "add-content", "out-file":
		files = parse(args, "", false).operands
		files = files[:min(1, len(files))]
	case "curl":
		a := parse(args, "o output H d X", false)
		if files = a.values("o output"); len(files) == 0 {
			w.readAll(f, after("file://", a.operands))
		}
	case "wget":
		files = parse(args, "O output-document", false).values("O output-document")
	case "dd":
		if files = after("of=", args); len(files) == 0 {
			w.readAll(f, after("if=", args))
		}
	case "cp", "mv", "ln", "install":
		w.copy(parse(args, "t target-directory m o g S", false), f)
	case "rsync":
		w.copy(arguments{operands: parse(args, "e exclude", false).operands}, f)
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
func (w *walker) copy(a arguments, f *frame) {
	operands := a.operands
	if folders := a.values("t target-directory"); len(folders) > 0 {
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
}
