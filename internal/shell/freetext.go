package shell

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"bro-audit/internal/shell/snippet"
)

// text is an argument that is free text, or code in a language.
type text struct {
	value    string
	language language
}

// texts returns the arguments of a command that name nothing.
func (u usage) texts() (texts []text) {
	args := u.parse()
	add := func(in language, values []string) {
		for _, value := range values {
			texts = append(texts, text{value, in})
		}
	}
	add("", args.values(u.Text))
	switch {
	case u.role == posixShell && args.has("c"), u.name == "trap", u.name == "eval":
		add(shellLanguage, args.operands[:min(1, len(args.operands))])
	case u.role == interpreter:
		add(language(u.Language), args.values(u.Script))
	case u.role == database || u.role == client:
		add(sqlLanguage, u.statements(args))
	case u.role == printer && !args.has("f file"):
		add("", u.scripts(args))
	case u.name == "sd":
		add("", args.operands[:min(u.Skip, len(args.operands))])
	case listed("logger say notify-send", u.name):
		add("", args.operands)
	}
	return texts
}

// findText returns the text that a word is, or that it ends in after the name of an option.
func findText(texts []text, word string) (found text, ok bool) {
	for _, t := range texts {
		prefix, isSuffix := strings.CutSuffix(word, t.value)
		isOption := len(prefix) > 1 && prefix[0] == '-' && (prefix[1] != '-' || strings.HasSuffix(prefix, "="))
		if t.value != "" && isSuffix && (prefix == "" || isOption && isOperand(prefix)) {
			return t, true
		}
	}
	return text{}, false
}

// takesFiles reports whether all of a command's operands are files, whose names may have spaces.
func (u usage) takesFiles() bool {
	return slices.Contains([]role{printer, writer, copier, linker, mover, remover, owner}, u.role) || u.name == "cd"
}

// takesNames reports whether a statement takes the words on its input as operands.
func takesNames(s *syntax.Stmt) bool {
	_, isLoop := s.Cmd.(*syntax.WhileClause)
	return isLoop || listed("xargs parallel", orElse(literals(s), "")[0])
}

const maxOperand = 256

// isOperand reports whether a word is short and has no spaces, unlike prose.
func isOperand(word string) bool {
	return len(word) <= maxOperand && !strings.ContainsFunc(word, unicode.IsSpace)
}

// isWorthKeeping reports whether a variable's value is one operand, or some paths.
func isWorthKeeping(value string) bool {
	return isOperand(value) || len(value) <= maxOperand && !strings.Contains(value, "\n") &&
		!slices.ContainsFunc(strings.Fields(value), func(word string) bool { return !snippet.LooksLikePath(word) })
}

// isProgramName reports whether a word can name a program, unlike the capitalised word that starts a sentence.
func isProgramName(word string) bool {
	isPlain := func(r rune) bool { return unicode.IsLower(r) || unicode.IsDigit(r) || strings.ContainsRune("._-", r) }
	return isOperand(word) && (strings.ContainsAny(word, "/$") || strings.TrimFunc(word, isPlain) == "" && word != "-")
}

// optionName returns the start of a word such as --name=value, or "".
func optionName(word string) string {
	if name, _, found := strings.Cut(word, "="); found && strings.HasPrefix(name, "--") && isOperand(name) {
		return name + "="
	}
	return ""
}

func blankProse(words []*syntax.Word) {
	for _, word := range words {
		if !isOperand(spelled(word)) {
			word.Parts = wordOf(blank).Parts
		}
	}
}
