package jsonscan

import (
	"bytes"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// Raw is a value as it was written.
type Raw []byte

// IsString reports whether v is a string.
func (v Raw) IsString() bool { return len(v) >= 2 && v[0] == '"' }

// IsNull reports whether v is null, or absent.
func (v Raw) IsNull() bool { return len(v) == 0 || v[0] == 'n' }

// Text returns a string's text, which may point into v, and "" for any other value.
func (v Raw) Text() string {
	if v.IsString() && bytes.IndexByte(v, '\\') < 0 {
		return View(v[1 : len(v)-1])
	}
	return v.TextIn(new([]byte))
}

// Scalar is Text, but a number, a boolean or a list stays as it is written.
func (v Raw) Scalar() string {
	if v.IsString() {
		return v.Text()
	}
	return View(v)
}

// TextIn is Text for a result that is needed only until buf is used again.
func (v Raw) TextIn(buf *[]byte) string {
	if !v.IsString() {
		return ""
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return View(v[1 : len(v)-1])
	}
	*buf = v.AppendText((*buf)[:0])
	return View(*buf)
}

// AppendText appends the text of v, which must be a string.
func (v Raw) AppendText(to []byte) []byte {
	to = slices.Grow(to, len(v)) // No escape is shorter than what it stands for.
	for rest := v[1 : len(v)-1]; ; {
		i := bytes.IndexByte(rest, '\\')
		if i < 0 {
			return append(to, rest...)
		}
		to = append(to, rest[:i]...)
		for rest = rest[i:]; len(rest) > 1 && rest[0] == '\\' && letters[rest[1]] != 0; rest = rest[2:] {
			to = append(to, letters[rest[1]])
		}
		if len(rest) > 0 && rest[0] == '\\' {
			r, size := escape(rest)
			to, rest = utf8.AppendRune(to, r), rest[size:]
		}
	}
}

// letters has what the escapes of two bytes stand for.
var letters = [256]byte{'"': '"', '\\': '\\', 'n': '\n', 't': '\t', 'r': '\r', 'b': '\b', 'f': '\f'}

// Start returns a string that starts as v does, and has at most n bytes as written.
// Its last characters may differ from those of v.
func (v Raw) Start(n int) Raw { return v[:min(len(v), n)] }

// TextSize returns the length of v.Text() without its backslashes: a size that is
// quick to get, and does not depend on what a writer chose to escape.
func (v Raw) TextSize() int {
	if !v.IsString() {
		return 0
	}
	slashes := bytes.Count(v, []byte{'\\'})
	size := len(v) - 2 - slashes
	for rest := v[1 : len(v)-1]; slashes > 0; {
		i := rest.Index(`\u`)
		if i < 0 {
			break
		}
		r, n := escape(rest[i:])
		if before := i - len(bytes.TrimRight(rest[:i], `\`)); before%2 == 1 { // its backslash is itself escaped
			r, n = 'u', 2
		}
		size -= n - bytes.Count(rest[i:i+n], []byte{'\\'})
		if r != '\\' {
			size += utf8.RuneLen(r)
		}
		rest = rest[i+n:]
	}
	return size
}

// escape decodes the escape that b starts with, and returns its length. Half of
// a surrogate pair is U+FFFD.
func escape(b []byte) (r rune, n int) {
	if len(b) < 2 || b[1] >= utf8.RuneSelf {
		return '\\', 1
	}
	if c := letters[b[1]]; c != 0 {
		return rune(c), 2
	}
	r, ok := hex(b)
	switch {
	case !ok:
		return rune(b[1]), 2
	case !utf16.IsSurrogate(r):
		return r, 6
	}
	low, _ := hex(b[6:])
	r = utf16.DecodeRune(r, low)
	if r == utf8.RuneError {
		return r, 6
	}
	return r, 12
}

func hex(b []byte) (rune, bool) {
	if len(b) < 6 || b[0] != '\\' || b[1] != 'u' {
		return 0, false
	}
	code, err := strconv.ParseUint(View(b[2:6]), 16, 16)
	return rune(code), err == nil
}
