package claudecode

import (
	"strings"
	"unicode/utf8"

	"bro-audit/internal/secret"
)

// keep returns a copy of s that the store accepts and that outlives the read buffer.
func keep(s string) string {
	if utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 {
		return strings.Clone(s)
	}
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

// keepMasked keeps the first n bytes of s, without its secrets. It masks before it cuts, since half a secret has no shape.
func keepMasked(s string, n int) string {
	const longestSecret = 8 << 10
	return clip(keep(clip(secret.Mask(clip(s, n+longestSecret)), n)), n)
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

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
