package ingest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"bro-audit/ingest/internal/claudecode"
	"bro-audit/ingest/internal/unpack"
)

// Source is a file that may be a transcript.
type Source struct {
	Path     string // absolute, with links resolved
	Size     int64
	Modified int64     // in Unix nanoseconds
	named    bool      // given by name, and not found in a folder
	pipe     bool      // can be read only once
	reader   io.Reader // of a pipe that has no path
}

// key is the source's path in the store, which takes only valid UTF-8.
func (s Source) key() string { return validPath(s.Path) }

func validPath(path string) string {
	if !utf8.ValidString(path) {
		return strconv.Quote(path)
	}
	return path
}

// Pipe returns a source that is read from r.
func Pipe(name string, r io.Reader) Source {
	return Source{Path: name, named: true, pipe: true, reader: r}
}

// Lenient returns s as if it had been found in a folder, so that it is no error
// if it cannot be read or is no transcript.
func (s Source) Lenient() Source {
	s.named = false
	return s
}

// Problem is a file or folder that could not be read.
type Problem struct {
	Path string
	Err  error
}

// Listing is what a search for transcripts found.
type Listing struct {
	Sources  []Source
	Folders  []string
	Problems []Problem
	Others   int  // files that are no transcripts by their start
	Once     bool // no sync will follow, so none needs to recognise the files
	seen     map[string]bool
}

// Discover lists the files that paths name, and in the folders that they name, at any
// depth, the JSONL files, the archives and whatever else starts like a transcript. It
// follows links and lists each file once. Only a path that is missing itself is an
// error. The path "-" is stdin.
func Discover(paths []string, stdin io.Reader) (*Listing, error) {
	l := &Listing{seen: map[string]bool{}}
	for _, path := range paths {
		if path == "-" && stdin != nil {
			l.add(Pipe("(stdin)", stdin))
			continue
		}
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w; name a transcript, a folder of them, or - for standard input", plain(path, err))
		} else if err != nil {
			return nil, plain(path, err)
		}
		if !info.IsDir() && !info.Mode().IsRegular() {
			l.add(Source{Path: path, named: true, pipe: true})
			continue
		}
		abs, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		l.follow(abs, true)
	}
	return l, nil
}

// follow visits a path that may lead through links.
func (l *Listing) follow(path string, named bool) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		if IsJSONL(path) {
			l.Problems = append(l.Problems, Problem{path, err})
		}
		return
	}
	info, err := os.Stat(target)
	switch {
	case err != nil:
		l.Problems = append(l.Problems, Problem{path, err})
	case info.IsDir():
		l.walk(target)
	case named || IsJSONL(path) || info.Mode().IsRegular() && l.sniff(target):
		l.file(target, info, named)
	}
}

func (l *Listing) walk(folder string) {
	if l.seen[folder] {
		return
	}
	l.seen[folder] = true
	l.Folders = append(l.Folders, folder)
	entries, err := os.ReadDir(folder)
	if err != nil {
		l.problem(folder, err)
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch {
		case entry.Name() == ".git" || entry.Name() == "node_modules":
		case entry.IsDir():
			l.walk(path)
		case entry.Type()&fs.ModeSymlink != 0:
			l.follow(path, false)
		case IsJSONL(path) || entry.Type().IsRegular() && l.sniff(path):
			// On Windows, the entry can have an outdated size of a file that is being written.
			if info, err := os.Stat(path); err != nil {
				l.problem(path, err)
			} else {
				l.file(path, info, false)
			}
		}
	}
}

// sniff reports whether a file that is not named as JSONL is worth reading.
func (l *Listing) sniff(path string) bool {
	isStore := strings.Contains(filepath.Base(path), ".duckdb") // To close a store would drop our lock on it.
	if isStore || claudecode.IsSideFile(path) || isMacMetadata(path) {
		return false
	}
	if unpack.HasArchiveName(path) {
		return true
	}
	f, err := os.Open(path)
	if err != nil {
		l.problem(path, err)
		return false
	}
	defer f.Close()
	if head := readHead(f); unpack.IsPacked(head) || mayBeTranscript(head) {
		return true
	}
	l.Others++
	return false
}

func (l *Listing) file(path string, info fs.FileInfo, named bool) {
	if info.Mode().IsRegular() {
		l.add(Source{Path: path, Size: info.Size(), Modified: info.ModTime().UnixNano(), named: named})
	}
}

func (l *Listing) add(s Source) {
	if !l.seen[s.Path] {
		l.seen[s.Path] = true
		l.Sources = append(l.Sources, s)
	}
}

// problem passes over what was deleted in the middle of the walk.
func (l *Listing) problem(path string, err error) {
	if !errors.Is(err, fs.ErrNotExist) {
		l.Problems = append(l.Problems, Problem{path, err})
	}
}

// CoworkPaths returns the transcripts, and the folders of them, that Claude's desktop
// app keeps below the user's configuration folder.
func CoworkPaths(userConfig string) []string { return claudecode.CoworkPaths(userConfig) }

// plain words a file error as "path: cause".
func plain(path string, err error) error { return fmt.Errorf("%s: %w", path, Cause(err)) }

// Cause strips the system call and the path from a file error.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
