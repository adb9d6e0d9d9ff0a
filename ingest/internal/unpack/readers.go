package unpack

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
)

// metered counts what is unpacked, and keeps a cut from looking like the end.
type metered struct {
	from   io.Reader
	walker *walker
}

func (m *metered) Read(p []byte) (int, error) {
	n, err := m.from.Read(p)
	m.walker.unpacked += int64(n)
	if m.walker.unpacked > max(minAllowed, maxRatio*m.walker.size) {
		return n, errSize
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

// endless makes the end of its input an error. A tar file ends in a mark, after which its
// reader reads no more; but that reader also accepts a file that stops between two members.
type endless struct{ from io.Reader }

func (e endless) Read(p []byte) (int, error) {
	n, err := e.from.Read(p)
	switch {
	case !errors.Is(err, io.EOF):
		return n, err
	case n > 0:
		return n, nil
	}
	return 0, errCut
}

// gzipReader reads gzip streams that follow each other. Unlike gzip.Reader, it accepts
// zeros after them, with which the tar of macOS pads what it writes to a pipe.
type gzipReader struct {
	from    *bufio.Reader
	stream  gzip.Reader
	started bool // stream has read its header, and not yet its end
}

func (g *gzipReader) Read(p []byte) (int, error) {
	if !g.started {
		if err := skipZeros(g.from); err != nil {
			return 0, err
		}
		if err := g.stream.Reset(g.from); err != nil {
			return 0, err
		}
		g.stream.Multistream(false)
		g.started = true
	}
	n, err := g.stream.Read(p)
	if errors.Is(err, io.EOF) {
		g.started = false
		return n, nil
	}
	return n, err
}

// skipZeros passes over zero bytes. It returns io.EOF if nothing follows them.
func skipZeros(r *bufio.Reader) error {
	for {
		if _, err := r.Peek(1); err != nil {
			return err
		}
		buffered, _ := r.Peek(r.Buffered()) // Neither this nor Discard can fail on what is buffered.
		rest := bytes.TrimLeft(buffered, "\x00")
		_, _ = r.Discard(len(buffered) - len(rest))
		if len(rest) > 0 {
			return nil
		}
	}
}
