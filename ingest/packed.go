package ingest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"bro-audit/ingest/internal/claudecode"
	"bro-audit/ingest/internal/unpack"
	"bro-audit/internal/facts"
	"bro-audit/internal/textfile"
)

// This file reads what has no earlier bytes to compare: pipes, and the members of archives.
// Each is a new generation whenever it is read.

// memberMark stands between the path of an archive and that of a member.
const memberMark = "!/"

func (s *syncer) readOnce(ctx context.Context, r io.Reader, file facts.File) error {
	buffered := bufio.NewReader(r)
	if head, _ := buffered.Peek(unpack.HeadSize); unpack.IsPacked(head) { // an error comes again with the next read
		return s.readPacked(ctx, buffered, file)
	}
	return s.readWhole(ctx, buffered, file)
}

func (s *syncer) readWhole(ctx context.Context, r io.Reader, file facts.File) error {
	old, err := s.stored(ctx, file.Path)
	if err != nil {
		return err
	}
	return s.newGeneration(file, old).scan(ctx, textfile.NewReader(r), func(b *facts.Batch) error {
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
	seen := map[string]int{}
	err = unpack.Walk(r, archive.Path, archive.Size, func(name string, r io.Reader) error {
		text := bufio.NewReaderSize(r, sniffSize)
		if head, _ := text.Peek(sniffSize); !IsJSONL(name) && (claudecode.IsSideFile(name) || !claudecode.Sniff(head)) {
			return nil
		}
		member := facts.File{Path: validPath(archive.Path + memberMark + name), Stamp: facts.Stamp{Extractor: archive.Extractor, Modified: archive.Modified}}
		if seen[name]++; seen[name] > 1 {
			member.Path += fmt.Sprintf(" (%d)", seen[name])
		}
		return s.readWhole(ctx, text, member)
	})
	damage, isDamaged := errors.AsType[*unpack.Error](err)
	if err != nil && !isDamaged {
		return err
	}
	archive.ID, archive.Generation, archive.State = s.lastID.Add(1), old.Generation+1, "{}"
	b := &facts.Batch{File: archive}
	if len(seen) > 0 || isDamaged {
		b.File.Format = facts.FormatArchive
	}
	if b.File.Size = max(archive.Size, 1); isDamaged {
		b.Damage = []facts.Damage{{Thread: facts.NewThreadID(archive.ID, 0), FileID: archive.ID, Message: validPath(damage.Error())}}
	}
	return s.emit(b)
}
