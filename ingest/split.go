package ingest

import (
	"bytes"
	"regexp"

	"bro-audit/internal/facts"
)

var (
	objectStart = regexp.MustCompile(`\{\s*"`)
	recordStart = regexp.MustCompile(`^\{\s*("|$)`)
	recordKey   = regexp.MustCompile(`"(sessionId|session_id|parentUuid|uuid|tool_use_id)"\s*:`)
	arrayStart  = regexp.MustCompile(`^\[\s*[{\n]`)
)

// split finds the records of one line, which is nearly always one record. A crash
// can leave NUL bytes in the place of any part of it.
func (d *decoder) split(line []byte) {
	for piece := range bytes.SplitSeq(line, []byte{0}) {
		if rest := d.leading(piece); len(rest) > 0 && !d.sniffArray(rest) {
			d.salvage(rest)
		}
	}
}

// leading decodes the whole records that text starts with, and returns the rest.
func (d *decoder) leading(text []byte) []byte {
	for d.file.Format != facts.FormatArray {
		for len(text) > 0 && text[0] <= ' ' {
			text = text[1:]
		}
		n, whole := d.parse(text)
		if !whole {
			return text
		}
		d.accept(text[:n])
		text = text[n:]
	}
	return nil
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
		n, whole := d.parse(text[at:])
		budget -= n
		switch {
		case !whole:
			at++
		case d.record.kind != "" && d.record.session() != "": // anything less may be a piece of the cut record
			d.account(text[from:at])
			d.accept(text[at : at+n])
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
	text = bytes.TrimSpace(text)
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
