package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// shape is a pattern, with the literal that its matches start with.
type shape struct {
	start   string
	pattern *regexp.Regexp
}

// shapeIndex has the shapes by their first byte, and knows which second bytes follow it.
// Every command is masked, and one pass over it costs half as much as a search for each shape.
type shapeIndex [256]struct {
	follows [256]bool
	shapes  []*shape
}

var indexedShapes = sync.OnceValue(func() *shapeIndex {
	index := new(shapeIndex)
	for _, text := range shapes {
		pattern := regexp.MustCompile(text)
		start, _ := pattern.LiteralPrefix()
		entry := &index[start[0]]
		entry.follows[start[1]] = true
		entry.shapes = append(entry.shapes, &shape{start, pattern})
	}
	return index
})

// knownShapes finds the secrets that need no name.
func knownShapes(text string) (found []span) {
	index := indexedShapes()
	var tried []*shape
	for at := 0; at+1 < len(text); at++ {
		entry := &index[text[at]]
		if !entry.follows[text[at+1]] {
			continue
		}
		for _, shape := range entry.shapes {
			if shape.canStartAt(text, at) && !slices.Contains(tried, shape) {
				tried = append(tried, shape)
				found = append(found, shape.findFrom(text, at)...)
			}
		}
	}
	return found
}

func (s *shape) canStartAt(text string, at int) bool {
	return strings.HasPrefix(text[at:], s.start) && (!isAlphanumeric(s.start[0]) || startsWord(text, at))
}

// findFrom returns the secret of each match from a place on: the last group that took part, or else the whole match.
func (s *shape) findFrom(text string, from int) (found []span) {
	for _, match := range s.pattern.FindAllStringSubmatchIndex(text[from:], -1) {
		group := len(match) - 2
		for match[group] < 0 {
			group -= 2
		}
		if s.canStartAt(text, from+match[0]) {
			found = append(found, span{from + match[group], from + match[group+1]})
		}
	}
	return found
}

// startsWord reports whether no letter or digit stands before a place, other than that of an escape such as \n.
func startsWord(text string, at int) bool {
	return at == 0 || !isAlphanumeric(text[at-1]) || at > 1 && text[at-2] == '\\'
}

func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isAlphanumeric(c byte) bool { return isLower(c) || isUpper(c) || '0' <= c && c <= '9' }
