package secret

import (
	"regexp"
	"strings"
	"sync"
)

// shape is a compiled pattern, with the literal that its matches start with.
type shape struct {
	*regexp.Regexp
	start string
}

var compiledShapes = sync.OnceValue(func() (compiled []shape) {
	for _, pattern := range shapes {
		re := regexp.MustCompile(pattern)
		start, _ := re.LiteralPrefix()
		compiled = append(compiled, shape{re, start})
	}
	return compiled
})

// knownShapes finds the secrets that need no name.
func knownShapes(text string) (found []span) {
	for _, shape := range compiledShapes() {
		if !strings.Contains(text, shape.start) {
			continue
		}
		for _, match := range shape.FindAllStringSubmatchIndex(text, -1) {
			if len(match) == 2 && startsWord(text, match[0]) {
				found = append(found, span{match[0], match[1]})
			}
			for group := 2; group < len(match); group += 2 {
				if match[group] >= 0 {
					found = append(found, span{match[group], match[group+1]})
				}
			}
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
func isNameByte(c byte) bool     { return isAlphanumeric(c) || c == '_' || c == '-' }
