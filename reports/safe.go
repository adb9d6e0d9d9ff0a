package reports

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isActive reports whether a terminal or a log viewer would act on r, and not show it.
func isActive(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029'
}

// Safe returns s as one line that a terminal or a CI runner only displays.
// Control characters are spelled out.
func Safe(s string) string {
	s = strings.ReplaceAll(s, "##[", "## [") // GitHub's runner obeys it anywhere in a line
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

// JSON writes v, indented.
func JSON[T any](w io.Writer, v T) error { return writeJSON(w, v, "  ") }

// JSONLine writes v on one line.
func JSONLine[T any](w io.Writer, v T) error { return writeJSON(w, v, "") }

func writeJSON[T any](w io.Writer, v T, indent string) error {
	enc := json.NewEncoder(jsonEscaper{w})
	enc.SetEscapeHTML(false)
	enc.SetIndent("", indent)
	return enc.Encode(v)
}

// jsonEscaper escapes what JSON allows in a string but Safe would not. It is
// given whole documents.
type jsonEscaper struct{ to io.Writer }

func (e jsonEscaper) Write(doc []byte) (int, error) {
	out, done := bufio.NewWriterSize(e.to, 64<<10), 0
	for i := 0; i < len(doc); i++ {
		if c := doc[i]; c < 0x7f && c != '[' {
			continue
		}
		r, size := utf8.DecodeRune(doc[i:])
		if isActive(r) || r == '[' && i >= 2 && doc[i-1] == '#' && doc[i-2] == '#' {
			_, _ = out.Write(doc[done:i]) // Flush reports any error
			fmt.Fprintf(out, `\u%04x`, r)
			done = i + size
		}
		i += size - 1
	}
	_, _ = out.Write(doc[done:])
	return len(doc), out.Flush()
}
