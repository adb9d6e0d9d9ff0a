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

	"bro-audit/metrics/report"
)

// reportJSON writes r indented, but each block and episode on one line. That suits grep and
// diff, and thousands of them are never all in memory as text.
func reportJSON(w io.Writer, r *report.Report) error {
	const blocks, episodes = "\n  \"blocks\": [", "\n  \"episodes\": ["
	frame := *r
	frame.Blocks = []*report.Block{}
	frame.Episodes = []*report.Episode{}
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
	separator := ""
	for _, item := range items {
		line.Reset()
		if err := JSONLine(&line, item); err != nil {
			return err
		}
		fmt.Fprintf(out, "%s\n    %s", separator, bytes.TrimSpace(line.Bytes()))
		separator = ","
	}
	if len(items) > 0 {
		fmt.Fprint(out, "\n  ")
	}
	return nil
}

// JSON writes v, indented.
func JSON[T any](w io.Writer, v T) error { return writeJSON(w, "  ", v) }

// JSONLine writes v on one line.
func JSONLine[T any](w io.Writer, v T) error { return writeJSON(w, "", v) }

func writeJSON[T any](w io.Writer, indent string, v T) error {
	var doc bytes.Buffer
	enc := json.NewEncoder(&doc)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", indent)
	if err := enc.Encode(v); err != nil {
		return err
	}
	_, err := w.Write(escapeActive(doc.Bytes()))
	return err
}

// escapeActive escapes what JSON allows in a string, but Safe would not.
func escapeActive(doc []byte) []byte {
	for _, prefix := range runnerPrefixes {
		doc = bytes.ReplaceAll(doc, []byte(prefix+"["), []byte(prefix+`\u005b`))
	}
	var out []byte
	for {
		i := bytes.IndexFunc(doc, func(r rune) bool { return r > '~' && isActive(r) })
		if i < 0 {
			return append(out, doc...)
		}
		r, size := utf8.DecodeRune(doc[i:])
		out = fmt.Appendf(out, `%s\u%04x`, doc[:i], r)
		doc = doc[i+size:]
	}
}
