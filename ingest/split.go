package ingest

import (
	"bytes"
	"regexp"

	"bro-audit/internal/facts"
)

// maxDepth is how deep a record may be nested and still be sure to be read.
// The JSON library gives up a little beyond it.
const maxDepth = 4000

// Crashes leave runs of NUL bytes between records.
const padding = " \t\r\n\x00"

var (
	objectStart = regexp.MustCompile(`\{\s*"`)
	recordStart = regexp.MustCompile(`^\{\s*("|$)`)
	recordKey   = regexp.MustCompile(`"(sessionId|session_id|parentUuid|uuid|tool_use_id)"\s*:`)
	arrayStart  = regexp.MustCompile(`^\[\s*(\{|$)`)
)

// split finds the records of one line: nearly always the line itself.
func (d *decoder) split(line []byte) {
	line = bytes.Trim(line, padding)
	if len(line) == 0 || d.file.Format == facts.FormatArray {
		return
	}
	if bytes.IndexByte(line, 0) < 0 && d.decode(line, false) {
		return
	}
	if d.sniffArray(line) {
		return
	}
	for piece := range bytes.FieldsFuncSeq(line, func(r rune) bool { return r == 0 }) {
		d.salvage(d.leading(piece))
	}
}

// leading decodes the whole records that text starts with, and returns the rest.
func (d *decoder) leading(text []byte) []byte {
	for d.file.Format != facts.FormatArray {
		text = bytes.TrimLeft(text, padding)
		n, whole := objectLength(text)
		if !whole || !d.decode(text[:n], false) {
			break
		}
		text = text[n:]
	}
	return text
}

// salvage takes text that does not start with a whole record. It decodes the
// whole ones further on, and counts each stretch of cut record as lost. Anything
// else is another program's output in the same stream.
func (d *decoder) salvage(text []byte) {
	budget := 8 * len(text) // hostile nesting must not make this quadratic
	from := 0               // the start of what has not been accounted for
	for at := 0; budget > 0; {
		m := objectStart.FindIndex(text[at:])
		if m == nil {
			break
		}
		at += m[0]
		n, whole := objectLength(text[at:])
		budget -= n
		switch {
		case !whole || !codec.Valid(text[at:at+n]):
			at++
		case d.decode(text[at:at+n], true):
			d.account(text[from:at])
			at += n
			from = at
		default:
			at += n
		}
	}
	d.account(text[from:])
}

func (d *decoder) account(text []byte) {
	if !isRecordText(text) {
		return
	}
	if d.file.Format == facts.FormatOther && recordKey.Match(text) && bytes.Contains(text, []byte(`"message"`)) {
		d.file.Format = facts.FormatNative // a transcript, even if none of it can be read
	}
	d.lose("a record is cut short, is not JSON, or is nested more than 4,000 deep")
}

// isRecordText reports whether text looks like the start or the end of a record.
func isRecordText(text []byte) bool {
	text = bytes.Trim(text, padding)
	return recordStart.Match(text) || recordKey.Match(text)
}

// sniffArray notices a file that is one JSON array.
func (d *decoder) sniffArray(line []byte) bool {
	if d.file.Format != facts.FormatOther || d.line > 1 || !arrayStart.Match(line) {
		return false
	}
	d.file.Format = facts.FormatArray
	d.lose(arrayHint)
	return true
}

const arrayHint = "it is one JSON array, as --output-format json writes; run claude with --output-format stream-json --verbose"

// objectLength matches the brackets of the object that text starts with, and
// returns how many bytes it looked at. It checks no other syntax.
func objectLength(text []byte) (n int, whole bool) {
	if len(text) == 0 || text[0] != '{' {
		return 0, false
	}
	depth, quoted := 0, false
	for ; n < len(text) && text[n] != 0 && depth <= 2*maxDepth; n++ {
		switch c := text[n]; {
		case quoted && c == '\\':
			n++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				return n + 1, true
			}
		}
	}
	return n, false
}
