package ingest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"bro-audit/internal/facts"
)

const (
	maxLine    = 128 << 20 // a longer line is skipped and counted as lost
	readSize   = 128 << 10 // small enough to stay in a core's cache
	keptBuffer = 16 << 20  // a larger one is not reused
	batchBytes = 32 << 20  // of a large file, read between two batches
)

var scratches = sync.Pool{New: func() any { return &scratch{buffer: make([]byte, 4*readSize)} }}

// scan feeds the lines of r to d, and hands what it finds to emit: once at the
// end, and on the way if r is long.
func (d *decoder) scan(ctx context.Context, r io.Reader, emit func(*facts.Batch) error) error {
	d.scratch = scratches.Get().(*scratch)
	buf := d.buffer[:0]
	defer func() {
		if cap(buf) <= keptBuffer {
			d.buffer = buf
			scratches.Put(d.scratch)
		}
	}()
	for ctx.Err() == nil {
		if len(buf) == cap(buf) {
			buf = append(make([]byte, 0, min(4*cap(buf), maxLine+1)), buf...)
		}
		old := len(buf)
		n, err := r.Read(buf[old:min(cap(buf), old+readSize)])
		buf = buf[:old+n]

		used := 0
		if bytes.IndexByte(buf[old:], '\n') >= 0 {
			used = d.lines(buf)
		} else if len(buf) > maxLine || d.state.Skipping {
			used = len(buf)
			d.skip(buf)
		}
		if used > 0 {
			buf = append(buf[:0], buf[used:]...)
		}

		switch {
		case errors.Is(err, io.EOF):
			d.lastLine(buf)
			return emit(d.flush())
		case err != nil:
			return err
		case d.cursor.Offset-d.flushed >= batchBytes:
			b := d.flush()
			d.batch = newBatch(facts.Continue)
			b.File.Size = -1 // no file has this size, so an interrupted sync goes on from here
			if err := emit(b); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// lines decodes the whole lines that block starts with, and returns their length.
func (d *decoder) lines(block []byte) (used int) {
	d.line = d.cursor.Lines
	for line := range bytes.Lines(block) {
		if line[len(line)-1] != '\n' {
			break
		}
		if d.line, used = d.line+1, used+len(line); !d.state.Skipping {
			d.split(line)
		}
		d.state.Skipping = false
	}
	d.cursor.pass(block[:used], d.line-d.cursor.Lines)
	return used
}

// skip passes over a part of a line that is too long.
func (d *decoder) skip(part []byte) {
	if !d.state.Skipping {
		d.state.Skipping = true
		d.line = d.cursor.Lines + 1
		d.lose("the line is longer than 128 MiB")
	}
	d.cursor.pass(part, 0)
}

// lastLine decodes the whole records at the start of a line that has no newline
// yet. The cursor stays before the rest, which may still be being written.
func (d *decoder) lastLine(line []byte) {
	d.line = d.cursor.Lines + 1
	if d.state.Skipping {
		d.cursor.pass(line, 0)
		return
	}
	if hole := bytes.LastIndexByte(line, 0); hole >= 0 { // nothing can complete what stands before it
		d.split(line[:hole])
		d.cursor.pass(line[:hole+1], 0)
		line = line[hole+1:]
	}
	rest := d.leading(line)
	if d.sniffArray(rest) {
		rest = nil
	}
	d.cursor.pass(line[:len(line)-len(rest)], 0)
	d.file.Incomplete = isRecordText(rest)
}
