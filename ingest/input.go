package ingest

import (
	"encoding/json"
	"strings"

	"github.com/zeebo/xxh3"
	"mvdan.cc/sh/v3/syntax"

	"bro-audit/ingest/internal/jsonscan"
	"bro-audit/internal/facts"
)

// shortArg is the size up to which a scalar input is kept.
const shortArg = 256

// prose lists the inputs that hold prompts or written contents. However short,
// they are not kept.
var prose = map[string]bool{
	"content": true, "old_string": true, "new_string": true, "new_source": true, "old_str": true,
	"new_str": true, "file_text": true, "prompt": true, "plan": true, "description": true,
	"activeForm": true, "message": true, "body": true, "text": true, "thought": true,
}

// readInput fills in what c keeps of its input.
func readInput(c *facts.Call, input raw) error {
	isShell := c.Tool == "Bash" || c.Tool == "PowerShell"
	var args map[string]string
	s := jsonscan.New(input)
	for name := range s.Members() {
		v := s.Raw()
		hash, size := digest(v, 0)
		c.InputSize += len(name) + size
		if name != "description" {
			c.InputHash += int64(xxh3.HashStringSeed(name, hash)) // a sum, so that key order is nothing
		}
		switch {
		case isShell && name == "command":
			c.Command = keep(withoutHeredocs(v.Text()))
			s.Mismatch = s.Mismatch || !v.IsString() // it could have been a read
		case name == "file_path" || name == "notebook_path" || name == "path":
			if name != "path" || c.Path == "" {
				c.Path = keep(clip(v.Text(), 4096))
			}
			s.Mismatch = s.Mismatch || c.Tool == "Read" && !v.IsString()
		case name == "content" && c.Tool == "Write":
			c.FrontType = output{v}.frontTypes(true)
		case prose[name] || size > shortArg || v.IsNull() || v[0] == '{' || v[0] == '[':
		default:
			if args == nil {
				args = map[string]string{}
			}
			if args[name] = v.Text(); !v.IsString() {
				args[name] = string(v)
			}
		}
	}
	if args != nil {
		encoded, _ := json.Marshal(args) // strings always encode
		c.Args = string(encoded)
	}
	if s.Mismatch {
		return errShape
	}
	return nil
}

// digest returns a hash and a size of v that ignore spacing and key order.
func digest(v raw, depth int) (hash uint64, size int) {
	const maxDepth = 6 // each level reads its members again
	s := jsonscan.New(v)
	switch first := s.Peek(); {
	case first == '"':
		return xxh3.Hash(v), v.TextSize()
	case first == '{' && depth < maxDepth:
		for name := range s.Members() {
			h, n := digest(s.Raw(), depth+1)
			hash, size = hash+xxh3.HashStringSeed(name, h), size+len(name)+n
		}
	case first == '[' && depth < maxDepth:
		for range s.Items() {
			h, n := digest(s.Raw(), depth+1)
			hash, size = xxh3.HashStringSeed("[", hash^h), size+n
		}
	default:
		return xxh3.Hash(v), len(v)
	}
	return hash, size
}

// withoutHeredocs removes the bodies of here-documents, which are written
// contents. A body that is fed to a shell is more commands, and stays.
func withoutHeredocs(command string) string {
	first := strings.Index(command, "<<")
	if first < 0 {
		return command
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil { // no telling where the body ends
		line, _, _ := strings.Cut(command[first:], "\n")
		return command[:first+len(line)]
	}
	var out strings.Builder
	done := 0
	for node := range syntax.Preorder(file) {
		stmt, ok := node.(*syntax.Stmt)
		if !ok {
			continue
		}
		for _, r := range stmt.Redirs {
			if r.Hdoc == nil || int(r.Hdoc.Pos().Offset()) < done {
				continue
			}
			// A body's extent includes its closing delimiter, which must stay.
			start, end := int(r.Hdoc.Pos().Offset()), min(int(r.Hdoc.End().Offset()), len(command))
			end = start + strings.LastIndexByte(command[start:max(start, end)], '\n') + 1
			out.WriteString(command[done:start])
			if feedsShell(stmt) {
				out.WriteString(withoutHeredocs(command[start:end]))
			}
			done = end
		}
	}
	return out.String() + command[done:]
}

func feedsShell(stmt *syntax.Stmt) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return false
	}
	program := call.Args[0].Lit()
	program = program[strings.LastIndexByte(program, '/')+1:]
	return program == "bash" || program == "sh" || program == "zsh"
}
