// Package shell works out, without running it, which files a shell command
// prints and which it writes.
//
// It follows cd, pipes, subshells, variables, loops, functions and nested shells.
// It cannot see into scripts on disk, and a value that only running would give
// stays in a path as $name.
package shell

import (
	"maps"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// Script is what a command line does.
type Script struct {
	Commands []Command
	Reads    []Read
	Writes   []Write
}

// Command is one simple command, without wrappers such as sudo.
type Command struct {
	Words []string // the first is the program's base name
	Fed   bool     // its input comes from a pipe, a file or a here-document
}

// Read is a file, or a glob of files, whose text reaches the command's output.
type Read struct {
	Path   string
	Search bool   // Path may be a folder, searched at any depth
	Only   string // a glob of the names that such a search looks at
}

// Write is a file that the command writes.
type Write struct {
	Path    string
	From    string // the source of a copy, which may be a folder
	InPlace bool   // it changes the file only if it exists
}

// Analyze reads a command that starts in cwd. env gives the variables that are
// known, and may be nil.
func Analyze(command, cwd string, env func(string) string) Script {
	w := &walker{env: env, functions: map[string]*syntax.Stmt{}}
	w.source(command, &frame{cwd: Resolve("", cwd), shown: true})
	return w.Script
}

type walker struct {
	Script
	env       func(string) string
	depth     int // of nested shells
	functions map[string]*syntax.Stmt
	invoked   int // how often one of those was run
}

// frame is what a statement inherits.
type frame struct {
	cwd   string
	vars  map[string][]string // every value that a variable takes
	shown bool                // output reaches whoever ran the command
	fed   bool
	names []string // file names arriving on standard input
	text  string   // a here-document on standard input
}

func (f *frame) subshell() *frame {
	sub := *f
	sub.vars = maps.Clone(f.vars)
	return &sub
}

func (f *frame) set(name string, values []string) {
	if f.vars == nil {
		f.vars = map[string][]string{}
	}
	f.vars[name] = values
}

// setParameters sets $0 to $9, $@ and $*.
func (f *frame) setParameters(values []string) {
	for i, value := range values[:min(len(values), 10)] {
		f.set(string(rune('0'+i)), []string{value})
	}
	args := values[min(len(values), 1):]
	f.set("@", args)
	f.set("*", args)
}

var parsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.RecoverErrors(4)) }}

// source walks shell text, and returns the file names that it lists.
func (w *walker) source(text string, f *frame) []string {
	const maxDepth = 8
	if w.depth++; w.depth > maxDepth {
		return nil
	}
	defer func() { w.depth-- }()

	parser := parsers.Get().(*syntax.Parser)
	file, err := parser.Parse(strings.NewReader(text), "")
	parsers.Put(parser)
	if err != nil {
		file, err = syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(strings.NewReader(text), "")
	}
	if err == nil {
		return w.stmts(file.Stmts, f)
	}
	// A failed attempt counts too, so take what bare words can tell.
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n;&|()", r) }) {
		w.run(strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(line)), f)
	}
	return nil
}

func (w *walker) stmts(list []*syntax.Stmt, f *frame) (names []string) {
	for _, s := range list {
		names = append(names, w.stmt(s, f)...)
	}
	return names
}

func (w *walker) stmt(s *syntax.Stmt, f *frame) (names []string) {
	outer := *f
	defer func() { f.shown, f.fed, f.names, f.text = outer.shown, outer.fed, outer.names, outer.text }()
	w.redirect(s, f)

	switch cmd := s.Cmd.(type) {
	case *syntax.CallExpr:
		return w.call(cmd, f)
	case *syntax.BinaryCmd:
		if cmd.Op != syntax.Pipe && cmd.Op != syntax.PipeAll {
			return append(w.stmt(cmd.X, f), w.stmt(cmd.Y, f)...)
		}
		left, right := f.subshell(), f.subshell()
		left.shown = f.shown && !swallows(cmd.Y)
		right.fed, right.names = true, w.stmt(cmd.X, left)
		return w.stmt(cmd.Y, right)
	case *syntax.Subshell:
		return w.stmts(cmd.Stmts, f.subshell())
	case *syntax.Block:
		return w.stmts(cmd.Stmts, f)
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			w.stmts(cmd.Cond, f)
			names = append(names, w.stmts(cmd.Then, f)...)
		}
	case *syntax.WhileClause:
		w.stmts(cmd.Cond, f)
		return w.stmts(cmd.Do, f)
	case *syntax.ForClause:
		if loop, ok := cmd.Loop.(*syntax.WordIter); ok && loop.Name != nil {
			values := f.vars["@"]
			if loop.InPos.IsValid() {
				values = w.words(loop.Items, f)
			}
			f.set(loop.Name.Value, values)
		}
		return w.stmts(cmd.Do, f)
	case *syntax.CaseClause:
		for _, item := range cmd.Items {
			names = append(names, w.stmts(item.Stmts, f)...)
		}
	case *syntax.DeclClause:
		w.assign(cmd.Args, f)
	case *syntax.FuncDecl:
		if cmd.Name != nil && cmd.Body != nil {
			w.stmt(cmd.Body, f.subshell()) // it may be called in a way that cannot be seen
			w.functions[cmd.Name.Value] = cmd.Body
		}
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return w.stmt(cmd.Stmt, f)
		}
	}
	return names
}

// redirect applies a statement's redirections to f.
func (w *walker) redirect(s *syntax.Stmt, f *frame) {
	var inputs []string
	for _, r := range s.Redirs {
		switch r.Op {
		case syntax.RdrIn:
			f.fed, inputs = true, append(inputs, w.word(r.Word, f)...)
		case syntax.Hdoc, syntax.DashHdoc:
			f.fed, f.text = true, strings.Join(w.word(r.Hdoc, f), "\n")
		case syntax.WordHdoc:
			f.fed, f.text = true, strings.Join(w.word(r.Word, f), "\n")
		case syntax.DplIn:
		default:
			for _, target := range w.word(r.Word, f) {
				if r.Op == syntax.DplOut && strings.Trim(target, "0123456789-") == "" {
					continue
				}
				w.write(f, Write{Path: target})
			}
		}
	}
	f.shown = f.shown && !diverted(s)
	if !swallows(s) {
		w.readAll(f, inputs)
	}
}

// diverted reports whether a statement's output goes to a file.
func diverted(s *syntax.Stmt) bool {
	for _, r := range s.Redirs {
		switch r.Op {
		case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll:
			if r.Word == nil || r.N != nil && r.N.Value != "1" {
				continue
			}
			if target := r.Word.Lit(); target != "/dev/stdout" && target != "/dev/stderr" {
				return true
			}
		default:
		}
	}
	return false
}

// swallows reports whether none of a statement's input comes out again.
func swallows(s *syntax.Stmt) bool {
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return diverted(s)
	}
	words := make([]string, len(call.Args))
	for i, arg := range call.Args {
		words[i] = arg.Lit()
	}
	return diverted(s) || isSilent(words)
}

func (w *walker) call(cmd *syntax.CallExpr, f *frame) []string {
	if len(cmd.Args) == 0 {
		w.assign(cmd.Assigns, f)
		return nil
	}
	return w.run(w.words(cmd.Args, f), f)
}

func (w *walker) assign(assigns []*syntax.Assign, f *frame) {
	for _, a := range assigns {
		if a.Name == nil || a.Naked {
			continue
		}
		values := w.word(a.Value, f)
		if a.Array != nil {
			for _, elem := range a.Array.Elems {
				values = append(values, w.word(elem.Value, f)...)
			}
		}
		f.set(a.Name.Value, values)
	}
}

func (w *walker) read(f *frame, r Read) {
	if !f.shown || r.Path == "" || r.Path == "-" {
		return
	}
	r.Path = Resolve(f.cwd, r.Path)
	w.Reads = append(w.Reads, r)
	for _, copied := range w.Writes[max(0, len(w.Writes)-maxValues):] {
		if copied.From != "" && copied.Path == r.Path {
			w.Reads = append(w.Reads, Read{Path: copied.From, Search: r.Search, Only: r.Only})
		}
	}
}

func (w *walker) readAll(f *frame, paths []string) {
	for _, path := range paths {
		w.read(f, Read{Path: path})
	}
}

func (w *walker) write(f *frame, out Write) {
	if out.Path == "" || out.Path == "-" || strings.HasPrefix(out.Path, "/dev/") {
		return
	}
	if out.Path = Resolve(f.cwd, out.Path); out.From != "" {
		out.From = Resolve(f.cwd, out.From)
	}
	w.Writes = append(w.Writes, out)
}
