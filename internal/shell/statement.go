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
	defer func(script string) { f.script = script }(f.script)
	if f.script = ""; w.depth == 0 {
		f.script = text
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

// descend runs walk one level further down, unless a limit is in the way.
func (w *walker) descend(walk func() []string) []string {
	if w.depth >= maxDepth {
		w.Exceeded = TooDeep
	}
	if !w.spend(0) {
		return nil
	}
	w.depth++
	defer func() { w.depth-- }()
	return walk()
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
		cwd, first := f.cwd, len(w.Commands)
		inputs, outputs := w.redirect(s, f)
		names := w.compound(s.Cmd, f)
		if len(w.Commands) == first && len(inputs)+len(outputs) > 0 { // "> file" alone
			w.Commands = append(w.Commands, Command{Words: []string{":"}, Dir: cwd, Guarded: f.guarded})
		}
		w.readAll(f, inputs)
		for _, output := range outputs {
			w.write(f, Write{Path: output, Redirected: true})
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
		w.Commands = append(w.Commands, Command{Words: []string{cmd.Variant.Value}, Settings: settingsOf(cmd.Args), Dir: f.cwd})
	case *syntax.FuncDecl:
		if cmd.Name != nil && cmd.Body != nil {
			w.stmt(cmd.Body, f.subshell()) // it may be called in a way that cannot be seen
			if w.functions == nil {
				w.functions = map[string]*syntax.Stmt{}
			}
			w.functions[cmd.Name.Value] = cmd.Body
		}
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
	for left, ok := cmd.X.Cmd.(*syntax.BinaryCmd); ok && (left.Op == syntax.AndStmt || left.Op == syntax.OrStmt); left, ok = cmd.X.Cmd.(*syntax.BinaryCmd) {
		cmd, rest = left, append(rest, left.Y)
	}
	slices.Reverse(rest)
	names = w.stmt(cmd.X, f)
	f.guarded = true
	return append(names, w.stmts(rest, f)...)
}

func (w *walker) pipe(cmd *syntax.BinaryCmd, f *frame) []string {
	left, right, filter := f.subshell(), f.subshell(), literals(cmd.Y)
	if swallows(cmd.Y, filter) {
		left.shown, left.outputs = false, nil
	}
	left.outputs = slices.Concat(left.outputs, w.destinations(cmd.Y, filter, f))
	right.fed, right.piped, right.names = true, true, w.stmt(cmd.X, left)
	if i := slices.IndexFunc(cmd.X.Redirs, func(r *syntax.Redirect) bool { return r.Hdoc != nil }); i >= 0 { // cat <<E | sh
		right.text = strings.Join(w.word(cmd.X.Redirs[i].Hdoc, f), "\n")
	}
	return w.stmt(cmd.Y, right)
}

func (w *walker) call(cmd *syntax.CallExpr, f *frame) []string {
	if len(cmd.Args) == 0 {
		w.assign(cmd.Assigns, f)
		return nil
	}
	settings, words := settingsOf(cmd.Assigns), w.words(cmd.Args, f)
	if len(words) == 0 {
		return nil
	}
	if f.settings = settings; int(cmd.End().Offset()) <= len(f.script) {
		f.typed = f.script[cmd.Pos().Offset():cmd.End().Offset()]
	}
	names := w.run(words, f)
	f.settings, f.typed, f.last = nil, "", words[len(words)-1:]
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
