package ingest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"bro-audit/ingest/internal/claudecode"
	"bro-audit/internal/facts"
)

const (
	maxRecord  = 128 << 20 // a longer one is skipped and counted as lost
	readSize   = 256 << 10 // small enough to stay in a core's cache
	keptBuffer = 16 << 20  // a larger one is not reused
	batchBytes = 32 << 20  // how much of a large file is read between two batches
)

// partlyRead is stored as the size of a file that has not been read to its end.
// No file has this size, so the next sync goes on with it.
const partlyRead = -1

const notText = "the file is not text: it is binary, or in an encoding that no byte order mark names; save it as UTF-8"

var buffers = sync.Pool{New: func() any { return new(make([]byte, 2*readSize)) }}

// reading is one pass over one file.
type reading struct {
	decoder *claudecode.Decoder
	cursor  *tracker
	mode    facts.Mode // of the next batch

	flushed  int64 // the cursor's offset at the last batch
	skipping bool  // the cursor is in a line that is too long
	binary   bool  // the file does not start as text
}

// scan feeds r to the decoder, and hands what it finds to emit: once at the end, and
// on the way if r is long.
func (rd *reading) scan(ctx context.Context, r io.Reader, emit func(*facts.Batch) error) error {
	pooled := buffers.Get().(*[]byte)
	buf := (*pooled)[:0]
	defer func() {
		if cap(buf) <= keptBuffer {
			*pooled = buf
			buffers.Put(pooled)
		}
	}()
	rd.flushed = rd.cursor.Offset

	for ctx.Err() == nil {
		// What is left over is decoded again, so a long record is read in steps that double.
		more := min(max(readSize, len(buf)), maxRecord+1-len(buf))
		buf = slices.Grow(buf, more)
		n, readErr := io.ReadFull(r, buf[len(buf):len(buf)+more])
		buf = buf[:len(buf)+n]
		rest, err := rd.decode(buf, readErr != nil)
		buf = append(buf[:0], rest...)

		switch {
		case err != nil:
			return err
		case errors.Is(readErr, io.EOF), errors.Is(readErr, io.ErrUnexpectedEOF):
			return emit(rd.flush())
		case readErr != nil:
			return readErr
		case rd.cursor.Offset-rd.flushed >= batchBytes && !rd.skipping:
			b := rd.flush()
			b.File.Size = partlyRead
			if err := emit(b); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// decode takes the whole records that text starts with, and returns the rest.
func (rd *reading) decode(text []byte, atEnd bool) (rest []byte, err error) {
	if rd.cursor.Offset == 0 {
		rd.binary = !startsAsText(text)
	}
	if rd.skipping {
		skipped, _, found := bytes.Cut(text, []byte{'\n'})
		text = rd.cursor.pass(text, len(skipped))
		rd.skipping = !found
	}
	used, lines, err := rd.decoder.Decode(text, rd.cursor.Lines, atEnd)
	rest = rd.cursor.pass(text, used)
	rd.cursor.Lines = lines
	if len(rest) <= maxRecord {
		return rest, err
	}
	rd.decoder.Lose(lines+1, "the line is longer than 128 MiB")
	_, _ = rd.cursor.Write(rest) // A tracker takes all.
	rd.skipping = true
	return nil, err
}

// flush returns the facts since the last batch.
func (rd *reading) flush() *facts.Batch {
	b := rd.decoder.Flush()
	b.Mode = rd.mode
	b.File.Cursor = rd.cursor.Cursor
	b.Bytes = rd.cursor.Offset - rd.flushed
	if rd.binary && b.File.Format == facts.FormatOther && IsJSONL(b.File.Path) {
		b.File.Format = facts.FormatBinary
		b.File.Incomplete = false
		b.Damage = nil
		if rd.flushed == 0 { // The file is one lost record, however many batches it takes.
			b.Damage = wholeFileDamage(b.File, notText)
		}
	}
	rd.mode = facts.Continue
	rd.flushed = rd.cursor.Offset
	return b
}
