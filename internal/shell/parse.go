package shell

import (
	"errors"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

var (
	errTooDeep = errors.New(string(TooDeep))
	parsers    = sync.Pool{New: func() any { return syntax.NewParser() }}
)

// parseShell reads text as Bash, or else as zsh, which is the shell of macOS.
func parseShell(text string) (*syntax.File, error) {
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	file, err := parser.Parse(shallowReader{strings.NewReader(text)}, "")
	if err != nil && !errors.Is(err, errTooDeep) {
		file, err = syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(shallowReader{strings.NewReader(text)}, "")
	}
	return file, err
}

// shallowReader stops a parser that has recursed too far, which would otherwise
// end the process. The parser has no limit of its own, but it reads a little at a time.
type shallowReader struct{ text *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	const maxFrames = 16 * maxDepth
	const harmless = 8 << 10 // No stack runs out over so few bytes.
	read := int(r.text.Size()) - r.text.Len()
	if read > harmless && r.text.Len() > 0 && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return r.text.Read(p)
}
