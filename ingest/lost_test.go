package ingest_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
)

// gzipped does not compress, so that a test can change a byte of the content.
func gzipped(t *testing.T, content string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.NoCompression)
	_, err := w.Write([]byte(content))
	Check(t, errors.Join(err, w.Close()))
	return out.String()
}

// tarred takes the name and the content of each member.
func tarred(t *testing.T, members ...string) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for member := range slices.Chunk(members, 2) {
		Check(t, w.WriteHeader(&tar.Header{Name: member[0], Size: int64(len(member[1]))}))
		_, err := w.Write([]byte(member[1]))
		Check(t, err)
	}
	Check(t, w.Close())
	return out.String()
}

// zipped is like tarred, and does not compress either.
func zipped(t *testing.T, members ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for member := range slices.Chunk(members, 2) {
		file, err := w.CreateHeader(&zip.FileHeader{Name: member[0]})
		Check(t, err)
		_, err = file.Write([]byte(member[1]))
		Check(t, err)
	}
	Check(t, w.Close())
	return out.String()
}

func TestWhatCannotBeReadIsALostRecord(t *testing.T) {
	a, b := string(costly("a").Bytes()), string(costly("b").Bytes())
	notes := strings.Repeat("some notes\n", 10_000)
	flipped := func(archive string) string { return strings.Replace(archive, "some notes", "same notes", 1) }
	unmarked, err := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(a)
	Check(t, err)
	const macMetadata = "\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X"

	for name, c := range map[string]struct {
		content        string
		sessions, lost int
	}{
		"no bytes.zip":           {"", 0, 1},
		"no bytes.jsonl.gz":      {"", 0, 1},
		"no member.zip":          {zipped(t), 0, 1},
		"only a folder.zip":      {zipped(t, "runs/", ""), 0, 1},
		"no member.tar":          {tarred(t), 0, 1},
		"no member.tgz":          {gzipped(t, tarred(t)), 0, 1},
		"an error page.zip":      {"<html>Not found</html>", 0, 1},
		"bad checksum.tar.gz":    {flipped(gzipped(t, tarred(t, "a.jsonl", a, "notes", notes))), 1, 1},
		"bad checksum.log.gz":    {flipped(gzipped(t, notes)), 0, 1},
		"bad checksum first.zip": {flipped(zipped(t, "notes", notes, "a.jsonl", a)), 1, 1},
		"bad inner archive.tar":  {tarred(t, "b.jsonl.gz", gzipped(t, b)[:90], "a.jsonl", a), 1, 1},
		"empty inner archive":    {zipped(t, "b.zip", "", "a.jsonl", a), 1, 1},
		"unsupported.7z":         {"7z\xbc\xaf\x27\x1c", 0, 1},
		"unsupported.zst":        {"\x28\xb5\x2f\xfd", 0, 1},
		"binary.jsonl":           {"\x89PNG\r\n\x1a\n", 0, 1},
		"zeros.jsonl":            {strings.Repeat("\x00", 9000), 0, 1},
		"unmarked UTF-16.jsonl":  {unmarked, 0, 1},
		"ends in zeros.jsonl":    {a + strings.Repeat("\x00", 900), 1, 1},
		"ends in binary.jsonl":   {a + strings.Repeat("\x01\xfe\x12", 90) + "\n", 1, 1},
		"binary inside.zip":      {zipped(t, "b.jsonl", unmarked, "a.jsonl", a), 1, 1},

		"ends in colors.jsonl":   {a + strings.Repeat("\x1b[32mdone\x1b[0m\a\r\n", 90), 1, 0},
		"empty.jsonl":            {"", 0, 0},
		"empty.jsonl.gz":         {gzipped(t, ""), 0, 0},
		"other text.jsonl":       {strings.Repeat(`{"ü":"→"}`+"\n", 999), 0, 0},
		"blob of a cache":        {"\x28\xb5\x2f\xfd", 0, 0},
		"picture.png":            {"\x89PNG\r\n\x1a\n", 0, 0},
		"unrelated.zip":          {zipped(t, "notes", notes), 0, 0},
		"padded.tar.gz":          {gzipped(t, tarred(t, "a.jsonl", a)+strings.Repeat("\x00", 9000)) + strings.Repeat("\x00", 9000), 1, 0},
		"two streams.jsonl.gz":   {gzipped(t, a) + gzipped(t, b), 2, 0},
		"two in one.tar":         {tarred(t, "a.jsonl", a) + tarred(t, "b.jsonl", b), 2, 0},
		"from a Mac.zip":         {zipped(t, "a.jsonl", a, "__MACOSX/._a.jsonl", macMetadata, "._b.zip", macMetadata), 1, 0},
		"._from a Mac.jsonl":     {macMetadata, 0, 0},
		"unpacked on the way.gz": {a, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := JudgeDir(t, filepath.Dir(WriteFile(t, filepath.Join(t.TempDir(), name), c.content)), nil, metrics.Options{})
			Equal(t, "sessions and lost records", fmt.Sprint(r.Inputs.Sessions, r.Inputs.LostRecords), fmt.Sprint(c.sessions, c.lost))
			if c.lost > 0 {
				Equal(t, "the file is named", strings.Contains(r.Diagnostics[0].File, name), true)
			}
		})
	}
}

func TestAnArchiveThatIsCutAnywhereIsLost(t *testing.T) {
	members := []string{"a.jsonl", `{"type":"summary"}`, "notes", strings.Repeat("x", 512)}
	dir := t.TempDir()
	cuts := 0
	for name, whole := range map[string]string{
		"runs.tar": tarred(t, members...), "runs.tgz": gzipped(t, tarred(t, members...)), "runs.zip": zipped(t, members...),
	} {
		for end := range len(whole) {
			if end%64 == 0 || end > len(whole)-9 { // These are the ends of tar's blocks, and gzip's checksum.
				WriteFile(t, filepath.Join(dir, fmt.Sprint(end, name)), whole[:end])
				cuts++
			}
		}
	}
	Equal(t, "lost records", JudgeDir(t, dir, nil, metrics.Options{}).Inputs.LostRecords, cuts)
}

func TestWhetherAFileIsTextIsDecidedAgainAsItGrows(t *testing.T) {
	dir, store := t.TempDir(), NewStore(t)
	defer store.Close()
	text := ""
	for _, step := range []struct {
		more string
		lost int
	}{{"starting\n", 0}, {"\x00\x00", 1}, {"\x00\n", 1}, {string(costly("s").Bytes()), 0}} {
		text += step.more
		WriteFile(t, filepath.Join(dir, "s.jsonl"), text)
		Sync(t, store, dir)
		Equal(t, fmt.Sprintf("lost records after %.12q", step.more), Report(t, store, nil, metrics.Options{}).Inputs.LostRecords, step.lost)
	}
}

func TestAMemberWithAnOddPathBelongsToItsArchive(t *testing.T) {
	dir, store := t.TempDir(), NewStore(t)
	defer store.Close()
	WriteFile(t, filepath.Join(dir, "odd!", "runs.tar"), tarred(t, "caf\xe9.jsonl", string(costly("a").Bytes())))
	var listed metrics.Options
	listed.Filter.Scope.Files = Sync(t, store, dir).Files
	Equal(t, "sessions", Report(t, store, nil, listed).Inputs.Sessions, 1)
}
