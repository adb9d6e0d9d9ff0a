package claudecode

import (
	"strings"
	"unicode/utf8"
)

// keep returns a copy of s that the store accepts and that outlives the read buffer.
func keep(s string) string {
	if isStorable(s) {
		return strings.Clone(s)
	}
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

func isStorable(s string) bool { return utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 }

// pile keeps the texts that nearly every row has, many in one allocation.
type pile struct{ strings.Builder }

func (p *pile) keep(s string) string {
	const size = 32 << 10
	if len(s) > size/4 || !isStorable(s) {
		return keep(s)
	}
	if len(s) > p.Cap()-p.Len() {
		p.Reset()
		p.Grow(size)
	}
	p.WriteString(s)
	return p.String()[p.Len()-len(s):]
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

// names has the texts that repeat from row to row, so that most are copied once. A text can take another's place.
type names [256]string

func (n *names) keep(s string) string {
	if s == "" {
		return ""
	}
	place := &n[byte(7*len(s))+s[0]+3*s[len(s)-1]]
	*place = again(*place, s)
	return *place
}
