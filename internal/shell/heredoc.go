package shell

import (
	"iter"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"bro-audit/internal/lazy"
	"bro-audit/internal/shell/snippet"
)

var (
	plainHeredoc = lazy.Regexp(`^<< ?'\w+'$`)
	anyHeredoc   = lazy.Regexp(`(?:^|[^<])<<-?\s*\\?["']?([A-Za-z_][\w.-]*)`)
)

// WithoutHeredocs removes the bodies of here-documents, which are written contents.
// Of a body that is run, it keeps enough for Analyze to find what it does.
func WithoutHeredocs(command string) string { return withoutHeredocs(command, 0) }

// withoutHeredocs takes a command that is so many here-documents down.
func withoutHeredocs(command string, depth int) string {
	first := strings.Index(command, "<<")
	if first < 0 {
		return command
	}
	if depth > 8 {
		return cutByLines(command)
	}
	if short, ok := withoutPlainHeredoc(command, first, depth); ok {
		return short
	}
	if len(command) > 4*maxLength {
		return cutByLines(command)
	}
	file, err := parseShell(command)
	if err != nil {
		return cutByLines(command)
	}
	var out strings.Builder
	done := 0
	for r, reader := range heredocs(file) {
		if r.Hdoc == nil || int(r.Hdoc.Pos().Offset()) < done {
			continue
		}
		// A body's extent includes its closing delimiter, which must stay.
		start, end := int(r.Hdoc.Pos().Offset()), min(int(r.Hdoc.End().Offset()), len(command))
		end = start + strings.LastIndexByte(command[start:max(start, end)], '\n') + 1
		out.WriteString(command[done:start])
		out.WriteString(remains(reader, command[start:end], depth))
		done = end
	}
	return out.String() + command[done:]
}

// heredocs yields each here-document, and the statement that reads it: its own, or
// the one that cat pipes it into.
func heredocs(file *syntax.File) iter.Seq2[*syntax.Redirect, *syntax.Stmt] {
	return func(yield func(*syntax.Redirect, *syntax.Stmt) bool) {
		var pipe *syntax.BinaryCmd
		for node := range syntax.Preorder(file) {
			switch node := node.(type) {
			case *syntax.BinaryCmd:
				pipe = node
			case *syntax.Stmt:
				for _, r := range node.Redirs {
					reader := node
					if pipe != nil && pipe.Op == syntax.Pipe && pipe.X == node && slices.Equal(literals(node), []string{"cat"}) {
						reader = pipe.Y
					}
					if (r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc) && !yield(r, reader) {
						return
					}
				}
			}
		}
	}
}

// withoutPlainHeredoc spares the parser the body of the usual kind of command, whose
// only here-document starts with <<'WORD' at the end of a line. It cuts the body
// out first, and then confirms that it was one: at a glance after a plain cat, or else by the parser.
func withoutPlainHeredoc(command string, at, depth int) (short string, ok bool) {
	operator, body, _ := strings.Cut(command[at:], "\n")
	if !plainHeredoc().MatchString(operator) {
		return "", false
	}
	end := lineIndex(body, strings.Trim(operator, "<' "))
	if end < 0 || len(command)-end > maxLength || strings.Contains(body, "<<") || strings.Contains(body[:end], "\r") || strings.Contains(body[:end], "\x00") {
		return "", false
	}
	head := command[:len(command)-len(body)]
	if endsInCat(command[:at]) {
		return head + body[end:], true
	}
	file, err := parseShell(head + body[end:])
	if err != nil {
		return "", false
	}
	for _, reader := range heredocs(file) {
		return head + remains(reader, body[:end], depth) + body[end:], true
	}
	return "", false
}

// endsInCat reports whether text is so plain that no parser is needed to see it end in
// the words of a cat command. That is how agents write files and commit messages.
func endsInCat(text string) bool {
	const unplain = "\\`'#$(<"
	at := strings.LastIndex(text, "cat ")
	if at < 0 || strings.ContainsAny(text[at:], unplain+`");&|`+"\n") {
		return false
	}
	before, substituted := strings.CutSuffix(text[:at], `"$(`)
	return (substituted || before == "" || strings.HasSuffix(before, " && ")) &&
		!strings.ContainsAny(before, unplain) && strings.Count(before, `"`)%2 == 0
}

// lineIndex returns where the first line of text starts that is word and no more, or -1.
func lineIndex(text, word string) int {
	return strings.Index("\n"+text+"\n", "\n"+word+"\n")
}

// cutByLines is for a command that the parser cannot take. It drops the lines
// between what looks like <<WORD and that word.
func cutByLines(command string) string {
	var out strings.Builder
	closer := ""
	for line := range strings.Lines(command) {
		if closer != "" && strings.TrimSpace(line) != closer {
			continue
		}
		out.WriteString(line)
		if closer = ""; strings.Contains(line, "<<") {
			if m := anyHeredoc().FindStringSubmatch(line); m != nil {
				closer = m[1]
			}
		}
	}
	return out.String()
}

// remains returns what is kept of a body that a statement reads. For a shell it is more
// commands. For an interpreter or a database it is an outline, and otherwise nothing.
func remains(reader *syntax.Stmt, body string, depth int) string {
	words := unwrapped(literals(reader))
	if len(words) == 0 {
		return ""
	}
	switch p, _ := lookUp(words); {
	case p.role == posixShell:
		return withoutHeredocs(body, depth+1)
	case p.role == interpreter:
		return snippet.Outline(body)
	case p.role != database:
		return ""
	case snippet.IsWritingSQL(body):
		return "UPDATE;\n"
	}
	return "SELECT;\n"
}
