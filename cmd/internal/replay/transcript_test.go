package replay

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "bro-audit/internal/audittest"
)

// countingReader counts the bytes that are read from it.
type countingReader struct {
	*strings.Reader
	read int
}

func (r *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.Reader.ReadAt(p, offset)
	r.read += n
	return n, err
}

func TestACopyOfTheTranscriptIsOnlyToppedUp(t *testing.T) {
	records := &countingReader{Reader: strings.NewReader("abcdefXYZ")}
	w := workspace{files: map[string]span{}}
	path := filepath.Join(t.TempDir(), "job", "s.jsonl")
	for _, step := range []struct {
		want span
		text string
		read int
	}{
		{span{1, 0, 2}, "ab", 2},
		{span{1, 0, 6}, "abcdef", 4},
		{span{1, 0, 3}, "abc", 0},
		{span{2, 6, 9}, "XYZ", 3},
		{span{}, "", 0},
	} {
		records.read = 0
		Check(t, w.update(path, records, step.want))
		text, err := os.ReadFile(path)
		Check(t, err)
		Equal(t, "the copy", string(text), step.text)
		Equal(t, "bytes read for "+step.text, records.read, step.read)
	}
}
