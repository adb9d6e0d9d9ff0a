package refusal

import (
	"cmp"
	"slices"
	"strings"

	"bro-audit/internal/jsonscan"
	"bro-audit/internal/lazy"
	"bro-audit/internal/words"
)

// fieldsOf returns the scalar members of the JSON object that text starts with,
// those of nested objects as "outer.inner". Prose may follow the object, and
// its end may be cut off.
func fieldsOf(text string) map[string]string {
	const maxNesting = 16
	fields, s := map[string]string{}, jsonscan.New([]byte(text))
	var read func(name string)
	read = func(name string) {
		switch first := s.Peek(); {
		case strings.Count(name, ".")+strings.Count(name, "[") > maxNesting:
		case first == '{':
			for key := range s.Members() {
				read(strings.TrimPrefix(name+"."+key, "."))
			}
		case first == '[':
			for range s.Items() {
				read(name + "[]")
			}
		default:
			if value := s.Raw(); !value.IsNull() {
				fields[name] = value.Scalar()
			}
		}
	}
	read("")
	return fields
}

// directions returns the next_action and doc of a refusal. A hook's words may
// come before the object that has them.
func directions(text string) (nextAction, doc string) {
	if !strings.Contains(text, `"next_action"`) && !strings.Contains(text, `"doc"`) {
		return "", ""
	}
	for tries := 0; tries < 16 && strings.Contains(text, "{"); tries, text = tries+1, text[1:] {
		text = text[strings.IndexByte(text, '{'):]
		if fields := fieldsOf(text); len(fields) > 0 {
			return words.Clip(fields["next_action"], 100), words.Clip(fields["doc"], 100)
		}
	}
	return "", ""
}

var errorCode = lazy.Regexp(`^\s*(?:([a-z][a-z_]{2,47})(?::|$)|\w+ (?:([a-z]+) (gate)|(rejected)):)`)

// Code returns the code of an MCP server's error, or "" if it has none.
func (r *Refusal) Code() string {
	m := errorCode().FindStringSubmatch(cmp.Or(r.Fields["error"], r.Words))
	if m == nil {
		return ""
	}
	return strings.Join(slices.DeleteFunc(m[1:], func(s string) bool { return s == "" }), "_")
}
