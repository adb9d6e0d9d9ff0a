package claudecode

import (
	"bytes"

	"bro-audit/internal/facts"
	"bro-audit/internal/jsonscan"
	"bro-audit/internal/lazy"
)

var (
	objectStart = lazy.Regexp(`\{\s*"`)
	recordStart = lazy.Regexp(`^\{\s*("|$)`)
	recordKey   = lazy.Regexp(`"(sessionId|session_id|parentUuid|uuid|tool_use_id)"\s*:`)
	recordType  = lazy.Regexp(`"message"|"type"\s*:\s*"(user|assistant|system|result|attachment)"`)
)

const cutShort = "a record is cut short, is not JSON, or is nested more than 4,000 deep"

// Decode takes the records that text starts with, which comes after so many lines,
// and returns their length and the lines that are then behind. The rest must be given again,
// with what follows it. At the end of the file, the rest may still be being written.
func (d *Decoder) Decode(text []byte, lines int, atEnd bool) (used, behind int, err error) {
	d.scratch = scratches.Get().(*scratch)
	defer scratches.Put(d.scratch)
	d.line = lines + 1
	d.file.Incomplete = false
	for used < len(text) && !d.chain.lost {
		rest := text[used:]
		if n, whole := d.parse(rest, oneLine); whole && n < len(rest) && rest[n] == '\n' { // as nearly every line is
			d.accept(rest[:n])
			d.line++
			used += n + 1
			continue
		}
		end := bytes.IndexByte(rest, '\n') + 1
		if end == 0 {
			if atEnd {
				used += d.lastLine(rest)
			}
			break
		}
		if line := rest[:end]; string(bytes.TrimSpace(skipSeparators(line))) != "{" {
			d.split(line)
			d.line++
			used += end
			continue
		}
		end = d.indented(rest)
		if end == 0 {
			if atEnd {
				d.noteIncomplete(rest[bytes.IndexByte(rest, '{'):])
			}
			break
		}
		d.line += bytes.Count(rest[:end], []byte{'\n'})
		used += end
	}
	if d.chain.lost {
		return used, d.line - 1, ErrStartOver
	}
	return used, d.line - 1, nil
}

// indented takes a record that goes over several lines, as jq and claude-code-action
// write them. It returns how much of text that was, or 0 if text ends inside it.
func (d *Decoder) indented(text []byte) int {
	start := bytes.IndexByte(text, '{')
	firstLine := bytes.IndexByte(text, '\n') + 1
	switch n, whole := d.parse(text[start:], !oneLine); {
	case whole:
		d.accept(text[start : start+n])
		return start + n
	case bytes.IndexByte(text[start+n:], '\n') < 0:
		return 0
	case bytes.HasPrefix(bytes.TrimSpace(text[firstLine:start+n+1]), []byte(`"`)):
		d.account(text[start : start+n])
		return max(firstLine, bytes.LastIndexByte(text[:start+n], '\n')+1)
	}
	return firstLine // of another program's output
}

// skipSeparators passes over space, and over what an array has around its records.
func skipSeparators(text []byte) []byte {
	for len(text) > 0 && (text[0] <= ' ' && text[0] > 0 || text[0] == '[' || text[0] == ',' || text[0] == ']') {
		text = text[1:]
	}
	return text
}

const oneLine = true

// parse reads the object that data starts with into d.record. It returns how far
// it got, and whether that is the object's end.
func (d *Decoder) parse(data []byte, inOneLine bool) (n int, whole bool) {
	if len(data) == 0 || data[0] != '{' {
		return 0, false
	}
	d.scanner = jsonscan.New(data)
	d.scanner.OneLine = inOneLine
	d.record.read(&d.scanner, &d.inner)
	return d.scanner.End()
}

// split finds the records of one line, which is nearly always one record. A crash
// can leave NUL bytes in the place of any part of it.
func (d *Decoder) split(line []byte) {
	for more := true; more; d.state.Hole = d.state.Hole || more {
		var piece []byte
		piece, line, more = bytes.Cut(line, []byte{0})
		if rest := d.leading(piece); len(rest) > 0 {
			d.state.Binary += countBinary(rest)
			d.salvage(rest)
		}
		if more {
			d.state.Binary++
		}
	}
}

// countBinary counts the control bytes that no program's output has, but for NUL.
func countBinary(text []byte) (n int) {
	for _, c := range text {
		if c < '\a' || '\x10' <= c && c < '\x1b' {
			n++
		}
	}
	return n
}

// lastLine decodes the whole records at the start of a line that has no newline yet.
func (d *Decoder) lastLine(line []byte) (used int) {
	hole := bytes.LastIndexByte(line, 0) + 1 // nothing can complete what stands before it
	d.split(line[:hole])
	rest := d.leading(line[hole:])
	d.noteIncomplete(rest)
	return len(line) - len(rest)
}

func (d *Decoder) noteIncomplete(rest []byte) {
	d.file.Incomplete = isRecordText(rest)
	d.suspectFormat(rest)
}

// suspectFormat takes a file for a transcript by a piece of a record, even if none can be read.
func (d *Decoder) suspectFormat(piece []byte) {
	if d.file.Format == facts.FormatOther && recordKey().Match(piece) && recordType().Match(piece) {
		d.file.Format = facts.FormatNative
	}
}

// leading decodes the whole records that text starts with, and returns the rest.
func (d *Decoder) leading(text []byte) []byte {
	for {
		text = skipSeparators(text)
		n, whole := d.parse(text, !oneLine)
		if !whole {
			return text
		}
		d.accept(text[:n])
		text = text[n:]
	}
}

// salvage takes text that does not start with a whole record. It decodes the
// whole ones further on, and counts each piece of a cut record as lost. Anything
// else is another program's output in the same stream.
func (d *Decoder) salvage(text []byte) {
	budget := 8 * len(text) // hostile nesting must not make this quadratic
	from := 0               // the start of what has not been accounted for
	for at := 0; budget > 0; {
		m := objectStart().FindIndex(text[at:])
		if m == nil {
			break
		}
		at += m[0]
		n, whole := d.parse(text[at:], !oneLine)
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

func (d *Decoder) account(text []byte) {
	if !isRecordText(text) {
		return
	}
	d.suspectFormat(text)
	d.state.Hole = false
	d.Lose(d.line, cutShort)
}

// isRecordText reports whether text looks like the start or the end of a record.
func isRecordText(text []byte) bool {
	text = bytes.TrimSpace(text)
	return recordStart().Match(text) || recordKey().Match(text)
}
