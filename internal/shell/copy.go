package shell

import (
	"path"
	"strings"
)

// transfer is one copy, link or move.
type transfer struct {
	kind     role
	from, to string
	deep     bool // the source may be a folder
}

// copyAll takes a program whose last operand is a file, or a folder to copy into.
// Only the disk could tell which, so a name without an extension is taken as both.
func (w *walker) copyAll(use usage, args arguments, f *frame) {
	operands := args.operands
	if folders := args.values(use.Output); len(folders) > 0 {
		operands = append(operands, folders[0]+"/")
	}
	if use.role == linker && len(operands) == 1 {
		operands = append(operands, ".")
	}
	if len(operands) < 2 || args.has(use.Quiet) {
		return
	}
	sources, target := operands[:len(operands)-1], operands[len(operands)-1]
	isFolder := len(sources) > 1 || isSurelyFolder(target) && !args.has("T no-target-directory")
	for _, source := range sources {
		one := transfer{kind: use.role, from: source, deep: mayBeFolder(source) && mayBeFolder(target) && args.has(use.Recursive)}
		copiesContents := strings.HasSuffix(source, "/.") || use.name == "rsync" && strings.HasSuffix(source, "/")
		var targets []string
		if !isFolder || copiesContents {
			targets = append(targets, target)
		}
		if (isFolder || mayBeFolder(target)) && !copiesContents {
			targets = append(targets, target+"/"+path.Base(withoutRevision(source)))
		}
		switch {
		case target == "/dev/stdout":
			w.read(f, Read{Path: source})
		case !isOnAnotherHost(target):
			for _, to := range targets {
				one.to = to
				if use.role == linker && args.has("s symbolic") && !args.has("r relative") {
					one.from = Resolve(path.Dir(Resolve(f.cwd, to)), source)
				}
				w.transfer(f, one)
			}
		}
	}
	if args.has("delete") && !isOnAnotherHost(target) {
		w.remove(f, Removal{Path: target, Deep: true})
	}
	for _, source := range sources {
		if use.role == mover {
			w.remove(f, Removal{Path: source, Recursive: true})
		}
	}
}

func isOnAnotherHost(name string) bool {
	host, _, found := strings.Cut(name, ":")
	return found && !HasDrive(name) && !strings.HasPrefix(host, "/") && !strings.HasPrefix(host, ".")
}

// transfer notes the write of a copy, a link or a move, and what the new file then is.
func (w *walker) transfer(f *frame, t transfer) {
	if isStream(t.to) || f.remote != "" {
		return
	}
	from, to := Resolve(f.cwd, t.from), Resolve(f.cwd, t.to)
	original := w.session.runnable(from)
	sources := append(w.session.Sources(from), Read{Path: from})
	targets := w.session.LinkTargets(from)
	if t.kind != copier { // A link or a move replaces a link that is there, and a copy writes through it.
		w.session.set(to, file{})
	}
	if !isSurelyFolder(t.to) || !t.deep {
		w.write(f, Write{Path: to, From: from, Moved: t.kind == mover})
	}
	if t.deep {
		w.write(f, Write{Path: to, From: from, Moved: t.kind == mover, Deep: true})
	}

	w.session.Wrote(to, original.outline, true)
	known := w.session.file(to)
	known.whole = original.whole
	switch {
	case t.kind == linker && from != to:
		known.targets = append(targets[:min(len(targets), maxSources)], from)
	case t.kind == mover:
		known.targets = original.targets
	}
	w.session.set(to, known)
	for _, source := range sources {
		w.noteCopy(source, to)
	}
}
