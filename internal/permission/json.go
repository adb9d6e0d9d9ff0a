package permission

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"bro-audit/internal/textfile"
)

// jsonKind is a value's type, as a message names it.
type jsonKind string

const (
	jsonAbsent  jsonKind = ""
	jsonObject  jsonKind = "an object"
	jsonArray   jsonKind = "a list"
	jsonString  jsonKind = "a string"
	jsonNumber  jsonKind = "a number"
	jsonBoolean jsonKind = "true or false"
	jsonNull    jsonKind = "null"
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
	if bytes.HasPrefix(text, []byte("\xfe\xff")) {
		return node{}, &Flaw{path, 1, "the file is in big-endian UTF-16; save it as UTF-8"}
	}
	text, _ = io.ReadAll(textfile.NewReader(bytes.NewReader(text))) // It replaces what it cannot decode.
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
		return node{kind: scalarKind(token), line: r.line, text: fmt.Sprint(cmp.Or(token, "null"))}
	}
	r.token()
	return n
}

func scalarKind(token json.Token) jsonKind {
	switch token.(type) {
	case string:
		return jsonString
	case json.Number:
		return jsonNumber
	case bool:
		return jsonBoolean
	}
	return jsonNull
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
