package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// redirections is the files that a statement's redirections name.
type redirections struct {
	inputs  []string
	shows   bool // the command prints its input
	outputs []Write
}

// redirect applies a statement's redirections to f.
func (w *walker) redirect(s *syntax.Stmt, f *frame) (files redirections) {
	for _, r := range s.Redirs {
		switch r.Op {
		case syntax.RdrIn:
			f.fed = true
			f.input = nil
			paths := w.paths(r.Word, f)
			files.inputs = append(files.inputs, paths...)
			if len(paths) > 0 {
				f.input = &printed{}
				w.printFiles(f.input, paths, f)
			}
		case syntax.Hdoc, syntax.DashHdoc:
			f.fed = true
			f.input = printedText(w.heredoc(r, f))
		case syntax.WordHdoc:
			f.fed = true
			f.names = w.word(r.Word, f)
			f.input = printedText(strings.Join(f.names, "\n"))
		case syntax.DplIn:
		default:
			if r.Op == syntax.DplOut && strings.Trim(literal(r.Word), "0123456789-") == "" {
				continue
			}
			for _, path := range w.paths(r.Word, f) {
				appends := r.Op == syntax.AppOut || r.Op == syntax.AppAll
				files.outputs = append(files.outputs, Write{Path: path, Redirected: true, Appends: appends})
			}
		}
	}
	if slices.ContainsFunc(s.Redirs, diverts) {
		w.divert(f, files.outputs)
	}
	files.shows = len(files.inputs) > 0 && !isSilent(literals(s))
	return files
}

// divert sends a statement's output into files. The shell empties them before the command starts.
func (w *walker) divert(f *frame, outputs []Write) {
	f.shown = false
	f.outputs = nil
	f.printed = &printed{}
	for _, output := range outputs {
		f.outputs = append(f.outputs, output.Path)
		if !output.Appends && f.remote == "" {
			w.session.Wrote(output.Path, "", true)
		}
	}
}

// finish notes the effects of a statement's redirections, once its command is known.
func (w *walker) finish(files redirections, f *frame) {
	for _, input := range files.inputs {
		w.mention(f, input)
	}
	if files.shows {
		w.readAll(f, files.inputs)
	}
	for _, output := range files.outputs {
		w.write(f, output)
		if slices.Contains(f.outputs, output.Path) {
			w.save(f, output, f.printed)
		}
	}
}

// save records the outline of the text that has gone into a file.
func (w *walker) save(f *frame, output Write, stream *printed) {
	text, whole := stream.content()
	if f.remote != "" || text == "" || !w.spend(len(text)) {
		return
	}
	name := Resolve(f.cwd, output.Path)
	outline := OutlineOf(name, text)
	if outline == "" && output.Appends { // The start of the file may have said what language it is in.
		outline = outlineIn(w.session.file(name).outline.language(), text)
	}
	w.session.Wrote(name, outline, false)
	if known := w.session.file(name); !output.Appends {
		known.whole = whole
		w.session.set(name, known)
	}
}

// printFiles adds what is known of some files to a stream. A file's outline has the same effects as its text.
func (w *walker) printFiles(stream *printed, names []string, f *frame) {
	for _, name := range names {
		known := w.session.runnable(Resolve(f.cwd, name))
		if stream != nil && w.spend(len(known.outline)) {
			stream.add(string(known.outline), known.whole)
			stream.fromFile = true
		}
	}
}

// heredoc returns the body of a here-document. Its variables are filled in, unless its delimiter is quoted.
func (w *walker) heredoc(r *syntax.Redirect, f *frame) string {
	if r.Hdoc == nil {
		return ""
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return literal(r.Hdoc)
	}
	var body strings.Builder
	for _, part := range r.Hdoc.Parts {
		body.WriteString(strings.Join(w.join([]syntax.WordPart{part}, f, true), " "))
	}
	return body.String()
}

// paths returns the files that a word names.
func (w *walker) paths(word *syntax.Word, f *frame) (paths []string) {
	for _, name := range w.word(word, f) {
		if !isStream(name) {
			paths = append(paths, Resolve(f.cwd, name))
		}
	}
	return paths
}

// destinations returns the files into which a statement with these literals puts its input.
func (w *walker) destinations(s *syntax.Stmt, words []string, f *frame) (files []string) {
	for _, r := range s.Redirs {
		if diverts(r) && !isSilent(words) {
			files = append(files, w.paths(r.Word, f)...)
		}
	}
	if len(words) > 1 && listed("tee sponge", words[0]) {
		files = append(files, Resolve(f.cwd, words[len(words)-1]))
	}
	return files
}

// diverts reports whether r sends standard output to a file.
func diverts(r *syntax.Redirect) bool {
	switch r.Op {
	case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll:
		isOutput := r.N == nil || r.N.Value == "1"
		return isOutput && !listed("/dev/stdout /dev/stderr /dev/fd/1 /dev/fd/2", literal(r.Word))
	default:
		return false
	}
}

// swallows reports whether a statement with these literals shows none of its input.
func swallows(s *syntax.Stmt, words []string) bool {
	return slices.ContainsFunc(s.Redirs, diverts) || isSilent(words) || len(words) > 0 && words[0] == "sponge"
}

// isSilent reports whether a command prints none of its input.
func isSilent(words []string) bool {
	words = unwrapped(words)
	if len(words) == 0 {
		return false
	}
	switch use := lookUp(words); use.role {
	case sink, posixShell, patcher, database, client:
		return true
	case printer:
		return use.parse().has(use.Quiet)
	default:
		return use.name == "pbcopy"
	}
}

// literals returns the words of a simple command, without the parts that are worked out.
func literals(s *syntax.Stmt) (words []string) {
	if call, ok := s.Cmd.(*syntax.CallExpr); ok {
		words = make([]string, len(call.Args))
		for i, arg := range call.Args {
			words[i] = literal(arg)
		}
	}
	return words
}

func literal(word *syntax.Word) (text string) {
	if word == nil {
		return ""
	}
	for _, part := range word.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text += p.Value
		case *syntax.SglQuoted:
			text += p.Value
		case *syntax.DblQuoted:
			text += literal(&syntax.Word{Parts: p.Parts})
		}
	}
	return text
}
