package claudecode

import (
	"bytes"
	"strconv"

	"github.com/zeebo/xxh3"

	"bro-audit/internal/facts"
	"bro-audit/internal/jsonscan"
	"bro-audit/internal/shell"
)

// The sizes up to which inputs are kept.
const (
	shortArg = 256
	maxPaths = 16 << 10
)

// prose lists the inputs that hold prompts or written contents. However short,
// they are not kept.
var prose = map[string]bool{
	"content": true, "old_string": true, "new_string": true, "new_source": true, "old_str": true,
	"new_str": true, "file_text": true, "prompt": true, "plan": true, "description": true,
	"activeForm": true, "message": true, "body": true, "text": true, "thought": true,
}

// readInput fills in what c keeps of its input.
func (d *Decoder) readInput(c *facts.Call, input raw) error {
	isShell := c.Tool == "Bash" || c.Tool == "PowerShell"
	args := d.args[:0]
	s := jsonscan.New(input)
	for name := range s.Members() {
		v := s.Raw()
		hash, size := digest(v, 0)
		c.InputSize += len(name) + size
		if name != "description" {
			c.InputHash += int64(xxh3.HashStringSeed(name, hash)) // a sum, so that key order is nothing
		}
		if name == "command" { // of any tool: Monitor and some MCP tools run one too
			c.Command = d.pile.keep(shell.WithoutHeredocs(v.TextIn(&d.text)))
		}
		switch {
		case name == "description" && (c.Tool == "Agent" || c.Tool == "Task"):
			c.LabelHash = int64(hash)
		case name == "command" && (isShell || bytes.Contains(v, []byte("<<"))):
			s.Mismatch = s.Mismatch || !v.IsString() // it could have been a read
		case name == "file_path" || name == "notebook_path" || name == "path":
			if name != "path" || c.Path == "" {
				c.Path = d.pile.keep(clip(v.TextIn(&d.text), 4096))
			}
			s.Mismatch = s.Mismatch || c.Tool == "Read" && !v.IsString()
		case name == "content" && c.Tool == "Write":
			c.FrontType = output{v}.frontTypes(&d.text, true)
		case v.IsNull() || v[0] == '{' || prose[name]:
		case v[0] == '[' && name == "paths" && size <= maxPaths, v[0] != '[' && size <= shortArg:
			args = append(append(strconv.AppendQuoteToGraphic(append(args, ','), name), ':'), v...)
		}
	}
	if d.args = append(args, '}'); len(args) > 0 {
		d.args[0] = '{'
		c.Args = d.pile.keep(jsonscan.View(d.args))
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
