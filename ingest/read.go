package ingest

import (
	"context"
	"errors"
	"io"
	"os"
	"time"
	"unicode/utf8"

	"bro-audit/ingest/internal/claudecode"
	"bro-audit/ingest/internal/unpack"
	"bro-audit/internal/facts"
	"bro-audit/internal/textfile"
)

// read decodes what is new in one file.
func (s *syncer) read(ctx context.Context, src Source) error {
	stamp := facts.Stamp{Extractor: claudecode.Extractor, Modified: time.Now().UnixNano()}
	file := facts.File{Path: src.key(), Stamp: stamp}
	if src.reader != nil {
		return s.readPipe(ctx, src.reader, file)
	}
	f, err := os.Open(src.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	if src.pipe {
		return s.readPipe(ctx, f, file)
	}
	info, err := f.Stat()
	if err != nil {
		return err
	}
	file.Size = info.Size()
	file.Modified = info.ModTime().UnixNano()

	head := make([]byte, unpack.HeadSize)
	n, err := f.ReadAt(head, 0)
	switch {
	case ignoreEOF(err) != nil:
		return err
	case unpack.IsPacked(head[:n]) || unpack.HasArchiveName(src.Path):
		return s.readPacked(ctx, f, file)
	case n > 0 && head[0] >= utf8.RuneSelf:
		// It may have a byte order mark. Any other file is read as it is, so that a later sync can seek in it.
		return s.readText(ctx, file, func() (io.Reader, error) { return textfile.NewReader(f), rewind(f) })
	}
	return s.readText(ctx, file, func() (io.Reader, error) { return f, rewind(f) })
}

func rewind(f *os.File) error {
	_, err := f.Seek(0, io.SeekStart)
	return err
}

// readText goes on where the last sync stopped, if the file still has what that one
// read. open returns the file's text from its start.
func (s *syncer) readText(ctx context.Context, file facts.File, open func() (io.Reader, error)) error {
	fromStart := func(rd *reading) error {
		r, err := open()
		if err != nil {
			return err
		}
		return rd.scan(ctx, r, s.emit)
	}
	old, err := s.stored(ctx, file.Path)
	if err != nil {
		return err
	} else if old.ID == 0 {
		return fromStart(s.newGeneration(file, old))
	}

	r, err := open()
	if err != nil {
		return err
	}
	// A file that changed without growing was either touched or edited in place.
	cursor, err := seek(r, old, file.Size <= old.Size)
	if err != nil {
		return err
	} else if cursor == nil || old.Format == facts.FormatArchive {
		return fromStart(s.newGeneration(file, old))
	}

	file.ID, file.Generation = old.ID, old.Generation
	// Until a file has a record, more of it can change whether it counts as text.
	undecided := old.Format == facts.FormatBinary || old.Format == facts.FormatOther && old.Cursor.Offset < textCheckSize
	if old.Extractor == claudecode.Extractor && !undecided {
		if err := s.resume(ctx, r, file, old, cursor); !errors.Is(err, claudecode.ErrStartOver) {
			return err
		}
	}
	return fromStart(s.sameGeneration(file, old))
}

func (s *syncer) resume(ctx context.Context, r io.Reader, file, old facts.File, cursor *tracker) error {
	file.Format, file.State = old.Format, old.State
	decoder := claudecode.NewDecoder(file, s.forgotten)
	memory, err := s.store.Memory(ctx, file.ID)
	if err != nil {
		return err
	}
	if err := decoder.Resume(memory); err != nil {
		return err
	}
	rd := &reading{decoder: decoder, cursor: cursor, mode: facts.Continue}
	return rd.scan(ctx, r, s.emit)
}

// stored returns the latest generation of a path, which is the zero File for a new one.
func (s *syncer) stored(ctx context.Context, path string) (facts.File, error) {
	if id := s.stamps[path].ID; id != 0 {
		return s.store.File(ctx, id)
	}
	return facts.File{}, nil
}

// sameGeneration starts a reading whose facts replace those of old.
func (s *syncer) sameGeneration(file, old facts.File) *reading {
	file.ID, file.Generation = old.ID, old.Generation
	return &reading{decoder: claudecode.NewDecoder(file, s.forgotten), cursor: new(tracker), mode: facts.Replace}
}

func (s *syncer) newGeneration(file, old facts.File) *reading {
	file.ID = s.lastID.Add(1)
	file.Generation = old.Generation + 1
	decoder := claudecode.NewDecoder(file, s.forgotten)
	if s.tap != nil {
		decoder.Tap(s.tap)
	}
	return &reading{decoder: decoder, cursor: &tracker{blind: s.once}, mode: facts.Create}
}
