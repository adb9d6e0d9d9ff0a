package jsonscan

import (
	"bytes"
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
	if !v.IsString() {
		return ""
	}
	rest := v[1 : len(v)-1]
	var out []byte
	for {
		i := bytes.IndexByte(rest, '\\')
		switch {
		case i < 0 && out == nil:
			return view(rest)
		case i < 0:
			return view(append(out, rest...))
		case out == nil:
			out = make([]byte, 0, len(rest))
		}
		r, n := escape(rest[i:])
		out, rest = utf8.AppendRune(append(out, rest[:i]...), r), rest[i+n:]
	}
}

// TextSize returns len(v.Text()), so that a size does not depend on what a writer chose to escape.
func (v Raw) TextSize() int {
	if !v.IsString() {
		return 0
	}
	rest := v[1 : len(v)-1]
	for size := len(rest); ; {
		i := bytes.IndexByte(rest, '\\')
		switch {
		case i < 0:
			return size
		case i+1 < len(rest) && rest[i+1] != 'u' && rest[i+1] < utf8.RuneSelf:
			size, rest = size-1, rest[i+2:]
		default:
			r, n := escape(rest[i:])
			size, rest = size-n+utf8.RuneLen(r), rest[i+n:]
		}
	}
}

// escape decodes the escape that b starts with, and returns its length. Half of
// a surrogate pair is U+FFFD.
func escape(b []byte) (r rune, n int) {
	if len(b) < 2 || b[1] >= utf8.RuneSelf {
		return '\\', 1
	}
	if i := bytes.IndexByte([]byte("ntrbf"), b[1]); i >= 0 {
		return rune("\n\t\r\b\f"[i]), 2
	}
	r, ok := hex(b)
	switch {
	case !ok:
		return rune(b[1]), 2
	case !utf16.IsSurrogate(r):
		return r, 6
	}
	low, _ := hex(b[6:])
	if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
		return r, 6
	}
	return r, 12
}

func hex(b []byte) (rune, bool) {
	if len(b) < 6 || b[0] != '\\' || b[1] != 'u' {
		return 0, false
	}
	code, err := strconv.ParseUint(view(b[2:6]), 16, 16)
	return rune(code), err == nil
}
