package ingest

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"bro-audit/internal/snippet"
)

var (
	shellParsers = sync.Pool{New: func() any { return syntax.NewParser() }}
	plainHeredoc = regexp.MustCompile(`^<< ?'(\w+)'$`)
	launchers    = []string{"env", "exec", "nice", "nohup", "sudo", "timeout"}
)

// withoutHeredocs removes the bodies of here-documents, which are written
// contents. Of a body that is run, it keeps what remains returns.
func withoutHeredocs(command string) string {
	first := strings.Index(command, "<<")
	if first < 0 {
		return command
	}
	if short, ok := withoutPlainHeredoc(command, first); ok {
		return short
	}
	file, err := parseShell(command)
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
			out.WriteString(remains(stmt, command[start:end]))
			done = end
		}
	}
	return out.String() + command[done:]
}

// withoutPlainHeredoc spares the parser the body of the usual kind of command, whose
// only here-document starts with <<'WORD' at the end of a line. It cuts the body
// out first, and then has the parser confirm that it was one.
func withoutPlainHeredoc(command string, at int) (short string, ok bool) {
	operator, body, _ := strings.Cut(command[at:], "\n")
	word := plainHeredoc.FindStringSubmatch(operator)
	if word == nil {
		return "", false
	}
	end := strings.Index("\n"+body+"\n", "\n"+word[1]+"\n")
	if end < 0 || strings.Contains(body, "<<") || strings.ContainsAny(body[:end], "\r\x00") {
		return "", false
	}
	head := command[:len(command)-len(body)]
	file, err := parseShell(head + body[end:])
	if err != nil {
		return "", false
	}
	for node := range syntax.Preorder(file) {
		stmt, isStmt := node.(*syntax.Stmt)
		if isStmt && slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool { return r.Op == syntax.Hdoc }) {
			return head + remains(stmt, body[:end]) + body[end:], true
		}
	}
	return "", false
}

func parseShell(command string) (*syntax.File, error) {
	parser := shellParsers.Get().(*syntax.Parser)
	defer shellParsers.Put(parser)
	return parser.Parse(strings.NewReader(command), "")
}

// remains returns what is kept of a body that is fed to stmt. For a shell it is more
// commands. For an interpreter it is the files that it opens, and otherwise nothing.
func remains(stmt *syntax.Stmt, body string) string {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok {
		return ""
	}
	for i, arg := range call.Args {
		switch program := path.Base(arg.Lit()); {
		case snippet.IsInterpreter(program):
			return snippet.Outline(body)
		case snippet.IsShell(program) && (i == 0 || slices.Contains(launchers, call.Args[0].Lit())):
			return withoutHeredocs(body)
		}
	}
	return ""
}
