package ingest

import (
	"context"
	"io"
	"os"
	"syscall"
	"time"

	"bro-audit/internal/facts"
	"bro-audit/internal/textfile"
)

// read decodes what is new in one file.
func (s *syncer) read(ctx context.Context, src Source, emit func(*facts.Batch) error) error {
	var old facts.File
	if id := s.stamp(src.key()).ID; id != 0 {
		var err error
		if old, err = s.store.File(ctx, id); err != nil {
			return err
		}
	}
	file := facts.File{Path: src.key(), Stamp: facts.Stamp{Extractor: extractor}}
	if src.reader != nil {
		return s.readPipe(ctx, src.reader, file, old, emit)
	}

	flag := os.O_RDONLY
	if !src.pipe {
		flag |= syscall.O_NONBLOCK // means nothing to a regular file, and spares Go four system calls
	}
	f, err := os.OpenFile(src.Path, flag, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	if src.pipe {
		return s.readPipe(ctx, f, file, old, emit)
	}
	info, err := f.Stat()
	if err != nil {
		return err
	}
	file.Size, file.Modified = info.Size(), info.ModTime().UnixNano()

	d, r, err := s.resume(ctx, f, file, old)
	if err != nil {
		return err
	}
	return d.scan(ctx, r, emit)
}

// readPipe reads a stream that has no earlier bytes to compare, as a new generation.
func (s *syncer) readPipe(ctx context.Context, r io.Reader, file, old facts.File, emit func(*facts.Batch) error) error {
	file.Modified = time.Now().UnixNano()
	return s.newGeneration(file, old).scan(ctx, textfile.NewReader(r), func(b *facts.Batch) error {
		if b.File.Size == 0 {
			b.File.Size = b.File.Cursor.Offset
		}
		return emit(b)
	})
}

// resume returns a decoder for f, and the text that it has yet to read.
func (s *syncer) resume(ctx context.Context, f *os.File, file, old facts.File) (*decoder, io.Reader, error) {
	var cursor *tracker
	r, err := rewind(f)
	if err == nil && old.ID != 0 {
		// A file that changed without growing was either touched or edited in place.
		cursor, err = seek(r, old.Cursor, file.Size <= old.Size)
	}
	switch {
	case err != nil:
		return nil, nil, err
	case old.ID == 0:
		return s.newGeneration(file, old), r, nil
	case cursor == nil:
		r, err = rewind(f)
		return s.newGeneration(file, old), r, err
	}

	file.ID, file.Generation = old.ID, old.Generation
	if old.Extractor < extractor {
		r, err = rewind(f)
		return newDecoder(file, facts.Replace, s.forgotten), r, err
	}
	file.Format, file.State = old.Format, old.State
	d := newDecoder(file, facts.Continue, s.forgotten)
	d.cursor, d.flushed = cursor, cursor.Offset
	memory, err := s.store.Memory(ctx, file.ID)
	if err != nil {
		return nil, nil, err
	}
	return d, r, d.recall(memory)
}

func (s *syncer) newGeneration(file, old facts.File) *decoder {
	file.ID, file.Generation = s.lastID.Add(1), old.Generation+1
	d := newDecoder(file, facts.Create, s.forgotten)
	d.cursor.blind = s.once
	return d
}

// rewind returns the text of f from its start. A file that starts in ASCII has
// no byte order mark and is returned itself, so that a sync can seek in it.
func rewind(f *os.File) (io.Reader, error) {
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	var first [1]byte
	if _, err := f.ReadAt(first[:], 0); err != nil || first[0] < 0x80 {
		return f, ignoreEOF(err)
	}
	return textfile.NewReader(f), nil
}
