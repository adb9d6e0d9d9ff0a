package ingest

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// keep returns a copy of s that the store accepts and that outlives the read buffer.
func keep(s string) string {
	if utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 {
		return strings.Clone(s)
	}
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

// clip cuts s to at most n bytes, between characters.
func clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

func isString(v raw) bool { return len(v) >= 2 && v[0] == '"' }

func isAbsent(v raw) bool { return len(v) == 0 || v[0] == 'n' }

// text decodes a JSON string. The result may point into v.
func text(v raw) string {
	if !isString(v) {
		return ""
	}
	body := view(v[1 : len(v)-1])
	if strings.IndexByte(body, '\\') < 0 {
		return body
	}
	var s string
	if unmarshal(v, &s) != nil {
		return body // a bad escape: the text is still worth more than nothing
	}
	return s
}

// textSize returns the length of a JSON string's text without decoding it, so
// that sizes do not depend on what the writer chose to escape.
func textSize(v raw) int {
	if !isString(v) {
		return 0
	}
	size := len(v) - 2
	for rest := []byte(v); ; {
		i := bytes.IndexByte(rest, '\\')
		if i < 0 || i+2 > len(rest) {
			return size
		}
		if rest[i+1] != 'u' || i+6 > len(rest) {
			size, rest = size-1, rest[i+2:]
			continue
		}
		code, _ := strconv.ParseUint(view(rest[i+2:i+6]), 16, 16)
		width := 2 // half of a pair
		if r := rune(code); !utf16.IsSurrogate(r) {
			width = utf8.RuneLen(r)
		}
		size, rest = size-6+width, rest[i+6:]
	}
}

// names holds the strings that repeat from row to row, so that each is copied once.
type names map[string]string

func (n names) keep(s string) string {
	kept, ok := n[s]
	if !ok {
		kept = keep(s)
		n[kept] = kept
	}
	return kept
}
