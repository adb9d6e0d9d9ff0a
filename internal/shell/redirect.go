package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// redirect applies a statement's redirections to f. It returns the files that are
// printed by being its input, and those that it writes.
func (w *walker) redirect(s *syntax.Stmt, f *frame) (inputs, outputs []string) {
	for _, r := range s.Redirs {
		switch r.Op {
		case syntax.RdrIn:
			f.fed, inputs = true, append(inputs, w.paths(r.Word, f)...)
		case syntax.Hdoc, syntax.DashHdoc:
			f.fed, f.text = true, strings.Join(w.word(r.Hdoc, f), "\n")
		case syntax.WordHdoc:
			f.fed, f.text = true, strings.Join(w.word(r.Word, f), "\n")
		case syntax.DplIn:
		default:
			if r.Op != syntax.DplOut || strings.Trim(literal(r.Word), "0123456789-") != "" {
				outputs = append(outputs, w.paths(r.Word, f)...)
			}
		}
	}
	if slices.ContainsFunc(s.Redirs, diverts) {
		f.shown, f.outputs = false, outputs
	}
	if len(inputs) > 0 && isSilent(literals(s)) {
		inputs = nil
	}
	return inputs, outputs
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

func isStream(name string) bool { return name == "" || name == "-" || strings.HasPrefix(name, "/dev/") }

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
		return r.Word != nil && (r.N == nil || r.N.Value == "1") && !listed("/dev/stdout /dev/stderr /dev/fd/1 /dev/fd/2", literal(r.Word))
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
	if words = unwrapped(words); len(words) == 0 {
		return false
	}
	p, args := lookUp(words)
	return p.role == sink || p.role == printer && parse(args, p.Valued, false).has(p.Quiet)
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
