package snippet

import "strings"

type tokenKind int

const (
	end tokenKind = iota
	word
	quoted
	mark // punctuation, an operator, or the end of a line
)

type token struct {
	kind     tokenKind
	text     string // of a quoted text, what stands between the quotes
	opener   string // what starts an expression inside a quoted text, such as "${"; "" if nothing does
	raw      bool   // a backslash in the quoted text is no escape
	runs     bool   // the quoted text is a command in backticks
	atMargin bool   // it is in the first column, so any function before it has ended
}

func (t *token) is(text string) bool { return t.text == text && t.kind != quoted }

// lexer splits code into tokens, and leaves out the comments.
type lexer struct {
	code     string
	language Language
	at       int
}

func (l *lexer) scan() token {
	l.skipBlanks()
	if l.at >= len(l.code) {
		return token{}
	}
	start := l.at
	atMargin := start == 0 || l.code[start-1] == '\n'
	for l.at < len(l.code) && isWordByte(l.code[l.at]) {
		l.at++
	}
	name := l.code[start:l.at]
	if l.atQuote() && (name == "" || l.language == Python && len(name) <= 2 && strings.Trim(name, "rbfuRBF") == "") {
		return l.scanQuoted(strings.ToLower(name))
	}
	if name != "" {
		return token{kind: word, text: name, atMargin: atMargin}
	}
	l.at++
	if l.at < len(l.code) && isOperator(l.code[start:l.at+1]) {
		l.at++
	}
	text := l.code[start:l.at]
	return token{kind: mark, text: text, atMargin: atMargin && text != "\n" && text != ")"}
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= 0x80
}

func isOperator(pair string) bool {
	switch pair {
	case "==", "!=", "<=", ">=", "=>", "+=", "/=", ":=", "||", "??", "::", "->":
		return true
	}
	return false
}

func (l *lexer) atQuote() bool {
	return l.at < len(l.code) && (l.code[l.at] == '\'' || l.code[l.at] == '"' || l.code[l.at] == '`')
}

func (l *lexer) skipBlanks() {
	slashComments := l.language == JavaScript || l.language == PHP || l.language == Go
	for l.at < len(l.code) {
		switch rest := l.code[l.at:]; {
		case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r':
			l.at++
		case rest[0] == '\\': // a continued line, or an escape in a regular expression
			l.at += 2
		case rest[0] == '#', slashComments && strings.HasPrefix(rest, "//"):
			l.skipTo("\n")
		case slashComments && strings.HasPrefix(rest, "/*"):
			l.skipTo("*/")
		default:
			return
		}
	}
}

func (l *lexer) skipTo(text string) {
	skipped, _, _ := strings.Cut(l.code[l.at:], text)
	l.at += len(skipped)
}

// scanQuoted reads a quoted text that has a prefix such as Python's f. One that is never closed ends with its line.
func (l *lexer) scanQuoted(prefix string) token {
	closer := l.code[l.at : l.at+1]
	if l.language == Python && (strings.HasPrefix(l.code[l.at:], `"""`) || strings.HasPrefix(l.code[l.at:], "'''")) {
		closer = l.code[l.at : l.at+3]
	}
	oneLine := closer == `"` || closer == "'"
	l.at += len(closer)
	start := l.at
	for l.at < len(l.code) && !strings.HasPrefix(l.code[l.at:], closer) && (!oneLine || l.code[l.at] != '\n') {
		if l.code[l.at] == '\\' {
			l.at++
		}
		l.at++
	}
	t := token{kind: quoted, text: l.code[start:min(l.at, len(l.code))], raw: strings.Contains(prefix, "r")}
	l.at += len(closer)

	switch {
	case strings.Contains(prefix, "f"):
		t.opener = "{"
	case l.language == JavaScript && closer == "`":
		t.opener = "${"
	case l.language == Ruby && closer != "'":
		t.opener = "#{"
	case (l.language == Perl || l.language == PHP) && closer != "'":
		t.opener = "$"
	}
	t.runs = closer == "`" && l.language != JavaScript && t.opener != ""
	return t
}

var unescapes = strings.NewReplacer(`\\`, `\`, `\'`, "'", `\"`, `"`, `\n`, "\n", `\t`, "\t")
