package reports

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// With a [ after it, each of these is a command that GitHub's or Azure's runner obeys anywhere in a line.
var runnerPrefixes = []string{"##", "##vso"}

// isActive reports whether a terminal or a log viewer would act on r, and not show it.
func isActive(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029'
}

// Safe returns s as one line that a terminal or a CI runner only displays.
// Control characters are spelled out.
func Safe(s string) string {
	for _, prefix := range runnerPrefixes {
		s = strings.ReplaceAll(s, prefix+"[", prefix+" [")
	}
	if utf8.ValidString(s) && !strings.ContainsFunc(s, isActive) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if isActive(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// safeLine keeps a finished line from being a workflow command, which the runner
// looks for after any indentation.
func safeLine(line string) string {
	if text := strings.TrimLeftFunc(line, unicode.IsSpace); strings.HasPrefix(text, "::") {
		return line[:len(line)-len(text)] + `\` + text
	}
	return line
}

// SafeText is Safe for text whose line breaks are to stay.
func SafeText(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = safeLine(Safe(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    ")))
	}
	return strings.Join(lines, "\n")
}
