package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"bro-audit/internal/lazy"
)

var heredocOpener = lazy.Regexp(`(?:^|[^<])<<-?\s*\\?["']?([A-Za-z_][\w.-]*)`)

// WithoutHeredocs removes the bodies of here-documents, which are written contents. Of a body that is run, applied
// or saved as a file that can be run, it keeps the outline, so that Analyze finds the same effects.
func WithoutHeredocs(command string) string { return withoutHeredocs(command, 0) }

// withoutHeredocs takes a command that stands inside so many other texts.
func withoutHeredocs(command string, depth int) string {
	if !strings.Contains(command, "<<") {
		return command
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
	for _, doc := range heredocs(file) {
		start := int(doc.body.Pos().Offset())
		if start < done || start > len(command) {
			continue
		}
		// A body's extent includes its closing delimiter, which must stay.
		end := max(start, min(int(doc.body.End().Offset()), len(command)))
		end = start + strings.LastIndexByte(command[start:end], '\n') + 1
		out.WriteString(command[done:start])
		out.WriteString(doc.remains(command[start:end], depth))
		done = end
	}
	return out.String() + command[done:]
}

// heredoc is a here-document, and the statement that reads it: its own, or the one that cat pipes it into.
type heredoc struct {
	body   *syntax.Word
	reader *syntax.Stmt
}

// heredocs returns the here-documents that have a body, in the order of the text.
func heredocs(file *syntax.File) (docs []heredoc) {
	pipedInto := map[*syntax.Stmt]*syntax.Stmt{}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			left := node.X
			if inner, ok := left.Cmd.(*syntax.BinaryCmd); ok && inner.Op == syntax.Pipe {
				left = inner.Y
			}
			if node.Op == syntax.Pipe && slices.Equal(literals(left), []string{"cat"}) {
				pipedInto[left] = node.Y
			}
		case *syntax.Stmt:
			for _, r := range node.Redirs {
				if r.Hdoc != nil && len(r.Hdoc.Parts) > 0 {
					docs = append(docs, heredoc{body: r.Hdoc, reader: cmp.Or(pipedInto[node], node)})
				}
			}
		}
	}
	slices.SortFunc(docs, func(a, b heredoc) int { return cmp.Compare(a.body.Pos().Offset(), b.body.Pos().Offset()) })
	return docs
}

// remains returns what is kept of the body.
func (h heredoc) remains(body string, depth int) string {
	if name, isSaved := savedAs(h.reader); isSaved && depth == 0 {
		return cmp.Or(string(OutlineOf(name, body)), h.commands(depth))
	} else if isSaved {
		in := cmp.Or(Outline(body).language(), languageOf(name, body))
		return string(newOutline(in, reduce(in, body, depth+1)))
	}
	switch in := languageRead(h.reader); in {
	case "":
		return h.commands(depth)
	case shellLanguage:
		return cmp.Or(reduce(in, body, depth+1), ":\n")
	case patchLanguage:
		return reduce(in, body, depth+1)
	default:
		return digestMark + cmp.Or(DigestOf(body), "00000000") + "\n" + reduce(in, body, depth+1)
	}
}

// commands returns the outlines of the commands that the shell runs to fill in the body.
func (h heredoc) commands(depth int) string {
	var out strings.Builder
	for _, part := range h.body.Parts {
		var text strings.Builder
		if inner, ok := part.(*syntax.CmdSubst); ok && !inner.Backquotes && syntax.NewPrinter().Print(&text, inner) == nil {
			command := strings.TrimSuffix(strings.TrimPrefix(text.String(), "$("), ")")
			if outline := reduce(shellLanguage, command, depth+1); outline != "" && out.Len() < maxOutline {
				out.WriteString("$( " + outline + ")\n")
			}
		}
	}
	return out.String()
}

// savedAs returns the file into which a statement copies its input, if it does.
func savedAs(s *syntax.Stmt) (name string, isSaved bool) {
	words := unwrapped(literals(s))
	if len(words) == 0 {
		return "", false
	}
	switch use := lookUp(words); use.name {
	case "tee", "sponge":
		return orElse(use.parse().operands, "")[0], true
	case "dd":
		return orElse(after("of=", use.args), "")[0], true
	case "cat":
		if at := slices.IndexFunc(s.Redirs, diverts); at >= 0 {
			return literal(s.Redirs[at].Word), true
		}
	}
	return "", false
}

// languageRead returns the language in which a statement runs its input, or "" if it does not run it.
func languageRead(s *syntax.Stmt) language {
	words := unwrapped(literals(s))
	if len(words) == 0 {
		return ""
	}
	use := lookUp(words)
	if use.role == remote {
		_, words = use.remoteCommand(use.parse())
		use = lookUp(orElse(unwrapped(words), "sh"))
	}
	args := use.parse()
	hasScript := len(args.operands) > 0 && !isStream(args.operands[0])
	switch {
	case use.role == posixShell && (!hasScript || args.has("s")), listed("source .", use.name) && !hasScript:
		return shellLanguage
	case use.role == interpreter && !hasScript && !args.has(use.Script):
		return language(use.Language)
	case use.role == patcher:
		return patchLanguage
	case use.role == database || use.role == client:
		return sqlLanguage
	}
	return ""
}

// cutByLines is for a command that the parser cannot take. It drops the lines
// between what looks like <<WORD and that word.
func cutByLines(command string) string {
	if !strings.Contains(command, "<<") {
		return command
	}
	var out strings.Builder
	closer := ""
	for line := range strings.Lines(command) {
		if closer != "" && strings.TrimSpace(line) != closer {
			continue
		}
		out.WriteString(line)
		closer = ""
		if match := heredocOpener().FindStringSubmatch(line); match != nil {
			closer = match[1]
		}
	}
	return out.String()
}
