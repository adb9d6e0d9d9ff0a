package claudecode

import (
	"strings"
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

// again returns kept if s is the same, and else keeps s.
func again(kept, s string) string {
	if s == kept {
		return kept
	}
	return keep(s)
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
