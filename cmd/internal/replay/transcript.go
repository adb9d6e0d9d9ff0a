package replay

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"bro-audit/internal/lazy"
)

// A hook may read transcript_path, and must not find there what happened after the call. So the records of a
// session go into a spool once, and each job keeps a copy of them that grows from call to call.

// spool holds the records of the files that are being tried, one file after another.
type spool struct {
	*os.File
	source string // the file that was last added to
	last   span   // all that it has of that file
	err    error  // the first failure to write
}

// span is the start of one file, as bytes of the spool.
type span struct {
	file       int // tells apart all files that were ever in the spool; 0 in the empty span
	start, end int64
}

func (s span) size() int64 { return s.end - s.start }

func newSpool(path string) (*spool, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	return &spool{File: f}, err
}

func (s *spool) reset() error {
	s.source = ""
	s.last = span{file: s.last.file}
	return s.Truncate(0)
}

// add appends records of a file, and returns that file so far.
func (s *spool) add(source string, records []byte) span {
	if source != s.source {
		s.source = source
		s.last = span{file: s.last.file + 1, start: s.last.end, end: s.last.end}
	}
	if s.err == nil {
		_, s.err = s.WriteAt(records, s.last.end)
	}
	s.last.end += int64(len(records))
	return s.last
}

// workspace is the folder in which one job's hook finds the session's transcripts.
type workspace struct {
	dir     string
	session string
	files   map[string]span // what each holds, by path
}

// show lays out the session's files as they were at a call, and returns the path of the main thread's.
func (w *workspace) show(records io.ReaderAt, call pastCall) (string, error) {
	if w.files == nil || w.session != call.SessionID {
		_ = os.RemoveAll(w.dir) // this only frees space, and the end of the run tries again
		w.session = call.SessionID
		w.files = map[string]span{}
	}
	folder := filepath.Join(w.dir, fileName(call.SessionID))
	main := folder + ".jsonl"
	err := w.update(main, records, call.main)
	if err != nil || call.own == call.main {
		return main, err
	}
	return main, w.update(filepath.Join(folder, "subagents", "agent-"+fileName(call.AgentID)+".jsonl"), records, call.own)
}

// update makes the file at path hold want. It copies only what the file lacks.
func (w *workspace) update(path string, records io.ReaderAt, want span) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	has := w.files[path]
	w.files[path] = want
	var kept int64
	info, err := os.Stat(path)
	if err == nil && has.file == want.file && info.Size() == has.size() { // a hook may have written to it
		kept = min(has.size(), want.size())
	}

	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.NewOffsetWriter(f, kept), io.NewSectionReader(records, want.start+kept, want.size()-kept))
	return errors.Join(err, f.Truncate(want.size()), f.Close())
}

var plainID = lazy.Regexp(`^[\w-]{1,128}$`)

// fileName makes an id from a transcript safe as a part of a path.
func fileName(id string) string {
	if !plainID().MatchString(id) {
		return "unnamed"
	}
	return id
}
