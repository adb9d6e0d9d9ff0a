package shell

import (
	"cmp"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxValues bounds what one word expands to.
const maxValues = 256

// Resolve returns name as seen from cwd, cleaned and with forward slashes.
// A drive letter or ~ counts as a root.
func Resolve(cwd, name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	switch {
	case name == "":
		return cwd
	case HasDrive(name):
		return strings.ToUpper(name[:1]) + path.Clean(name[1:])
	case HasDrive(cwd) && len(name) > 2 && name[0] == '/' && name[2] == '/': // as Git Bash spells a drive
		return strings.ToUpper(name[1:2]) + ":" + path.Clean(name[2:])
	case name[0] == '/' || name == "~" || strings.HasPrefix(name, "~/") || cwd == "":
		return path.Clean(name)
	}
	return path.Join(Resolve("", cwd), name)
}

// HasDrive reports whether name starts like C:\ or C:/.
func HasDrive(name string) bool {
	return len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
}

func (w *walker) words(words []*syntax.Word, f *frame) (values []string) {
	for _, word := range words {
		values = append(values, w.word(word, f)...)
	}
	return values
}

// word returns every value that a word can have. Globs stay as they are.
func (w *walker) word(word *syntax.Word, f *frame) []string {
	if word == nil {
		return nil
	}
	syntax.SplitBraces(word)
	values := w.join(word.Parts, f, false)
	for i, v := range values {
		if home := w.lookup("HOME", f)[0]; v == "~" || strings.HasPrefix(v, "~/") {
			values[i] = home + v[1:]
		}
	}
	return values
}

func (w *walker) join(parts []syntax.WordPart, f *frame, quoted bool) []string {
	values := []string{""}
	for _, part := range parts {
		tails := w.part(part, f, quoted)
		heads := values
		values = make([]string, 0, len(heads))
		for _, head := range heads {
			for _, tail := range tails[:min(len(tails), maxValues/len(heads))] {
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
			values = w.word(p.Exp.Word, f)
		}
	case *syntax.CmdSubst:
		values = w.stmts(p.Stmts, f.subshell())
	case *syntax.ProcSubst:
		f.names = w.stmts(p.Stmts, f.subshell())
	}
	if len(values) == 0 {
		return []string{"$_"}
	}
	return values
}

// lookup returns at least one value.
func (w *walker) lookup(name string, f *frame) []string {
	known := ""
	switch values := f.vars[name]; {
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

// SameFile compares two resolved paths. One that is relative, because its call
// had no known folder, is the same as any that ends in it.
func SameFile(a, b string) bool {
	if HasDrive(a) || HasDrive(b) {
		a, b = strings.ToLower(a), strings.ToLower(b)
	}
	endsIn := func(long, short string) bool {
		short = strings.TrimPrefix(short, "~/")
		return !path.IsAbs(short) && strings.HasSuffix(long, "/"+short)
	}
	return a == b || endsIn(a, b) || endsIn(b, a)
}
