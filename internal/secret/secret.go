// Package secret takes passwords, keys and tokens out of commands, inputs and messages.
// A text goes in, and the same text comes out with MASKED in the place of each secret.
//
// Only the secret's own characters go, so a command still parses as it did, and a message
// still starts as it did. Masking a text twice is the same as masking it once.
package secret

import (
	"encoding/json"
	"slices"
	"strings"

	"bro-audit/internal/jsonscan"
)

// Masked stands in the place of a secret.
const Masked = "MASKED"

// span is where in a text a secret is.
type span struct{ start, end int }

// Mask returns text without its secrets: the values of names that sound like one,
// and whatever has a well-known shape.
func Mask(text string) string {
	spans := append(namedValues(text), knownShapes(text)...)
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var masked strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= done {
			masked.WriteString(text[done:s.start])
			masked.WriteString(Masked)
		}
		done = max(done, s.end)
	}
	return masked.String() + text[done:]
}

// MaskJSON is Mask for a JSON value, which stays valid. It masks any other text as Mask does.
func MaskJSON(text string) string {
	s := jsonscan.New([]byte(text))
	var masked strings.Builder
	done := 0
	eachScalar(&s, "", func(name string, value jsonscan.Raw) {
		plain := value.Scalar()
		safe := Mask(plain)
		if strengthOf(name).hides(plain) {
			safe = Masked
		}
		if safe != plain {
			end, _ := s.End()
			quoted, _ := json.Marshal(safe) // A string always encodes.
			masked.WriteString(text[done : end-len(value)])
			masked.Write(quoted)
			done = end
		}
	})
	if end, ok := s.End(); !ok || strings.TrimSpace(text[end:]) != "" {
		return Mask(text)
	}
	return masked.String() + text[done:]
}

// eachScalar visits the strings, numbers and constants of the next value, each with the name that it goes by.
func eachScalar(s *jsonscan.Scanner, name string, visit func(name string, value jsonscan.Raw)) {
	switch s.Peek() {
	case '{':
		label := "" // In {"name": "API_KEY", "value": "x"}, one member names the other.
		for key := range s.Members() {
			if key == "value" {
				key = label
			}
			eachScalar(s, key, func(name string, value jsonscan.Raw) {
				if name == "name" || name == "key" {
					label = value.Text()
				}
				visit(name, value)
			})
		}
	case '[':
		for range s.Items() {
			eachScalar(s, name, visit)
		}
	default:
		if value := s.Raw(); value != nil {
			visit(name, value)
		}
	}
}
