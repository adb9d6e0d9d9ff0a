package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// substitutions returns the parts of a word that run commands.
func substitutions(parts []syntax.WordPart) (found []syntax.WordPart) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			found = append(found, part)
		case *syntax.DblQuoted:
			found = append(found, substitutions(part.Parts)...)
		}
	}
	return found
}

// spelled returns the text of a word without its quotes. A variable stays as $name.
func spelled(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return spelledParts(word.Parts, false)
}

func spelledParts(parts []syntax.WordPart, quoted bool) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(unescape(part.Value, quoted))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(spelledParts(part.Parts, true))
		case *syntax.ParamExp:
			if part.Param != nil {
				text.WriteString("$" + part.Param.Value)
			}
		default:
			text.WriteString(unknownValue)
		}
	}
	return text.String()
}

// spelledText returns the last word of a simple command, which for echo is usually all that it prints.
func spelledText(s *syntax.Stmt) string {
	words := orElse(literals(s), "")
	return words[len(words)-1]
}

func wordOf(text string) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}}
}

// quotedWord returns a word with this text. A variable in it is still filled in, but no command is run.
func quotedWord(text string) *syntax.Word {
	if text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz_-=") == "" {
		return wordOf(text)
	}
	return wordOf(`"` + quotedEscapes.Replace(text) + `"`)
}

var quotedEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", "$(", `\$(`)
