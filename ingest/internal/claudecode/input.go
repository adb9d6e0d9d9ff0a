package claudecode

import (
	"bytes"
	"strconv"

	"github.com/zeebo/xxh3"

	"bro-audit/internal/facts"
	"bro-audit/internal/jsonscan"
	"bro-audit/internal/secret"
	"bro-audit/internal/shell"
)

// The sizes up to which inputs are kept.
const (
	shortArg = 256
	maxPath  = 4 << 10
	maxPaths = 16 << 10
)

// written lists the inputs in which the CLI's file tools, and those of MCP servers, take the text to write.
var written = map[string]bool{
	"content": true, "new_string": true, "new_source": true, "new_str": true, "file_text": true, "newText": true,
}

// prose lists the other inputs that hold prompts or contents. However short, neither these nor written texts are kept.
var prose = map[string]bool{
	"old_string": true, "old_str": true, "oldText": true, "prompt": true, "plan": true, "description": true,
	"activeForm": true, "message": true, "body": true, "text": true, "thought": true,
}

// readInput fills in what c keeps of its input.
func (d *Decoder) readInput(c *facts.Call, input raw) error {
	isShell := c.Tool == "Bash" || c.Tool == "PowerShell"
	isSpawn := c.Tool == "Agent" || c.Tool == "Task"
	var texts output
	args := d.args[:0]
	s := jsonscan.New(input)
	for name := range s.Members() {
		v := s.Raw()
		hash, size := digest(v, 0)
		c.InputSize += len(name) + size
		if name != "description" {
			c.InputHash += int64(xxh3.HashStringSeed(name, hash)) // It is a sum, so the order of keys does not matter.
		}
		if name == "command" { // Monitor and some MCP tools run one too.
			c.Command = keep(secret.Mask(shell.WithoutHeredocs(v.TextIn(&d.text))))
		}
		switch {
		case name == "description" && isSpawn:
			c.LabelHash = int64(hash)
		case name == "prompt" && isSpawn:
			c.Named = namedInPrompt(v.TextIn(&d.text)).String()
		case name == "command" && (isShell || bytes.Contains(v, []byte("<<"))):
			s.Mismatch = s.Mismatch || !v.IsString() // The command could have been a read.
		case name == "file_path" || name == "notebook_path" || name == "path":
			if name != "path" || c.Path == "" {
				c.Path = keepMasked(v.TextIn(&d.text), maxPath)
			}
			s.Mismatch = s.Mismatch || c.Tool == "Read" && !v.IsString()
		case written[name]:
			texts = texts.with(v)
		case name == "edits":
			texts = append(texts, editedTexts(v)...)
		case v.IsNull() || v[0] == '{' || prose[name]:
		case v[0] == '[' && name == "paths" && size <= maxPaths, v[0] != '[' && size <= shortArg:
			args = appendMember(args, name, v)
		}
	}
	d.args = args
	if len(args) > 0 {
		c.Args = keep(secret.MaskJSON("{" + string(args[len(","):]) + "}"))
	}
	if c.Path != "" {
		readWritten(c, texts.text(&d.text))
	}
	if s.Mismatch {
		return errShape
	}
	return nil
}

// appendMember appends a comma and a member of a JSON object.
func appendMember(object []byte, name string, value raw) []byte {
	object = strconv.AppendQuoteToGraphic(append(object, ','), name)
	return append(append(object, ':'), value...)
}

// editedTexts returns the new texts of a list of edits.
func editedTexts(edits raw) (texts output) {
	s := jsonscan.New(edits)
	for range s.Items() {
		for name := range s.Members() {
			if written[name] {
				texts = texts.with(s.Raw())
			}
		}
	}
	return texts
}

// readWritten keeps what a written text would do, and the type in its front matter.
func readWritten(c *facts.Call, text string) {
	c.Written = outlineOf(c.Path, text)
	if c.Tool == "Write" {
		front := frontOfFile(clip(text, frontReach))
		c.FrontType = front.joined()
	}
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
