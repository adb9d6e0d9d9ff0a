package permission

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// add joins one file to the settings.
func (s *Settings) add(scope Scope, path string, text []byte) error {
	s.Files = append(s.Files, path)
	root, flaw := parseJSON(path, text)
	if flaw != nil {
		s.Dropped = append(s.Dropped, flaw)
		return flaw
	}
	if at, mistake := fatalMistake(root); mistake != "" {
		s.Dropped = append(s.Dropped, &Flaw{path, at.line, mistake})
		return nil
	}
	permissions := root.member("permissions")
	for _, list := range permissions.children {
		if !slices.Contains([]Outcome{Allow, Ask, Deny}, Outcome(list.key)) {
			continue
		}
		for _, item := range list.children {
			e := newEntry(item.text, Outcome(list.key), scope)
			e.File, e.Line = path, item.line
			if item.kind != jsonString {
				e.Never = "it is not a string"
			}
			s.Rules = append(s.Rules, e)
		}
	}
	for _, folder := range permissions.member("additionalDirectories").children {
		s.Folders = append(s.Folders, folder.text)
	}
	// A repository cannot switch the checks off for whoever clones it.
	if mode := Mode(permissions.member("defaultMode").text); mode != Bypass || scope != Project {
		s.DefaultMode = cmp.Or(mode, s.DefaultMode)
	}
	s.Hooks = append(s.Hooks, hooksIn(path, root.member("hooks"))...)
	return nil
}

// fatalMistake returns what makes the CLI ignore a whole file, or "".
func fatalMistake(root node) (at node, mistake string) {
	permissions := root.member("permissions")
	switch {
	case root.kind != jsonObject:
		return root, "the settings are not an object"
	case permissions.kind != jsonAbsent && permissions.kind != jsonObject:
		return permissions, "permissions is not an object"
	}
	for _, key := range []string{"allow", "ask", "deny", "additionalDirectories"} {
		if list := permissions.member(key); list.kind != jsonAbsent && list.kind != jsonArray {
			return list, key + " is not a list"
		}
	}
	if mode := permissions.member("defaultMode"); mode.kind != jsonAbsent {
		if _, err := ParseMode(mode.text); err != nil {
			return mode, "defaultMode: " + err.Error()
		}
	}
	return node{}, ""
}

func hooksIn(path string, events node) (hooks []Hook) {
	for _, event := range events.children {
		for _, group := range event.children {
			for _, h := range group.member("hooks").children {
				command := cmp.Or(h.member("command").text, h.member("url").text, h.member("prompt").text, h.member("type").text)
				hooks = append(hooks, Hook{event.key, group.member("matcher").text, command, path, h.line})
			}
		}
	}
	return hooks
}

type jsonKind int

const (
	jsonAbsent jsonKind = iota
	jsonObject
	jsonArray
	jsonString
	jsonOther
)

// node is a JSON value that knows its line.
type node struct {
	kind     jsonKind
	line     int
	key      string // its name in the object that holds it
	text     string // a scalar's
	children []node
}

func (n node) member(key string) node {
	if i := slices.IndexFunc(n.children, func(child node) bool { return child.key == key }); i >= 0 {
		return n.children[i]
	}
	return node{}
}

// parseJSON reads a file's text. An empty file is an empty object, as it is for the CLI.
func parseJSON(path string, text []byte) (node, *Flaw) {
	if len(bytes.TrimSpace(text)) == 0 {
		return node{kind: jsonObject}, nil
	}
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		line := 1 + bytes.Count(text[:max(bad.Offset-1, 0)], []byte("\n"))
		return node{}, &Flaw{path, line, "the file is not JSON: " + bad.Error()}
	}
	r := nodeReader{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, line: 1}
	r.UseNumber()
	return r.node(), nil
}

// nodeReader reads JSON that is known to be valid.
type nodeReader struct {
	*json.Decoder
	text   []byte
	offset int64
	line   int
}

func (r *nodeReader) token() json.Token {
	token, _ := r.Token() // valid text has no errors
	r.line += bytes.Count(r.text[r.offset:r.InputOffset()], []byte("\n"))
	r.offset = r.InputOffset()
	return token
}

func (r *nodeReader) node() node {
	token := r.token()
	n := node{kind: jsonArray, line: r.line}
	switch token {
	case json.Delim('['):
		for r.More() {
			n.children = append(n.children, r.node())
		}
	case json.Delim('{'):
		n.kind = jsonObject
		n.children = r.members()
	default:
		if text, ok := token.(string); ok {
			return node{kind: jsonString, line: r.line, text: text}
		}
		return node{kind: jsonOther, line: r.line, text: fmt.Sprint(cmp.Or(token, "null"))}
	}
	r.token()
	return n
}

// members reads an object's members. Of two with one name, the last counts.
func (r *nodeReader) members() (members []node) {
	places := map[string]int{}
	for r.More() {
		key, _ := r.token().(string)
		member := r.node()
		member.key = key
		if i, repeated := places[key]; repeated {
			members[i] = member
			continue
		}
		places[key] = len(members)
		members = append(members, member)
	}
	return members
}
