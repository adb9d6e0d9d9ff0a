package reports

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"bro-audit/metrics"
)

// reportJSON writes r indented, but each block and episode on one line. That suits grep and
// diff, and thousands of them are never all in memory as text.
func reportJSON(w io.Writer, r *metrics.Report) error {
	const blocks, episodes = "\n  \"blocks\": [", "\n  \"episodes\": ["
	frame := *r
	frame.Blocks, frame.Episodes = []*metrics.Block{}, []*metrics.Episode{}
	var text strings.Builder
	if err := JSON(&text, frame); err != nil {
		return err
	}
	before, rest, _ := strings.Cut(text.String(), blocks)
	between, after, _ := strings.Cut(rest, episodes)

	out := bufio.NewWriterSize(w, 64<<10)
	fmt.Fprint(out, before, blocks)
	err := jsonLines(out, r.Blocks)
	fmt.Fprint(out, between, episodes)
	err = cmp.Or(err, jsonLines(out, r.Episodes))
	fmt.Fprint(out, after)
	return cmp.Or(err, out.Flush())
}

// jsonLines writes the inside of an array, one item on a line.
func jsonLines[T any](out *bufio.Writer, items []T) error {
	var line bytes.Buffer
	lines := bufio.NewWriter(&line) // which JSONLine then reuses
	for i, item := range items {
		line.Reset()
		if err := JSONLine(lines, item); err != nil {
			return err
		}
		end := ","
		if i == len(items)-1 {
			end = "\n  "
		}
		fmt.Fprintf(out, "\n    %s%s", bytes.TrimSpace(line.Bytes()), end)
	}
	return nil
}

// JSON writes v, indented.
func JSON[T any](w io.Writer, v T) error { return writeJSON(w, v, "  ") }

// JSONLine writes v on one line.
func JSONLine[T any](w io.Writer, v T) error { return writeJSON(w, v, "") }

func writeJSON[T any](w io.Writer, v T, indent string) error {
	out := bufio.NewWriter(w)
	enc := json.NewEncoder(jsonEscaper{out})
	enc.SetEscapeHTML(false)
	enc.SetIndent("", indent)
	return cmp.Or(enc.Encode(v), out.Flush())
}

// jsonEscaper escapes what JSON allows in a string but Safe would not. It is
// given whole documents.
type jsonEscaper struct{ to *bufio.Writer }

func (e jsonEscaper) Write(doc []byte) (int, error) {
	out, done := e.to, 0
	for i := 0; i < len(doc); i++ {
		if c := doc[i]; c < 0x7f && c != '[' {
			continue
		}
		r, size := utf8.DecodeRune(doc[i:])
		if isActive(r) || r == '[' && (bytes.HasSuffix(doc[:i], []byte("##")) || bytes.HasSuffix(doc[:i], []byte("##vso"))) {
			_, _ = out.Write(doc[done:i]) // Flush reports any error
			fmt.Fprintf(out, `\u%04x`, r)
			done = i + size
		}
		i += size - 1
	}
	_, _ = out.Write(doc[done:])
	return len(doc), nil
}
