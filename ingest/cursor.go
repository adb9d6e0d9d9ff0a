package ingest

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"

	"bro-audit/internal/facts"
)

// How many of the first and last bytes read are used to recognise a file.
const (
	headBytes = 4096
	tailBytes = 1024
)

// tracker keeps a cursor up to date as bytes are written to it.
type tracker struct {
	facts.Cursor
	tail  [tailBytes]byte
	blind bool // it keeps no CRCs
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
	last := p[max(0, len(p)-tailBytes):]
	copy(t.tail[copy(t.tail[:], t.tail[len(last):]):], last)
	t.Tail = crc32.ChecksumIEEE(t.tail[:])
	t.Sum = crc32.Update(t.Sum, crc32.IEEETable, p)
}

// seek moves r to the cursor c. It returns nil if the bytes before c are no
// longer those that were read. It looks only at the first and last of them,
// unless thorough is set or r cannot seek.
func seek(r io.Reader, c facts.Cursor, thorough bool) (*tracker, error) {
	t := new(tracker)
	if s, ok := r.(io.Seeker); ok && !thorough && c.Offset > headBytes+tailBytes {
		if _, err := io.CopyN(t, r, headBytes); err != nil {
			return nil, ignoreEOF(err)
		}
		if _, err := s.Seek(c.Offset-tailBytes, io.SeekStart); err != nil {
			return nil, err
		}
		if _, err := io.CopyN(t, r, tailBytes); err != nil {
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
