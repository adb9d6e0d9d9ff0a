// Package unpack reads the files in gzip, bzip2, zip and tar archives, and in
// archives within those, as streams. It writes nothing to disk.
package unpack

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"path"
	"strings"
)

// The limits. Transcripts shrink to about a tenth.
const (
	maxNesting  = 4
	maxRatio    = 200       // of all that is unpacked to the archive's own size
	minAllowed  = 256 << 20 // however small the archive is
	maxInnerZip = 256 << 20 // which has to be held in memory
	memberCost  = 4 << 10   // so that empty members count too
)

// HeadSize is how much of a file IsPacked needs.
const HeadSize = 262

// Error is why an archive could not be read to its end.
type Error struct{ cause string }

func (e *Error) Error() string { return "the archive cannot be read to its end: " + e.cause }

var (
	errNesting  = &Error{"it is packed more than 4 times over"}
	errSize     = &Error{"it unpacks to more than 256 MiB and 200 times its size; unpack it first"}
	errInnerZip = &Error{"it has a zip file of more than 256 MiB inside; unpack it first"}
)

type format int

const (
	plain format = iota
	gzipped
	bzipped
	zipped
	tarred
	unsupported
)

func formatOf(head []byte) format {
	switch starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }; {
	case starts("\x1f\x8b"):
		return gzipped
	case starts("BZh") && len(head) > 10 && string(head[4:10]) == "1AY&SY":
		return bzipped
	case starts("PK\x03\x04"), starts("PK\x05\x06"):
		return zipped
	case len(head) >= HeadSize && string(head[257:262]) == "ustar":
		return tarred
	case starts("\x28\xb5\x2f\xfd"), starts("\xfd7zXZ\x00"), starts("7z\xbc\xaf"), starts("\x04\x22\x4d\x18"):
		return unsupported
	}
	return plain
}

// IsPacked reports whether a file that starts with head is compressed, or an archive.
func IsPacked(head []byte) bool { return formatOf(head) != plain }

// Walk calls visit for each plain file in the archive r, with its path in there. size is 0
// if it is unknown. An error is visit's own, or an *Error.
func Walk(r io.Reader, name string, size int64, visit func(name string, r io.Reader) error) error {
	w := &walker{visit: visit, size: size}
	if at, ok := r.(io.ReaderAt); ok && size > 0 {
		if head := make([]byte, 4); readAt(at, head) && formatOf(head) == zipped {
			return w.zip(at, size, "", 1)
		}
	}
	if size == 0 {
		r = io.TeeReader(r, w)
	}
	return w.walk(r, "", path.Base(name), 0)
}

func readAt(r io.ReaderAt, p []byte) bool {
	_, err := r.ReadAt(p, 0)
	return err == nil
}

type walker struct {
	visit          func(string, io.Reader) error
	size, unpacked int64
	inside         bool // of a tar or a zip file
}

// Write counts the bytes of an archive of unknown size.
func (w *walker) Write(p []byte) (int, error) {
	w.size += int64(len(p))
	return len(p), nil
}

// walk takes a file that is called name, in the inner archive folder.
func (w *walker) walk(r io.Reader, folder, name string, depth int) error {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(HeadSize)
	kind, inner := formatOf(head), path.Join(folder, name)
	if !w.inside { // the outermost archive's name is the caller's to give
		inner = ""
	}
	w.unpacked += memberCost
	switch unzipped := strings.TrimSuffix(name, path.Ext(name)); {
	case err != nil && !errors.Is(err, io.EOF):
		return damaged(err)
	case kind == plain:
		return w.visit(path.Join(folder, name), buffered)
	case depth == maxNesting:
		return errNesting
	case kind == gzipped:
		z, err := gzip.NewReader(buffered)
		if err != nil {
			return damaged(err)
		}
		return w.walk(&metered{z, w}, folder, unzipped, depth+1)
	case kind == bzipped:
		return w.walk(&metered{bzip2.NewReader(buffered), w}, folder, unzipped, depth+1)
	case kind == tarred:
		return w.tar(tar.NewReader(buffered), inner, depth+1)
	case kind == zipped:
		data, err := io.ReadAll(io.LimitReader(buffered, maxInnerZip+1))
		if err != nil || len(data) > maxInnerZip {
			return damaged(cmp.Or[error](err, errInnerZip))
		}
		return w.zip(bytes.NewReader(data), int64(len(data)), inner, depth+1)
	case strings.Contains(name, ".json") || strings.Contains(name, ".t"): // .jsonl.zst, .tar.xz, .txz
		return &Error{name + " is compressed in a way that bro-audit cannot read; use gzip, or unpack it first"}
	}
	return nil
}

func (w *walker) tar(archive *tar.Reader, folder string, depth int) error {
	for w.inside = true; ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return damaged(err)
		case header.FileInfo().Mode().IsRegular():
			if err := w.walk(&metered{archive, w}, folder, header.Name, depth); err != nil {
				return err
			}
		}
	}
}

func (w *walker) zip(r io.ReaderAt, size int64, folder string, depth int) error {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return damaged(err)
	}
	w.inside = true
	for _, f := range archive.File {
		member, err := f.Open()
		if err != nil {
			return damaged(err)
		}
		if err := errors.Join(w.walk(&metered{member, w}, folder, f.Name, depth), member.Close()); err != nil {
			return err
		}
	}
	return nil
}

// metered counts what is unpacked, and keeps a cut from looking like the end.
type metered struct {
	from   io.Reader
	walker *walker
}

func (m *metered) Read(p []byte) (int, error) {
	n, err := m.from.Read(p)
	if m.walker.unpacked += int64(n); m.walker.unpacked > max(minAllowed, maxRatio*m.walker.size) {
		return n, errSize
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

func damaged(err error) error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{err.Error()}
}
