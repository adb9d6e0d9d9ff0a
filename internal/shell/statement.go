package shell

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// source walks shell text. Like each method that walks something, it returns the
// file names that this lists.
func (w *walker) source(text string, f *frame) []string {
	if len(text) > maxLength {
		w.Exceeded = TooLong
	}
	if !w.spend(4 * len(text)) {
		return nil
	}
	defer func(line string) { f.line = line }(f.line)
	f.line = ""
	if w.depth == 0 {
		f.line = text
	}
	switch file, err := parseShell(text); {
	case err == nil:
		return w.stmts(file.Stmts, f)
	case errors.Is(err, errTooDeep):
		w.Exceeded = TooDeep
	}
	// A failed attempt counts too, so take what bare words can tell.
	unquote := strings.NewReplacer(`"`, "", "'", "")
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n;&|()", r) }) {
		w.run(strings.Fields(unquote.Replace(line)), f)
	}
	return nil
}

func (w *walker) stmts(list []*syntax.Stmt, f *frame) (names []string) {
	for _, s := range list {
		names = append(names, w.stmt(s, f)...)
	}
	return names
}

func (w *walker) stmt(s *syntax.Stmt, f *frame) []string {
	return w.descend(func() []string {
		defer func(outer streams, guarded bool) { f.streams, f.guarded = outer, guarded }(f.streams, f.guarded)
		first := len(w.Commands)
		redirected := w.redirect(s, f)
		names := w.compound(s.Cmd, f)
		if len(redirected.inputs)+len(redirected.outputs) > 0 {
			if len(w.Commands) == first { // The statement is "> file" alone.
				w.begin([]string{":"}, f)
			}
			w.finish(redirected, f)
		}
		return names
	})
}

func (w *walker) compound(cmd syntax.Command, f *frame) (names []string) {
	switch cmd := cmd.(type) {
	case *syntax.CallExpr:
		return w.call(cmd, f)
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			return w.pipe(cmd, f)
		}
		return w.list(cmd, f)
	case *syntax.Subshell:
		return w.stmts(cmd.Stmts, f.subshell())
	case *syntax.Block:
		return w.stmts(cmd.Stmts, f)
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			w.stmts(cmd.Cond, f)
			f.guarded = true
			names = append(names, w.stmts(cmd.Then, f)...)
		}
	case *syntax.WhileClause:
		w.stmts(cmd.Cond, f)
		return w.stmts(cmd.Do, f)
	case *syntax.ForClause:
		if loop, ok := cmd.Loop.(*syntax.WordIter); ok && loop.Name != nil {
			values := f.get("@")
			if loop.InPos.IsValid() {
				values = w.words(loop.Items, f)
			}
			f.set(loop.Name.Value, values...)
		}
		return w.stmts(cmd.Do, f)
	case *syntax.CaseClause:
		f.guarded = true
		for _, item := range cmd.Items {
			names = append(names, w.stmts(item.Stmts, f)...)
		}
	case *syntax.DeclClause:
		w.assign(cmd.Args, f)
		f.pending.settings = settingsOf(cmd.Args)
		w.begin([]string{cmd.Variant.Value}, f)
	case *syntax.FuncDecl:
		if cmd.Name != nil && cmd.Body != nil {
			unseen := f.subshell() // It may be called in a way that cannot be seen.
			unseen.setParameters(f.get("0"))
			w.stmt(cmd.Body, unseen)
			if w.functions == nil {
				w.functions = map[string]*syntax.Stmt{}
			}
			w.functions[cmd.Name.Value] = cmd.Body
		}
	case *syntax.CoprocClause:
		return w.stmt(cmd.Stmt, f.subshell())
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return w.stmt(cmd.Stmt, f)
		}
	}
	return names
}

// list walks a && b || c, which is nested to the left but is no deeper for being long.
func (w *walker) list(cmd *syntax.BinaryCmd, f *frame) (names []string) {
	rest := []*syntax.Stmt{cmd.Y}
	for {
		left, ok := cmd.X.Cmd.(*syntax.BinaryCmd)
		if !ok || left.Op != syntax.AndStmt && left.Op != syntax.OrStmt {
			break
		}
		rest = append(rest, left.Y)
		cmd = left
	}
	slices.Reverse(rest)
	names = w.stmt(cmd.X, f)
	f.guarded = true
	return append(names, w.stmts(rest, f)...)
}

func (w *walker) pipe(cmd *syntax.BinaryCmd, f *frame) []string {
	filter := literals(cmd.Y)
	left := f.subshell()
	left.printed = &printed{}
	if swallows(cmd.Y, filter) {
		left.shown = false
		left.outputs = nil
	}
	left.outputs = slices.Concat(left.outputs, w.destinations(cmd.Y, filter, f))

	right := f.subshell()
	right.names = w.stmt(cmd.X, left)
	right.input = left.printed
	right.fed, right.piped = true, true
	return w.stmt(cmd.Y, right)
}

func (w *walker) call(cmd *syntax.CallExpr, f *frame) []string {
	if len(cmd.Args) == 0 {
		w.assign(cmd.Assigns, f)
		return nil
	}
	words := w.words(cmd.Args, f)
	if len(words) == 0 {
		return nil
	}
	f.pending = pending{settings: settingsOf(cmd.Assigns)}
	if start, end := cmd.Pos().Offset(), cmd.End().Offset(); start <= end && int(end) <= len(f.line) {
		f.pending.typed = f.line[start:end]
	}
	inner := f
	if len(cmd.Assigns) > 0 && lookUp(words).role != viewer { // A script that it runs sees the variables.
		inner = f.subshell()
		w.assign(cmd.Assigns, inner)
	}
	names := w.run(words, inner)
	f.pending = pending{}
	f.set("_", words[len(words)-1])
	return names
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
		if a.Append && a.Array != nil {
			values = slices.Concat(f.get(a.Name.Value), values)
		} else if a.Append && len(values) == 1 {
			values[0] = w.lookup(a.Name.Value, f)[0] + values[0]
			w.spend(len(values[0]))
		}
		f.set(a.Name.Value, values...)
	}
}

// settingsOf returns assignments as NAME=value, without the parts that are worked out.
func settingsOf(assigns []*syntax.Assign) (settings []string) {
	for _, a := range assigns {
		if a.Name != nil && a.Value != nil {
			settings = append(settings, a.Name.Value+"="+literal(a.Value))
		}
	}
	return settings
}
