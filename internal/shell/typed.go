package shell

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"bro-audit/internal/lazy"
)

// Typed is a command line as it was typed. A Script says what a command does, whatever
// its form. Permission rules are matched against the form, so Typed keeps that.
type Typed struct {
	Commands  []TypedCommand
	Redirects []TypedRedirect
	Form      Form  // the first one found, or "" if it is plain to see which commands run
	Piped     bool  // there is a pipe in it
	Pipeline  bool  // it is one pipeline, and nothing else
	Exceeded  Limit // if it is not "", the rest is incomplete
}

// TypedCommand is one simple command, with its wrappers and without its redirections.
type TypedCommand struct {
	Settings []TypedWord // NAME=value, set for it
	Words    []TypedWord
}

// TypedWord is one word of a command.
type TypedWord struct {
	Gap      string // the blanks between it and the word before
	Text     string // as it was typed
	Value    string // without quotes; what only running would give stays as it was typed
	Glob     bool   // it has a wildcard outside quotes
	Variable bool   // it uses a variable
	Runs     bool   // it has a substitution, whose commands come after its own
}

// TypedRedirect is a file that the shell opens for a command.
type TypedRedirect struct {
	File   TypedWord
	Writes bool
	After  int // how many Commands come before it
}

// Form names a piece of syntax that hides what a command will run.
type Form string

// The forms.
const (
	Subshell     Form = "a subshell"
	Group        Form = "a group in braces"
	Substitution Form = "a command substitution"
	Background   Form = "a background job"
	Variable     Form = "a variable"
	OwnVariable  Form = "a variable that it sets"
	Expansion    Form = "an expansion"
	EscapedBlank Form = "a backslash before a space"
	QuotedHash   Form = "a line that starts with # inside quotes"
	OpenHeredoc  Form = "a here-document without quotes"
	BusyHeredoc  Form = "a pipe or a redirection after a here-document"
	OtherSyntax  Form = "a function, a case or other such syntax"
	BadSyntax    Form = "a syntax error"
)

// AsTyped reads a POSIX command.
func AsTyped(command string) Typed {
	if len(command) > maxLength {
		return Typed{Exceeded: TooLong}
	}
	file, err := parseShell(command)
	if errors.Is(err, errTooDeep) {
		return Typed{Exceeded: TooDeep}
	}
	if err != nil {
		return bareWords(command)
	}
	t := typist{source: command, variables: map[string]string{}}
	for node := range syntax.Preorder(file) {
		t.visit(node)
	}
	if len(file.Stmts) == 1 {
		top, ok := file.Stmts[0].Cmd.(*syntax.BinaryCmd)
		t.Pipeline = ok && isPipe(top)
	}
	return t.Typed
}

// bareWords takes what it can from a command that does not parse.
func bareWords(command string) Typed {
	typed := Typed{Form: BadSyntax}
	for line := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune("\n;&|()", r) }) {
		var c TypedCommand
		for _, word := range strings.Fields(line) {
			c.Words = append(c.Words, TypedWord{Gap: " ", Text: word, Value: strings.Trim(word, `"'`)})
		}
		if len(c.Words) > 0 {
			typed.Commands = append(typed.Commands, c)
		}
	}
	return typed
}

// typist gathers a Typed as it goes through the nodes.
type typist struct {
	Typed
	source    string
	variables map[string]string  // those that the command sets
	spelled   int                // the bytes that variables have added
	timed     *syntax.TimeClause // the last one
	quoted    *syntax.CallExpr   // the cat of the last "$(cat <<'EOF' ...)", which is text and no command
}

func (t *typist) note(form Form) { t.Form = cmp.Or(t.Form, form) }

func (t *typist) visit(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.Stmt:
		if node.Background || node.Coprocess {
			t.note(Background)
		}
		for i, r := range node.Redirs {
			t.redirect(r)
			if isHeredoc(r) && i < len(node.Redirs)-1 {
				t.note(BusyHeredoc)
			}
		}
	case *syntax.CallExpr:
		if node != t.quoted {
			t.call(node)
		}
	case *syntax.DeclClause:
		t.declare(node)
	case *syntax.BinaryCmd:
		t.binary(node)
	case *syntax.TestClause:
		t.test(node)
	case *syntax.DblQuoted:
		for _, part := range node.Parts {
			cat, _ := quotedText(part)
			t.quoted = cmp.Or(cat, t.quoted)
		}
	case *syntax.Subshell:
		t.note(Subshell)
	case *syntax.Block:
		t.note(Group)
	case *syntax.TimeClause:
		t.timed = node
	case *syntax.WordIter:
		for _, item := range node.Items {
			t.word(item)
		}
	case *syntax.FuncDecl, *syntax.CaseClause, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CoprocClause, *syntax.ArrayExpr:
		t.note(OtherSyntax)
	}
}

func (t *typist) binary(cmd *syntax.BinaryCmd) {
	if isPipe(cmd) {
		t.Piped = true
		if slices.ContainsFunc(cmd.X.Redirs, isHeredoc) {
			t.note(BusyHeredoc)
		}
	}
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

// test takes [[ ... ]] for a command, with its operands as the arguments.
func (t *typist) test(clause *syntax.TestClause) {
	c := TypedCommand{Words: []TypedWord{{Text: "[[", Value: "[["}}}
	syntax.Walk(clause, func(node syntax.Node) bool {
		word, isWord := node.(*syntax.Word)
		if isWord {
			c.Words = append(c.Words, t.word(word))
		}
		return !isWord
	})
	t.Commands = append(t.Commands, c)
}

func isHeredoc(r *syntax.Redirect) bool { return r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc }

func (t *typist) redirect(r *syntax.Redirect) {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if !isQuoted(r.Word) {
			t.note(OpenHeredoc)
		}
	case syntax.WordHdoc:
		t.word(r.Word)
	default:
		file := t.word(r.Word)
		isDescriptor := strings.Trim(file.Value, "0123456789-") == ""
		if isDescriptor && (r.Op == syntax.DplIn || r.Op == syntax.DplOut) {
			return
		}
		t.Redirects = append(t.Redirects, TypedRedirect{File: file, Writes: r.Op != syntax.RdrIn, After: len(t.Commands)})
	}
}

// isQuoted reports whether a here-document's delimiter keeps its body from being expanded.
func isQuoted(delimiter *syntax.Word) bool {
	text := delimiter.Lit()
	return text == "" || strings.Contains(text, `\`)
}

func (t *typist) call(call *syntax.CallExpr) {
	var c TypedCommand
	if t.timed != nil && t.timed.Stmt != nil && t.timed.Stmt.Cmd == call {
		c.Words = append(c.Words, TypedWord{Text: "time", Value: "time"})
		if t.timed.PosixFormat {
			c.Words = append(c.Words, TypedWord{Text: "-p", Value: "-p"})
		}
	}
	for _, a := range call.Assigns {
		c.Settings = append(c.Settings, t.assign(a, len(call.Args) == 0))
	}
	for i, arg := range call.Args {
		word := t.word(arg)
		if i > 0 {
			word.Gap = t.gap(call.Args[i-1], arg)
		}
		c.Words = append(c.Words, word)
	}
	if len(call.Args) > 0 {
		t.Commands = append(t.Commands, c)
	}
}

func (t *typist) declare(clause *syntax.DeclClause) {
	c := TypedCommand{Words: []TypedWord{{Text: clause.Variant.Value, Value: clause.Variant.Value}}}
	for _, a := range clause.Args {
		c.Words = append(c.Words, t.assign(a, true))
	}
	t.Commands = append(t.Commands, c)
}

// assign returns NAME=value as one word. A lasting one is remembered.
func (t *typist) assign(a *syntax.Assign, lasting bool) TypedWord {
	var word TypedWord
	if a.Value != nil {
		word = t.word(a.Value)
	}
	if a.Name != nil && lasting {
		t.variables[a.Name.Value] = word.Value
	}
	if a.Name != nil {
		word.Value = a.Name.Value + "=" + word.Value
	}
	word.Gap = " "
	word.Text = t.text(a)
	return word
}

func (t *typist) text(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(t.source))
	return t.source[min(int(node.Pos().Offset()), end):end]
}

// gap returns the blanks between two words, or one space if anything else is there too.
func (t *typist) gap(before, after *syntax.Word) string {
	end := min(int(after.Pos().Offset()), len(t.source))
	gap := t.source[min(int(before.End().Offset()), end):end]
	if gap == "" || strings.Trim(gap, " \t") != "" {
		return " "
	}
	return gap
}

var (
	braceList = lazy.Regexp(`\{[^{}]*(,|\.\.)[^{}]*\}`)
	hashLine  = lazy.Regexp(`\n[ \t]*#`)
)

func (t *typist) word(w *syntax.Word) TypedWord {
	word := TypedWord{Gap: " ", Text: t.text(w)}
	var value strings.Builder
	t.spell(&value, &word, w.Parts, false)
	word.Value = value.String()
	if hashLine().MatchString(word.Text) && !strings.Contains(word.Text, "<<") {
		t.note(QuotedHash)
	}
	return word
}

// spell writes the value of some parts of a word, and notes what is in them.
func (t *typist) spell(value *strings.Builder, word *TypedWord, parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			value.WriteString(unescape(part.Value, quoted))
			if !quoted {
				t.unquoted(word, part.Value)
			}
		case *syntax.SglQuoted:
			value.WriteString(part.Value)
			if part.Dollar {
				t.note(Expansion)
			}
		case *syntax.DblQuoted:
			t.spell(value, word, part.Parts, true)
		case *syntax.ParamExp:
			word.Variable = true
			value.WriteString(t.variable(part, quoted && len(parts) > 1))
		case *syntax.CmdSubst, *syntax.ProcSubst:
			cat, text := quotedText(part)
			if cat == nil {
				text = "(...)"
				word.Runs = true
			}
			if !quoted || cat == nil && len(parts) == 1 { // Among quoted text, its output cannot become a flag.
				t.note(Substitution)
			}
			value.WriteString(text)
		default:
			t.note(Expansion)
			value.WriteString("$((...))")
		}
	}
}

// unquoted notes what is in a piece of a word that has no quotes around it.
func (t *typist) unquoted(word *TypedWord, text string) {
	word.Glob = word.Glob || strings.ContainsAny(text, "*?[")
	if braceList().MatchString(text) {
		t.note(Expansion)
	}
	if strings.Contains(text, `\ `) {
		t.note(EscapedBlank)
	}
}

// Claude Code 2.1.358 lets these variables pass among quoted text.
var (
	usualVariables   = []string{"$USER", "$PATH", "$PWD", "$OLDPWD", "$SHELL", "$TMPDIR", "$HOSTNAME", "$LOGNAME", "$UID", "$RANDOM"}
	specialVariables = []string{"$?", "$$", "$!", "$#"}
)

// variable returns a variable's value if that is plain to see, and else what stands in for it.
func (t *typist) variable(p *syntax.ParamExp, amongText bool) string {
	text := t.text(p)
	value, isOwn := t.variables[strings.Trim(text, "${}")]
	t.spelled += len(value)
	switch {
	case t.spelled > maxWork:
		t.Exceeded = TooMuchWork
	case isOwn:
		t.note(OwnVariable)
		return value
	case text == "$HOME":
		return "~"
	case amongText && slices.Contains(usualVariables, text):
		return text[1:]
	case !amongText || !slices.Contains(specialVariables, text):
		t.note(Variable)
	}
	return text
}

// quotedText recognises $(cat <<'EOF' ... EOF), which is how agents pass a long message.
func quotedText(part syntax.WordPart) (cat *syntax.CallExpr, text string) {
	subst, ok := part.(*syntax.CmdSubst)
	if !ok || len(subst.Stmts) != 1 || len(subst.Stmts[0].Redirs) != 1 {
		return nil, ""
	}
	r := subst.Stmts[0].Redirs[0]
	cat, ok = subst.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(cat.Args) != 1 || cat.Args[0].Lit() != "cat" || !isHeredoc(r) || !isQuoted(r.Word) {
		return nil, ""
	}
	if r.Hdoc != nil {
		text = strings.TrimRight(r.Hdoc.Lit(), "\n")
	}
	return cat, text
}
