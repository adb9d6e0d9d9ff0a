package ingest

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"bro-audit/internal/facts"
)

// A file is recognised by the first and the last bytes read, and by a sum of the hashes of its blocks.
const (
	headBytes  = 4096
	tailBytes  = 1024
	blockBytes = 4096
)

// tracker keeps a cursor up to date as bytes are written to it.
type tracker struct {
	facts.Cursor
	last  [blockBytes]byte // the latest bytes
	blind bool             // it keeps no hashes
	byCRC bool             // its Sum is a CRC, as that of the first extractor was
}

func (t *tracker) Write(p []byte) (int, error) {
	t.pass(p, len(p))
	t.Lines += bytes.Count(p, []byte{'\n'})
	return len(p), nil
}

// pass moves the cursor over the first n bytes of text, and returns the others. The caller counts their lines.
func (t *tracker) pass(text []byte, n int) []byte {
	if !t.blind && n > 0 {
		t.hash(text[:n])
	}
	t.Offset += int64(n)
	return text[n:]
}

func (t *tracker) hash(p []byte) {
	if room := headBytes - t.Offset; room > 0 {
		t.Head = crc32.Update(t.Head, crc32.IEEETable, p[:min(int64(len(p)), room)])
	}
	if t.byCRC {
		t.Sum = crc32.Update(t.Sum, crc32.IEEETable, p)
	} else {
		t.addBlocks(p)
	}
	p = p[max(0, len(p)-blockBytes):]
	kept := copy(t.last[:], t.last[len(p):])
	copy(t.last[kept:], p)
	t.Tail = crc32.ChecksumIEEE(t.last[blockBytes-tailBytes:])
}

// addBlocks adds the blocks of p to the Sum. The first takes the place of the one that was begun.
func (t *tracker) addBlocks(p []byte) {
	weight := uint32(t.Offset/blockBytes)*2 + 1
	begun := t.last[blockBytes-t.Offset%blockBytes:]
	if len(begun) > 0 {
		n := min(len(p), blockBytes-len(begun))
		block := append(append(make([]byte, 0, blockBytes), begun...), p[:n]...)
		t.Sum += weight * uint32(xxh3.Hash(block)-xxh3.Hash(begun))
		p = p[n:]
		weight += 2
	}
	for block := range slices.Chunk(p, blockBytes) {
		t.Sum += weight * uint32(xxh3.Hash(block))
		weight += 2
	}
}

// seek moves r to the cursor of a stored file. It returns nil if the bytes before that are no
// longer those that were read. It looks only at the first and last of them,
// unless thorough is set or r cannot seek.
func seek(r io.Reader, old facts.File, thorough bool) (*tracker, error) {
	t := &tracker{byCRC: old.Extractor == 1}
	c := old.Cursor
	if s, ok := r.(io.Seeker); ok && !thorough && c.Offset > headBytes+blockBytes {
		if _, err := io.CopyN(t, r, headBytes); err != nil {
			return nil, ignoreEOF(err)
		}
		if _, err := s.Seek(c.Offset-blockBytes, io.SeekStart); err != nil {
			return nil, err
		}
		if _, err := io.CopyN(t, r, blockBytes); err != nil {
			return nil, ignoreEOF(err)
		}
		t.Offset, t.Lines, t.Sum = c.Offset, c.Lines, c.Sum
	} else if _, err := io.CopyN(t, r, c.Offset); err != nil {
		return nil, ignoreEOF(err)
	}
	if t.Cursor != c {
		return nil, nil
	}
	return t, nil
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
