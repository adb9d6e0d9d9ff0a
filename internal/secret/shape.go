package secret

import (
	"regexp"
	"strings"
	"sync"
)

// shape is a pattern, with the literal that its matches start with.
type shape struct {
	start   string
	pattern *regexp.Regexp
}

// shapeIndex has the shapes by their first byte, and knows which second bytes follow it.
// Every command is masked, and one pass over it costs a tenth of a search for each shape.
type shapeIndex [256]struct {
	follows [256]bool
	shapes  []shape
}

var indexedShapes = sync.OnceValue(func() *shapeIndex {
	index := new(shapeIndex)
	for _, pattern := range shapes {
		start, _ := regexp.MustCompile(pattern).LiteralPrefix()
		entry := &index[start[0]]
		entry.follows[start[1]] = true
		entry.shapes = append(entry.shapes, shape{start, regexp.MustCompile("^" + pattern)})
	}
	return index
})

// knownShapes finds the secrets that need no name.
func knownShapes(text string) (found []span) {
	index := indexedShapes()
	for at := 0; at+1 < len(text); at++ {
		entry := &index[text[at]]
		if !entry.follows[text[at+1]] {
			continue
		}
		for _, shape := range entry.shapes {
			if secret, ok := shape.at(text, at); ok {
				found = append(found, secret)
			}
		}
	}
	return found
}

// at returns the secret of a match that starts at a place.
func (s shape) at(text string, start int) (secret span, ok bool) {
	const reach = 8 << 10 // more than a private key needs
	if !strings.HasPrefix(text[start:], s.start) || isAlphanumeric(s.start[0]) && !startsWord(text, start) {
		return span{}, false
	}
	match := s.pattern.FindStringSubmatchIndex(text[start:min(len(text), start+reach)])
	for group := len(match) - 2; group >= 0; group -= 2 {
		if match[group] >= 0 {
			return span{start + match[group], start + match[group+1]}, true
		}
	}
	return span{}, false
}

// startsWord reports whether no letter or digit stands before a place, other than that of an escape such as \n.
func startsWord(text string, at int) bool {
	return at == 0 || !isAlphanumeric(text[at-1]) || at > 1 && text[at-2] == '\\'
}

func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isAlphanumeric(c byte) bool { return isLower(c) || isUpper(c) || '0' <= c && c <= '9' }
