package policy

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"bro-audit/internal/lazy"
)

// source is one policy file, which can say where its mistakes are.
type source struct {
	Policy
	name string
	text []byte
}

var wrongType = lazy.Regexp(`^cannot (?:decode|store|assign) (?:TOML |a |an )?([a-z ]+?) (?:into|in|to) `)

func parse(name string, text []byte) (*source, error) {
	s := &source{name: name, text: text}
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&s.Policy)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		key := first.Key()
		parent := slices.Clone(key[:len(key)-1])
		if inline := s.keyOn(line); inline != key[len(key)-1] && !slices.Contains(parent, inline) {
			parent = append(parent, inline) // the library leaves the key of an inline table out
		}
		return nil, fmt.Errorf("%s:%d: %w", name, line, notAmong("key", key[len(key)-1], keysOf(typeAt(parent))))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		message := strings.TrimPrefix(bad.Error(), "toml: ")
		if m := wrongType().FindStringSubmatch(message); m != nil && len(bad.Key()) > 0 {
			message = fmt.Sprintf("%s takes %s, not this %s", strings.Join(bad.Key(), "."), describe(typeAt(bad.Key())), m[1])
		}
		lines := bytes.Split(text, []byte("\n"))
		return nil, fmt.Errorf("%s:%d: %s: %s", name, line, message, bytes.TrimSpace(lines[min(max(line, 1), len(lines))-1]))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

func notAmong[T ~string](what string, value T, accepted []T) error {
	words := make([]string, len(accepted))
	for i, word := range accepted {
		words[i] = string(word)
	}
	return fmt.Errorf("unknown %s %q; accepted: %s", what, value, strings.Join(words, ", "))
}

// typeAt returns the Go type that a dotted key is decoded into.
func typeAt(key []string) reflect.Type {
	t := reflect.TypeFor[Policy]()
	for _, name := range key {
		for field := range table(t).Fields() {
			if tag, _, _ := strings.Cut(field.Tag.Get("toml"), ","); tag == name {
				t = field.Type
			}
		}
	}
	return t
}

// table returns the struct behind t, or an empty one.
func table(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return reflect.TypeFor[struct{}]()
	}
	return t
}

func keysOf(t reflect.Type) (keys []string) {
	for field := range table(t).Fields() {
		if tag, _, _ := strings.Cut(field.Tag.Get("toml"), ","); tag != "" && tag != "-" {
			keys = append(keys, tag)
		}
	}
	return keys
}

func describe(t reflect.Type) string {
	switch t {
	case reflect.TypeFor[*int]():
		return "a whole number"
	case reflect.TypeFor[*float64]():
		return "a number"
	case reflect.TypeFor[*bool](), reflect.TypeFor[bool]():
		return "true or false"
	case reflect.TypeFor[List]():
		return "a string or a list of strings"
	}
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Slice:
		return "a list of tables"
	default:
		return "a table"
	}
}

// mistake places err at a key such as "window" or "rule.2.level", or else at
// the table that should have had it.
func (s *source) mistake(key string, err error) error {
	lines := s.lines()
	for ; key != ""; key = key[:max(0, strings.LastIndexByte(key, '.'))] {
		if line, ok := lines[key]; ok {
			return fmt.Errorf("%s:%d: %w", s.name, line, err)
		}
	}
	return err
}

// keyOn returns the key whose value covers a line.
func (s *source) keyOn(line int) (key string) {
	latest := 0
	for path, start := range s.lines() {
		if latest < start && start <= line {
			latest, key = start, path[strings.LastIndexByte(path, '.')+1:]
		}
	}
	return key
}

// lines returns the line of each key.
func (s *source) lines() map[string]int {
	lines, counts, prefix := map[string]int{}, map[string]int{}, ""
	var p unstable.Parser
	for p.Reset(s.text); p.NextExpression(); {
		expr := p.Expression()
		var parts []string
		line := 0
		for it := expr.Key(); it.Next(); {
			parts, line = append(parts, string(it.Node().Data)), p.Shape(it.Node().Raw).Start.Line
		}
		key := prefix + parts[0]
		switch {
		case expr.Kind == unstable.KeyValue:
		case len(parts) == 1: // [[rule]]
			key = fmt.Sprintf("%s.%d", parts[0], counts[parts[0]])
			prefix = key + "."
			counts[parts[0]]++
		default: // [guard.denial]
			key = fmt.Sprintf("%s.%d.%s", parts[0], counts[parts[0]]-1, parts[1])
			prefix = key + "."
		}
		if lines[key] == 0 {
			lines[key] = line
		}
	}
	return lines
}
