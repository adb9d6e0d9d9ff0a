package ingest

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"bro-audit/ingest/internal/claudecode"
	"bro-audit/internal/textfile"
)

// This file tells from a file's name and its first bytes what it is.

// sniffSize is how much of a file's start has to show that it is a transcript.
const sniffSize = 64 << 10

// IsJSONL reports whether a file in a folder is read whatever it starts with.
func IsJSONL(path string) bool {
	ext := filepath.Ext(path)
	return (strings.EqualFold(ext, ".jsonl") || strings.EqualFold(ext, ".ndjson")) && !isMacMetadata(path)
}

// isMacMetadata reports whether path is the file "._NAME", in which macOS keeps the
// attributes of the file NAME in an archive or on a foreign disk.
func isMacMetadata(path string) bool { return strings.HasPrefix(filepath.Base(path), "._") }

// readHead returns as much of a file as sniffing takes, or less if it cannot be read.
func readHead(r io.Reader) []byte {
	head, _ := io.ReadAll(io.LimitReader(r, sniffSize))
	return head
}

func mayBeTranscript(head []byte) bool {
	return claudecode.Sniff(readHead(textfile.NewReader(bytes.NewReader(head))))
}

// textCheckSize is how much of a file's start has to be text.
const textCheckSize = 4 << 10

// startsAsText reports whether the start of a decoded file is UTF-8 without NUL bytes.
func startsAsText(text []byte) bool {
	for rest := text[:min(len(text), textCheckSize)]; utf8.FullRune(rest); {
		r, size := utf8.DecodeRune(rest)
		if r == 0 || r == utf8.RuneError && size == 1 {
			return false
		}
		rest = rest[size:]
	}
	return true
}
