package ingest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"bro-audit/ingest/internal/claudecode"
	"bro-audit/ingest/internal/unpack"
	"bro-audit/internal/facts"
	"bro-audit/internal/textfile"
)

// This file reads what has no earlier bytes to compare: pipes, and the members of archives.
// Each is a new generation whenever it is read, unless its archive is only read again by a newer extractor.

// memberMark stands between the path of an archive and that of a member.
const memberMark = "!/"

func (s *syncer) readPipe(ctx context.Context, r io.Reader, file facts.File) error {
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(unpack.HeadSize) // An error comes again with the next read.
	if unpack.IsPacked(head) {
		return s.readPacked(ctx, buffered, file)
	}
	return s.readWhole(ctx, buffered, file, false)
}

// readWhole reads r to its end. With unchanged, its facts take the place of those that the store has of it.
func (s *syncer) readWhole(ctx context.Context, r io.Reader, file facts.File, unchanged bool) error {
	old, err := s.stored(ctx, file.Path)
	if err != nil {
		return err
	}
	var rd *reading
	if unchanged && old.Modified == file.Modified {
		rd = s.sameGeneration(file, old)
	} else {
		rd = s.newGeneration(file, old)
	}
	return rd.scan(ctx, textfile.NewReader(r), func(b *facts.Batch) error {
		if b.File.Size == 0 {
			b.File.Size = b.File.Cursor.Offset
		}
		return s.emit(b)
	})
}

// readPacked reads the transcripts in an archive. What keeps it from reading all
// of that is damage of the archive, since the rest could have held anything.
func (s *syncer) readPacked(ctx context.Context, r io.Reader, archive facts.File) error {
	old, err := s.stored(ctx, archive.Path)
	if err != nil {
		return err
	}
	unchanged := old.ID != 0 && old.Size == archive.Size && old.Modified == archive.Modified
	copies := map[string]int{} // how often each member's name has come
	text := bufio.NewReaderSize(nil, sniffSize)
	err = unpack.Walk(r, filepath.ToSlash(archive.Path), archive.Size, func(name string, r io.Reader) error {
		text.Reset(r)
		head, err := text.Peek(sniffSize)
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case claudecode.IsSideFile(name) && !IsJSONL(name), isMacMetadata(name):
			return nil
		case IsJSONL(name) || mayBeTranscript(head):
			copies[name]++
			return s.readWhole(ctx, text, memberOf(archive, name, copies[name]), unchanged)
		case unpack.HasArchiveName(name):
			return unpack.NoArchive(name)
		}
		return nil
	})
	damage, isDamaged := errors.AsType[*unpack.Error](err)
	if err != nil && !isDamaged {
		return err
	}

	archive.ID = s.lastID.Add(1)
	archive.Generation = old.Generation + 1
	archive.State = "{}"
	if len(copies) > 0 || isDamaged {
		archive.Format = facts.FormatArchive
	}
	if !isDamaged {
		archive.Size = max(archive.Size, 1) // A pipe has no size, and only an empty file may be no transcript.
		return s.emit(&facts.Batch{File: archive})
	}
	return s.emit(&facts.Batch{File: archive, Damage: wholeFileDamage(archive, validPath(damage.Error()))})
}

// memberOf returns the file for the nth member of this name. A tar file can have a name many times.
func memberOf(archive facts.File, name string, n int) facts.File {
	path := archive.Path + memberMark + validPath(name)
	if n > 1 {
		path += fmt.Sprintf(" (%d)", n)
	}
	return facts.File{Path: path, Stamp: facts.Stamp{Extractor: archive.Extractor, Modified: archive.Modified}}
}

func wholeFileDamage(file facts.File, message string) []facts.Damage {
	return []facts.Damage{{Thread: facts.NewThreadID(file.ID, 0), FileID: file.ID, Message: message}}
}
