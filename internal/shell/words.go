package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unknownValue stands for what only running the command would give.
const unknownValue = "$?"

func (w *walker) words(words []*syntax.Word, f *frame) (values []string) {
	values = make([]string, 0, len(words))
	for _, word := range words {
		if text, ok := plain(word.Parts); !ok {
			values = append(values, w.word(word, f)...)
		} else if w.spend(stepWork + len(text)) {
			values = append(values, text)
		}
	}
	return values
}

// plain returns the text of a word that is one part with nothing to expand, as most are.
func plain(parts []syntax.WordPart) (text string, ok bool) {
	if len(parts) != 1 {
		return "", false
	}
	switch p := parts[0].(type) {
	case *syntax.Lit:
		text, ok = p.Value, !strings.Contains(p.Value, `\`) && !strings.Contains(p.Value, "{")
	case *syntax.SglQuoted:
		text, ok = p.Value, true
	case *syntax.DblQuoted:
		return plain(p.Parts)
	}
	return text, ok && !strings.HasPrefix(text, "~")
}

// word returns every value that a word can have. Globs stay as they are.
func (w *walker) word(word *syntax.Word, f *frame) []string {
	if word == nil {
		return nil
	}
	if !w.splitBraces(word) {
		return nil
	}
	values := w.join(word.Parts, f, false)
	for i, v := range values {
		if v == "~" || strings.HasPrefix(v, "~/") {
			values[i] = w.lookup("HOME", f)[0] + v[1:]
		}
	}
	return values
}

// splitBraces finds a word's {a,b}, unless it has so many that this would take long.
func (w *walker) splitBraces(word *syntax.Word) bool {
	braces := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok && !strings.Contains(lit.Value, "\n") { // with a newline it is a here-document
			braces += strings.Count(lit.Value, "{")
		}
	}
	if braces > maxDepth {
		w.Exceeded = TooDeep
	} else if braces > 0 {
		syntax.SplitBraces(word)
	}
	return w.spend(0)
}

func (w *walker) join(parts []syntax.WordPart, f *frame, quoted bool) []string {
	values := []string{""}
	for _, part := range parts {
		heads, tails := values, w.part(part, f, quoted)
		if len(heads)*len(tails) > maxValues {
			w.Exceeded = TooManyWords
		}
		values = nil
		for _, head := range heads {
			for _, tail := range tails {
				if !w.spend(len(head) + len(tail)) {
					return nil
				}
				values = append(values, head+tail)
			}
		}
	}
	return values
}

// part returns at least one value.
func (w *walker) part(part syntax.WordPart, f *frame, quoted bool) (values []string) {
	switch p := part.(type) {
	case *syntax.Lit:
		return []string{unescape(p.Value, quoted)}
	case *syntax.SglQuoted:
		return []string{p.Value}
	case *syntax.DblQuoted:
		return w.join(p.Parts, f, true)
	case *syntax.BraceExp:
		values = w.words(p.Elems, f)
	case *syntax.ParamExp:
		if p.Param == nil {
			break
		}
		values = w.lookup(p.Param.Value, f)
		if p.Exp != nil && p.Exp.Word != nil && values[0] == "$"+p.Param.Value &&
			(p.Exp.Op == syntax.DefaultUnset || p.Exp.Op == syntax.DefaultUnsetOrNull) {
			values = w.descend(func() []string { return w.word(p.Exp.Word, f) })
		}
	case *syntax.CmdSubst:
		values = w.stmts(p.Stmts, f.subshell())
	case *syntax.ProcSubst:
		f.names = w.stmts(p.Stmts, f.subshell())
	}
	if len(values) == 0 {
		return []string{unknownValue}
	}
	return values
}

// lookup returns at least one value.
func (w *walker) lookup(name string, f *frame) []string {
	known := ""
	switch values := f.get(name); {
	case len(values) > 0:
		return values
	case name == "PWD":
		known = f.cwd
	case w.env != nil:
		known = w.env(name)
	}
	if name == "HOME" {
		known = cmp.Or(known, "~")
	}
	if name == "CLAUDE_PROJECT_DIR" {
		known = cmp.Or(known, w.root)
	}
	return []string{cmp.Or(known, "$"+name)}
}

// unescape removes the backslashes that the shell would, but leaves a Windows path alone.
func unescape(s string, quoted bool) string {
	if !strings.Contains(s, `\`) || HasDrive(s) {
		return s
	}
	var out strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && (!quoted || strings.IndexByte("\"\\$`", s[i+1]) >= 0) {
			i++
		}
		out.WriteByte(s[i])
	}
	return out.String()
}
