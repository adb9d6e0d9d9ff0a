package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"bro-audit/internal/shell/snippet"
)

// unknownValue stands for what only running the command would give.
const unknownValue = snippet.Computed

func (w *walker) words(words []*syntax.Word, f *frame) (values []string) {
	values = make([]string, 0, len(words))
	for _, word := range words {
		switch text, isPlain := plain(word.Parts); {
		case isPlain && w.spend(stepWork+len(text)):
			values = append(values, text)
		case isBareVariable(word): // The shell splits its value at spaces.
			for _, value := range w.word(word, f) {
				values = append(values, strings.Fields(value)...)
			}
		default:
			values = append(values, w.word(word, f)...)
		}
	}
	return values
}

func isBareVariable(word *syntax.Word) bool {
	if len(word.Parts) != 1 {
		return false
	}
	_, isVariable := word.Parts[0].(*syntax.ParamExp)
	return isVariable
}

// plain returns the text of a word that is one part with nothing to expand, as most are.
func plain(parts []syntax.WordPart) (text string, ok bool) {
	if len(parts) != 1 {
		return "", false
	}
	switch p := parts[0].(type) {
	case *syntax.Lit:
		return p.Value, !strings.ContainsAny(p.Value, `\{~`)
	case *syntax.SglQuoted:
		return p.Value, !p.Dollar
	case *syntax.DblQuoted:
		return plain(p.Parts)
	}
	return "", false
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
		if p.Dollar {
			return []string{withEscapes(p.Value)}
		}
		return []string{p.Value}
	case *syntax.DblQuoted:
		return w.join(p.Parts, f, true)
	case *syntax.BraceExp:
		values = w.words(p.Elems, f)
	case *syntax.ParamExp:
		values = w.descend(func() []string { return w.parameter(p, f) })
	case *syntax.CmdSubst:
		inner := f.subshell()
		inner.printed = nil
		values = w.stmts(p.Stmts, inner)
	case *syntax.ProcSubst:
		inner := f.subshell()
		inner.printed = &printed{}
		f.names = w.stmts(p.Stmts, inner)
		f.input = inner.printed
		return []string{"/dev/stdin"}
	}
	if len(values) == 0 {
		return []string{unknownValue}
	}
	return values
}

// parameter returns the values of ${name}, with a default, a replacement or a cut applied.
func (w *walker) parameter(p *syntax.ParamExp, f *frame) []string {
	if p.Param == nil || p.Length || p.Slice != nil {
		return nil
	}
	values := w.lookup(p.Param.Value, f)
	if p.Exp != nil && (p.Exp.Op == syntax.DefaultUnset || p.Exp.Op == syntax.DefaultUnsetOrNull) {
		if p.Exp.Word != nil && values[0] == "$"+p.Param.Value {
			return w.word(p.Exp.Word, f)
		}
	}
	if p.Exp == nil && p.Repl == nil {
		return values
	}
	changed := make([]string, len(values))
	for i, value := range values {
		if p.Repl != nil {
			changed[i] = strings.Replace(value, literal(p.Repl.Orig), literal(p.Repl.With), 1)
		} else {
			changed[i] = cut(value, p.Exp.Op, literal(p.Exp.Word))
		}
	}
	return changed
}

// cut applies the usual forms of ${name%pattern} and ${name#pattern}.
func cut(value string, operator syntax.ParExpOperator, pattern string) string {
	mark := strings.Trim(pattern, "*")
	first, last := strings.Index(value, mark), strings.LastIndex(value, mark)
	switch {
	case first < 0:
		return value
	case operator == syntax.RemSmallSuffix && pattern == mark+"*":
		return value[:last]
	case operator == syntax.RemLargeSuffix && pattern == mark+"*":
		return value[:first]
	case operator == syntax.RemSmallPrefix && pattern == "*"+mark:
		return value[first+len(mark):]
	case operator == syntax.RemLargePrefix && pattern == "*"+mark:
		return value[last+len(mark):]
	case operator == syntax.RemSmallSuffix || operator == syntax.RemLargeSuffix:
		return strings.TrimSuffix(value, pattern)
	case operator == syntax.RemSmallPrefix || operator == syntax.RemLargePrefix:
		return strings.TrimPrefix(value, pattern)
	}
	return value
}

// withEscapes returns a text as printf shows it.
func withEscapes(text string) string { return printfEscapes.Replace(text) }

var printfEscapes = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\'`, "'", `\\`, `\`)

// lookup returns at least one value.
func (w *walker) lookup(name string, f *frame) []string {
	known := ""
	switch values := f.get(name); {
	case len(values) > 0:
		return values
	case name == "PWD":
		known = f.cwd
	case w.session.Env != nil:
		known = w.session.Env(name)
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
