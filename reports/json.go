package reports

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"bro-audit/metrics/report"
)

// reportJSON writes r indented, but each block and episode on one line. That suits grep and
// diff, and thousands of them are never all in memory as text.
func reportJSON(w io.Writer, r *report.Report) error {
	const blocks, episodes = "\n  \"blocks\": [", "\n  \"episodes\": ["
	frame := *r
	frame.Blocks, frame.Episodes = []*report.Block{}, []*report.Episode{}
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

// jsonLines writes the inside of an array, one item on a line. Each core encodes a few hundred at a time.
func jsonLines[T any](out *bufio.Writer, items []T) error {
	const perCore = 256
	parts, separator := make([]bytes.Buffer, runtime.GOMAXPROCS(0)), "\n    "
	for round := range slices.Chunk(items, perCore*len(parts)) {
		var g errgroup.Group
		for i, part := range slices.Collect(slices.Chunk(round, perCore)) {
			g.Go(func() error { return writeJSON(&parts[i], "", part...) })
		}
		if err := g.Wait(); err != nil {
			return err
		}
		for i := range parts {
			for line := range bytes.Lines(parts[i].Next(parts[i].Len())) {
				_, _ = out.WriteString(separator) // Flush reports any error
				_, _ = out.Write(line[:len(line)-1])
				separator = ",\n    "
			}
		}
	}
	if len(items) > 0 {
		_, _ = out.WriteString("\n  ")
	}
	return nil
}

// JSON writes v, indented.
func JSON[T any](w io.Writer, v T) error { return writeJSON(w, "  ", v) }

// JSONLine writes v on one line.
func JSONLine[T any](w io.Writer, v T) error { return writeJSON(w, "", v) }

func writeJSON[T any](w io.Writer, indent string, values ...T) error {
	out := bufio.NewWriter(w)
	enc := json.NewEncoder(jsonEscaper{out})
	enc.SetEscapeHTML(false)
	enc.SetIndent("", indent)
	for _, v := range values {
		if err := enc.Encode(v); err != nil {
			return err
		}
	}
	return out.Flush()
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
