package claudecode

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"bro-audit/internal/lazy"
)

// This file knows where Claude Code keeps transcripts, and what lies beside them.

// IsSideFile reports whether a path that is no JSONL file is one that the CLI keeps
// beside its transcripts. Those can quote records, and are no threads.
func IsSideFile(path string) bool {
	folders := strings.Split(filepath.ToSlash(filepath.Dir(path)), "/")
	return strings.HasSuffix(path, ".meta.json") ||
		slices.Contains([]string{"tool-results", "model-calls", "memory"}, folders[len(folders)-1]) || slices.Contains(folders, "file-history")
}

var recordLine = lazy.Regexp(`(?m)^([^{\s"'/#*]{1,40}\s+){0,4}[\s\[,\x00]*\{\s*"`)

// Sniff reports whether a file that starts with head may be a transcript.
func Sniff(head []byte) bool {
	head = bytes.ReplaceAll(head, []byte{0}, nil) // as UTF-16 has them
	return (recordKey().Match(head) || len(head) > 1<<10 && bytes.Contains(head, []byte(`"role"`))) && recordType().Match(head) &&
		recordLine().Match(bytes.TrimLeft(head, "\xef\xbb\xbf\xfe\xff"))
}

// CoworkPaths returns the transcripts, and the folders of them, that the desktop
// app keeps below the user's configuration folder.
func CoworkPaths(userConfig string) (paths []string) {
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(userConfig)
	for _, name := range []string{"audit.jsonl", ".claude/projects"} {
		found, _ := filepath.Glob(filepath.Join(literal, "Claude/local-agent-mode-sessions/*/*/local_*", name)) // it is well formed
		paths = append(paths, found...)
	}
	return paths
}
