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
	batchBytes = 32 << 20  // of a large file, read between two batches
)

// partlyRead is stored as the size of a file that has not been read to its end.
// No file has this size, so the next sync goes on with it.
const partlyRead = -1

var buffers = sync.Pool{New: func() any { return new(make([]byte, 2*readSize)) }}

// reading is one pass over one file.
type reading struct {
	decoder *claudecode.Decoder
	cursor  *tracker
	mode    facts.Mode
}

// scan feeds r to the decoder, and hands what it finds to emit: once at the end, and
// on the way if r is long.
func (rd reading) scan(ctx context.Context, r io.Reader, emit func(*facts.Batch) error) error {
	pooled := buffers.Get().(*[]byte)
	buf := (*pooled)[:0]
	defer func() {
		if cap(buf) <= keptBuffer {
			*pooled = buf
			buffers.Put(pooled)
		}
	}()
	flushed := rd.cursor.Offset
	flush := func() *facts.Batch {
		b := rd.decoder.Flush()
		b.Mode, b.File.Cursor, b.Bytes = rd.mode, rd.cursor.Cursor, rd.cursor.Offset-flushed
		rd.mode, flushed = facts.Continue, rd.cursor.Offset
		return b
	}

	for skipping := false; ctx.Err() == nil; {
		// What is left over is decoded again, so a long record is read in steps that double.
		more := min(max(readSize, len(buf)), maxRecord+1-len(buf))
		buf = slices.Grow(buf, more)
		n, readErr := io.ReadFull(r, buf[len(buf):len(buf)+more])
		if errors.Is(readErr, io.ErrUnexpectedEOF) {
			readErr = io.EOF
		}
		buf = buf[:len(buf)+n]

		rest := buf
		if skipping {
			skipped, _, found := bytes.Cut(buf, []byte{'\n'})
			rest, skipping = rd.cursor.pass(buf, len(skipped)), !found
		}
		used, lines, err := rd.decoder.Decode(rest, rd.cursor.Lines, readErr != nil)
		if rest, rd.cursor.Lines = rd.cursor.pass(rest, used), lines; len(rest) > maxRecord {
			rd.decoder.Lose(rd.cursor.Lines+1, "the line is longer than 128 MiB")
			_, _ = rd.cursor.Write(rest)
			rest, skipping = nil, true
		}
		buf = append(buf[:0], rest...)

		switch {
		case err != nil:
			return err
		case errors.Is(readErr, io.EOF):
			return emit(flush())
		case readErr != nil:
			return readErr
		case rd.cursor.Offset-flushed >= batchBytes && !skipping:
			b := flush()
			b.File.Size = partlyRead
			if err := emit(b); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}
