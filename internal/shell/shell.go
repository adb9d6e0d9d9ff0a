// Package shell works out, without running it, what a shell command does: which
// programs it runs, and which files it prints, writes and removes. It is the one
// account of that, for ingest and for metrics; programs.toml has its facts.
//
// It follows cd, pipes, subshells, variables, loops, functions, nested shells and
// inline scripts. It cannot see into scripts on disk, and a value that only running
// would give stays in a path as $name.
package shell

import (
	"cmp"

	"mvdan.cc/sh/v3/syntax"
)

// Script is what a command line does.
type Script struct {
	Commands []Command
	Reads    []Read
	Writes   []Write
	Removes  []Removal
	Copies   []Copy
	Dir      string // the working folder afterwards
	Exceeded Limit  // if it is not "", the rest is incomplete
}

// Command is one simple command.
type Command struct {
	Words     []string // never empty, and without launchers; the first is the program's base name
	Launchers []string // the wrappers that were taken off, outermost first: sudo, env, uv run
	Text      string   // as it was typed, without redirections; "" if another command runs it
	Settings  []string // NAME=value, set for it
	Dir       string
	Fed       bool // its input comes from a pipe, a file or a here-document
	Piped     bool // its input comes from a pipe
	Guarded   bool // whether it runs depends on an earlier command

	Parent int    // the index of the command that ran it, or -1
	Via    string // the written script, recipe or alias that ran it, or ""
	Remote string // the host or container that it runs on, or "". Such a command touches no local file.

	// Unknown says that the Script may lack some of its effects: it is an unknown program, a script or recipe that
	// the session did not write, a computed command, or code that computes a path.
	Unknown bool
	// Mentions has the resolved paths that it names: its operands, and the texts in its code that look like paths.
	Mentions []string
	// Code is a digest of its inline code, or "". Spacing, quoting and the launcher do not change it.
	Code   string
	DryRun bool // it only says what it would do, so it has no writes or removals
}

// Read is a file, or a glob of files, whose text reaches the command's output.
type Read struct {
	Path     string
	Search   bool   // Path may be a folder, searched at any depth
	Only     string // a glob of the names that such a search looks at
	Nameless bool   // the search does not print the names of the files, as with grep -rh
	By       int    // the index of its Command
}

// Write is a file that the command writes.
type Write struct {
	Path       string
	From       string // the source of a copy, which may be a folder
	InPlace    bool   // it changes the file only if it exists
	Redirected bool   // the shell makes the file, whether or not the program works
	Appends    bool   // it adds to the end of the file
	Mode       bool   // it changes the file's permissions or owner, and not its text
	Deep       bool   // Path is a folder, and any file below it may be changed
	By         int
}

// Removal is a file or a folder that the command removes.
type Removal struct {
	Path      string
	Recursive bool // if Path is a folder, all that is below it goes too
	Deep      bool // Path is a folder that stays, and any file below it may be removed
	By        int
}

// Copy is text that goes into a file, so that to print the file is to read it.
type Copy struct {
	From Read
	To   string
}

// Limit words a limit of the analysis. Each is far above what real commands need.
type Limit string

// The limits.
const (
	TooLong      Limit = "it is longer than 256 KiB"
	TooDeep      Limit = "it is nested more than 500 deep"
	TooManyWords Limit = "one of its words has more than 1,024 values"
	TooMuchWork  Limit = "it expands to more than 16 MiB"
)

const (
	maxLength = 256 << 10
	maxDepth  = 500
	maxValues = 1024
	maxWork   = 16 << 20 // bytes of words, and stepWork for each word and statement
	stepWork  = 64
)

// Analyze reads a POSIX command that starts in cwd. env gives the variables that
// are known, and may be nil.
func Analyze(command, cwd string, env func(string) string) Script {
	return analyze(command, cwd, env, (*walker).source)
}

func analyze(command, cwd string, env func(string) string, walk func(*walker, string, *frame) []string) Script {
	cwd = Resolve("", cwd)
	w, f := &walker{env: env, root: cmp.Or(cwd, ".")}, &frame{cwd: cwd, streams: streams{shown: true}}
	walk(w, command, f)
	w.Dir = f.cwd
	return w.Script
}

// walker gathers a Script as it goes through the statements.
type walker struct {
	Script
	env       func(string) string
	root      string // the best guess at the project's: where the command starts
	functions map[string]*syntax.Stmt
	copied    map[string][]Read // by the file that they went into
	depth     int
	work      int
}

// spend counts some work, and reports whether the analysis can go on.
func (w *walker) spend(work int) bool {
	if w.work += stepWork + work; w.work > maxWork {
		w.Exceeded = TooMuchWork
	}
	return w.Exceeded == ""
}

// read notes that the current command prints a file.
func (w *walker) read(f *frame, r Read) {
	if r.Path == "" || r.Path == "-" || !f.shown && len(f.outputs) == 0 {
		return
	}
	r.Path = Resolve(f.cwd, r.Path)
	for _, r := range append([]Read{r}, w.copied[r.Path]...) {
		if r.By = len(w.Commands) - 1; f.shown && w.spend(0) {
			w.Reads = append(w.Reads, r)
		}
		for _, output := range f.outputs {
			w.noteCopy(r, output)
		}
	}
}

func (w *walker) readAll(f *frame, paths []string) {
	for _, path := range paths {
		w.read(f, Read{Path: path})
	}
}

func (w *walker) noteCopy(from Read, to string) {
	if w.copied == nil {
		w.copied = map[string][]Read{}
	}
	if w.spend(0) {
		w.Copies, w.copied[to] = append(w.Copies, Copy{from, to}), append(w.copied[to], from)
	}
}

// write notes that the current command writes a file.
func (w *walker) write(f *frame, out Write) {
	if isStream(out.Path) {
		return
	}
	if out.Path, out.By = Resolve(f.cwd, out.Path), len(w.Commands)-1; out.From != "" {
		out.From = Resolve(f.cwd, out.From)
		w.noteCopy(Read{Path: out.From}, out.Path)
	}
	w.Writes = append(w.Writes, out)
}

func (w *walker) remove(f *frame, paths ...string) {
	for _, path := range paths {
		if path != "" {
			w.Removes = append(w.Removes, Removal{Path: Resolve(f.cwd, path), By: len(w.Commands) - 1})
		}
	}
}

// LimitOf returns the limit that a command is past, or "".
func LimitOf(command string) Limit { return Analyze(WithoutHeredocs(command), "", nil).Exceeded }
