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
	file, err := parser.Parse(&shallowReader{text: strings.NewReader(text)}, "")
	if err != nil && !errors.Is(err, errTooDeep) {
		file, err = syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(&shallowReader{text: strings.NewReader(text)}, "")
	}
	return file, err
}

// shallowReader stops a parser that has recursed too far, which would otherwise
// end the process. The parser has no limit of its own, but it reads a little at a time.
type shallowReader struct {
	text    *strings.Reader
	started bool
}

func (r *shallowReader) Read(p []byte) (int, error) {
	const maxFrames = 16 * maxDepth
	if r.started && r.text.Len() > 0 && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	r.started = true
	return r.text.Read(p)
}
