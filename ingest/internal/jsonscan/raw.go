package jsonscan

import (
	"bytes"
	"encoding/binary"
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
	var buf []byte
	return v.TextIn(&buf)
}

// TextIn is Text for a result that is needed only until buf is used again.
func (v Raw) TextIn(buf *[]byte) string {
	if !v.IsString() {
		return ""
	}
	rest := []byte(v[1 : len(v)-1])
	i := bytes.IndexByte(rest, '\\')
	if i < 0 {
		return view(rest)
	}
	out := slices.Grow((*buf)[:0], len(rest))
	for ; i >= 0; i = bytes.IndexByte(rest, '\\') {
		r, n := escape(rest[i:])
		out, rest = utf8.AppendRune(append(out, rest[:i]...), r), rest[i+n:]
	}
	*buf = append(out, rest...)
	return view(*buf)
}

// TextSize returns len(v.Text()), so that a size does not depend on what a writer chose to escape.
func (v Raw) TextSize() int {
	if !v.IsString() {
		return 0
	}
	rest := v[1 : len(v)-1]
	slashes := bytes.Count(rest, []byte{'\\'})
	if slashes == 0 || len(rest) > 64 && hasOnlyShortEscapes(rest) {
		return len(rest) - slashes
	}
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

// hasOnlyShortEscapes reports whether each backslash in b, which has at least
// nine bytes, is the first of two bytes that stand for one.
func hasOnlyShortEscapes(b []byte) bool {
	odd := func(b []byte) uint64 {
		first, second := binary.LittleEndian.Uint64(b)^(ones*'\\'), binary.LittleEndian.Uint64(b[1:])
		return zeroBytes(first|(second^(ones*'u'))) | zeroBytes(first|(second^(ones*'\\'))) | zeroBytes(first|(^second&highs))
	}
	found := odd(b[len(b)-9:])
	for ; len(b) >= 9 && found == 0; b = b[8:] {
		found = odd(b[:9])
	}
	return found == 0
}

// escape decodes the escape that b starts with, and returns its length. Half of
// a surrogate pair is U+FFFD.
func escape(b []byte) (r rune, n int) {
	if len(b) < 2 || b[1] >= utf8.RuneSelf {
		return '\\', 1
	}
	switch b[1] {
	case 'n':
		return '\n', 2
	case 't':
		return '\t', 2
	case 'r':
		return '\r', 2
	case 'b':
		return '\b', 2
	case 'f':
		return '\f', 2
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
