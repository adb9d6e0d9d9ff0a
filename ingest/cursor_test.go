package ingest

import (
	"bytes"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"testing"

	"bro-audit/ingest/internal/claudecode"
	"bro-audit/internal/facts"
)

func isRecognised(t *testing.T, text []byte, old facts.File) bool {
	t.Helper()
	found, err := seek(bytes.NewReader(text), old, true)
	if err != nil {
		t.Fatal(err)
	}
	return found != nil
}

func TestACursorKnowsItsTextHoweverThatWasRead(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	for range 200 {
		text := make([]byte, 4*blockBytes+random.IntN(4*blockBytes))
		_, _ = source.Read(text)
		old := facts.File{Stamp: facts.Stamp{Extractor: claudecode.Extractor}}
		for int(old.Cursor.Offset) < len(text) { // each piece is a sync
			cursor, err := seek(bytes.NewReader(text), old, false)
			if cursor == nil {
				t.Fatalf("not resumed at %d: %v", old.Cursor.Offset, err)
			}
			size := []int{1, blockBytes - int(old.Cursor.Offset%blockBytes), 1 + random.IntN(3*blockBytes)}[random.IntN(3)]
			_, _ = cursor.Write(text[old.Cursor.Offset:min(len(text), int(old.Cursor.Offset)+size)])
			old.Cursor = cursor.Cursor
		}

		edited := bytes.Clone(text)
		edited[random.IntN(len(text))] ^= 1
		swapped := slices.Concat(text[:blockBytes], text[2*blockBytes:3*blockBytes], text[blockBytes:2*blockBytes], text[3*blockBytes:])
		if !isRecognised(t, text, old) || isRecognised(t, edited, old) || isRecognised(t, swapped, old) {
			t.Fatalf("of %d bytes, the cursor does not know just the text that it read", len(text))
		}
	}
}

func TestACursorOfTheFirstReleaseStillKnowsItsText(t *testing.T) {
	text := bytes.Repeat([]byte("a line\n"), 3000)
	old := facts.File{Stamp: facts.Stamp{Extractor: 1}, Cursor: facts.Cursor{
		Offset: int64(len(text)), Lines: 3000,
		Head: crc32.ChecksumIEEE(text[:4096]), Tail: crc32.ChecksumIEEE(text[len(text)-1024:]), Sum: crc32.ChecksumIEEE(text),
	}}
	if !isRecognised(t, text, old) {
		t.Error("the same text is taken for another")
	}
	text[len(text)/2] = 'x'
	if isRecognised(t, text, old) {
		t.Error("an edit goes unseen")
	}
}
