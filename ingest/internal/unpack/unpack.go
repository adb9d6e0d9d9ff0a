// Package unpack reads the files in gzip, bzip2, zip and tar archives, and in
// archives within those, as streams. It writes nothing to disk.
//
// It reads every byte, also of the files that its caller passes over, since only the end
// of an archive shows that it is whole and has the right checksum.
package unpack

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
)

// The limits. Transcripts shrink to about a tenth.
const (
	maxNesting  = 4
	maxRatio    = 200       // of all that is unpacked to the archive's own size
	minAllowed  = 256 << 20 // however small the archive is
	maxInnerZip = 256 << 20 // a zip file in another archive has to be held in memory
	memberCost  = 4 << 10   // each member counts as so many bytes more, so that empty ones count too
)

// Error is why an archive could not be read to its end.
type Error struct{ cause string }

func (e *Error) Error() string { return "the archive cannot be read to its end: " + e.cause }

var (
	errNesting  = &Error{"it is packed more than 4 times over"}
	errSize     = &Error{"it unpacks to more than 256 MiB and 200 times its size; unpack it first"}
	errInnerZip = &Error{"it has a zip file of more than 256 MiB inside; unpack it first"}
	errCut      = &Error{"it is cut short"}
	errEmpty    = &Error{"it is empty"}
)

// NoArchive returns the Error for a file that has an archive's name, and other content.
func NoArchive(name string) *Error {
	return &Error{path.Base(name) + " is empty, cut short, or not what its name says"}
}

// damaged returns a decoder's error as an *Error.
func damaged(err error) error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errCut
	}
	return &Error{err.Error()}
}

// Walk calls visit for each plain file in the archive r, with its path in there. size is 0
// if it is unknown. An error is visit's own, or an *Error. One member's *Error does not keep
// the others from being visited.
func Walk(r io.Reader, name string, size int64, visit func(name string, r io.Reader) error) error {
	w := &walker{visit: visit, size: size}
	if at, ok := r.(io.ReaderAt); ok && size > 0 {
		head := make([]byte, 4)
		if _, err := at.ReadAt(head, 0); err == nil && formatOf(head) == zipped {
			return cmp.Or(w.zip(at, size, "", 1), w.damage)
		}
	}
	if size == 0 {
		r = io.TeeReader(r, w)
	}
	return cmp.Or(w.walk(r, "", path.Base(name), 0), w.damage)
}

type walker struct {
	visit          func(string, io.Reader) error
	size, unpacked int64
	inside         bool  // the walk has entered a tar or a zip file
	damage         error // the first *Error of a member
}

// Write counts the bytes of an archive of unknown size.
func (w *walker) Write(p []byte) (int, error) {
	w.size += int64(len(p))
	return len(p), nil
}

// walk reads a file to its end. It is called name, and lies in folder, which is the path of an inner archive.
func (w *walker) walk(r io.Reader, folder, name string, depth int) error {
	w.unpacked += memberCost
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return damaged(err)
	}
	if err := w.open(formatOf(head), buffered, folder, name, depth); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, buffered); err != nil {
		return damaged(err)
	}
	return nil
}

func (w *walker) open(kind format, r *bufio.Reader, folder, name string, depth int) error {
	inner := path.Join(folder, name)
	if !w.inside { // The caller names the outermost archive.
		inner = ""
	}
	switch {
	case kind == plain:
		return w.visit(path.Join(folder, name), r)
	case depth == maxNesting:
		return errNesting
	case kind == gzipped:
		return w.decompressed(&gzipReader{from: r}, folder, name, depth)
	case kind == bzipped:
		return w.decompressed(bzip2.NewReader(r), folder, name, depth)
	case kind == tarred:
		return w.tar(r, inner, depth+1)
	case kind == zipped:
		data, err := io.ReadAll(io.LimitReader(r, maxInnerZip+1))
		if err != nil || len(data) > maxInnerZip {
			return damaged(cmp.Or[error](err, errInnerZip))
		}
		return w.zip(bytes.NewReader(data), int64(len(data)), inner, depth+1)
	case HasArchiveName(name) || strings.Contains(name, ".json"): // A cache's blob, which has neither name, is no run.
		return &Error{name + " is compressed in a way that bro-audit cannot read; use gzip, or unpack it first"}
	}
	return nil
}

// decompressed walks the one file in a compressed one, under the name that gunzip would give it.
func (w *walker) decompressed(r io.Reader, folder, name string, depth int) error {
	ending := path.Ext(name)
	name = strings.TrimSuffix(name, ending)
	if slices.Contains([]string{".tgz", ".tbz", ".tbz2"}, strings.ToLower(ending)) {
		name += ".tar"
	}
	return w.walk(&metered{r, w}, folder, name, depth+1)
}

// member walks a file of a tar or zip file. Its damage is noted, so that the walk goes on with the next.
func (w *walker) member(r io.Reader, folder, name string, depth int) error {
	err := w.walk(&metered{r, w}, folder, name, depth)
	if _, isDamage := errors.AsType[*Error](err); !isDamage || errors.Is(err, errSize) {
		return err
	}
	w.damage = cmp.Or(w.damage, err)
	return nil
}

// tar walks a tar file, and any that cat has put after it.
func (w *walker) tar(r *bufio.Reader, folder string, depth int) error {
	w.inside = true
	archive := tar.NewReader(endless{r})
	result := error(errEmpty)
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			if err := skipZeros(r); errors.Is(err, io.EOF) {
				return result
			} else if err != nil {
				return damaged(err)
			}
			archive = tar.NewReader(endless{r})
		case err != nil:
			return damaged(err)
		case header.FileInfo().Mode().IsRegular():
			result = nil
			if err := w.member(archive, folder, header.Name, depth); err != nil {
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
	result := error(errEmpty)
	for _, f := range archive.File {
		if f.FileInfo().IsDir() {
			continue
		}
		result = nil
		member, err := f.Open()
		if err != nil {
			w.damage = cmp.Or(w.damage, damaged(err))
			continue
		}
		err = w.member(member, folder, f.Name, depth)
		_ = member.Close() // It can only repeat an error of Read.
		if err != nil {
			return err
		}
	}
	return result
}
