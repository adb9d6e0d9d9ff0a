package shell

import (
	"path"
	"slices"
	"strings"

	"bro-audit/internal/shell/snippet"
)

// search is what the expression of a find command asks for.
type search struct {
	names   []string // globs of the last part of a path
	paths   []string // globs of a whole path
	shallow bool     // it stays in the folders that it is given
	picky   bool     // it has other tests, so it finds only some of the files that fit the globs
	deletes bool
	actions [][]string // the commands of -exec
}

var regexpToGlob = strings.NewReplacer(".*", "*", ".+", "*", `\.`, ".", "$", "", "^", "")

func readSearch(words []string) (s search) {
	for i := 0; i < len(words); i++ {
		test, value := words[i], orElse(words[i+1:], "")[0]
		isNegated := i > 0 && listed("! -not", words[i-1]) || i+2 < len(words) && words[i+2] == "-prune"
		switch {
		case listed("-exec -execdir -ok -okdir", test):
			action := words[i+1:]
			if end := slices.IndexFunc(action, func(word string) bool { return word == ";" || word == "+" }); end >= 0 {
				action = action[:end]
			}
			s.picky = s.picky || len(s.actions) > 0 // The command before it is a test.
			s.actions = append(s.actions, action)
			i += len(action)
		case isNegated:
			s.picky = s.picky || !isClutter(value)
		case listed("-name -iname", test):
			s.names = append(s.names, value)
		case listed("-path -ipath -wholename", test):
			s.paths = append(s.paths, value)
		case listed("-regex -iregex", test):
			s.paths = append(s.paths, regexpToGlob.Replace(value))
		case test == "-delete":
			s.deletes = true
		case test == "-maxdepth":
			s.shallow = value == "1"
			s.picky = s.picky || !s.shallow
		case listed("-mtime -mmin -atime -ctime -newer -newermt -size -empty -perm -user -links", test):
			s.picky = true
		}
	}
	return s
}

// isClutter reports whether a glob is of folders that hold nobody's work, so that to leave them out changes nothing.
func isClutter(glob string) bool {
	return listed(".git node_modules .venv venv vendor __pycache__", path.Base(strings.TrimRight(glob, "/*")))
}

// find returns what it finds as globs, and runs -exec or -delete on them.
func (w *walker) find(words []string, f *frame) (found []string) {
	for len(words) > 0 && listed("-H -L -P -E", words[0]) {
		words = words[1:]
	}
	end := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") || listed("( !", word) })
	if end < 0 {
		end = len(words)
	}
	s := readSearch(words[end:])
	for _, root := range orElse(words[:end], ".") {
		for _, whole := range orElse(s.paths, "*") {
			for _, name := range orElse(s.names, path.Base(whole)) {
				if w.spend(len(root) + len(whole) + len(name)) {
					found = append(found, s.glob(root, whole, name, f))
				}
			}
		}
	}
	if s.deletes && len(words[end:]) == 1 {
		for _, root := range orElse(words[:end], ".") {
			w.remove(f, Removal{Path: root, Recursive: true})
		}
	} else if s.deletes {
		for _, name := range found {
			w.remove(f, Removal{Path: name})
		}
	}
	if len(s.actions) == 0 {
		return found
	}
	var listed []string
	for _, action := range s.actions {
		listed = append(listed, w.runEach(action, "{}", found, w.within(f))...)
	}
	return listed
}

// glob joins a root of find, the folder of its -path and its -name.
func (s search) glob(root, whole, name string, f *frame) string {
	folder := path.Dir(whole)
	switch rest, isAnywhere := strings.CutPrefix(folder, "*"); {
	case len(s.names)+len(s.paths) == 0 && !mayBeFolder(root):
		return Resolve(f.cwd, root)
	case isAnywhere:
		folder = path.Join(root, "**", rest)
	case len(s.paths) > 0 && folder != ".":
	case s.shallow:
		folder = root
	default:
		folder = path.Join(root, "**")
	}
	if s.picky {
		folder = strings.TrimSuffix(folder, "**") + "/" + snippet.Some
	}
	return Resolve(f.cwd, path.Join(folder, name))
}

// findByPattern takes fd, whose first operand is a part of a name.
func (w *walker) findByPattern(use usage, f *frame) (found []string) {
	end := slices.IndexFunc(use.args, func(word string) bool { return listed("-x -X --exec --exec-batch", word) })
	if end < 0 {
		end = len(use.args)
	}
	args := use.split(use.args[:end], false)
	name := "*" + strings.Trim(regexpToGlob.Replace(orElse(args.operands, "")[0]), ".*") + "*"
	if extensions := args.values("e extension"); len(extensions) == 1 {
		name += "." + extensions[0]
	}
	for _, root := range orElse(args.from(1), ".") {
		found = append(found, Resolve(f.cwd, path.Join(root, "**", strings.ReplaceAll(name, "**", "*"))))
	}
	action := use.args[min(end+1, len(use.args)):]
	if len(action) == 0 {
		return found
	}
	if !slices.Contains(action, "{}") {
		action = append(slices.Clip(action), "{}")
	}
	return w.runEach(action, "{}", found, w.within(f))
}
