package claudecode

import (
	"bytes"
	"io/fs"
	"os"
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
		slices.Contains([]string{"tool-results", "model-calls", "memory"}, folders[len(folders)-1]) ||
		slices.Contains(folders, "file-history")
}

var recordLine = lazy.Regexp(`(?m)^([^{\s"'/#*]{1,40}\s+){0,4}[\s\[,\x00]*\{\s*"`)

// Sniff reports whether a file whose text starts with head may be a transcript.
func Sniff(head []byte) bool {
	// A long first message can push the keys that follow it out of the head.
	hasKey := recordKey().Match(head) || len(head) > 1<<10 && bytes.Contains(head, []byte(`"role"`))
	return hasKey && recordType().Match(head) && recordLine().Match(head)
}

// CoworkPaths returns the transcripts, and the folders of them, that the desktop
// app keeps below the user's configuration folder.
func CoworkPaths(userConfig string) (paths []string) {
	const tasks = "Claude/local-agent-mode-sessions/*/*/local_*/"
	for _, name := range []string{"audit.jsonl", ".claude/projects"} {
		found, _ := fs.Glob(os.DirFS(userConfig), tasks+name) // The pattern is well formed.
		for _, path := range found {
			paths = append(paths, filepath.Join(userConfig, path))
		}
	}
	return paths
}
