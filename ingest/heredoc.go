package ingest

import (
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

var shellParsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// withoutHeredocs removes the bodies of here-documents, which are written
// contents. A body that is fed to a shell is more commands, and stays.
func withoutHeredocs(command string) string {
	first := strings.Index(command, "<<")
	if first < 0 {
		return command
	}
	parser := shellParsers.Get().(*syntax.Parser)
	file, err := parser.Parse(strings.NewReader(command), "")
	shellParsers.Put(parser)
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
