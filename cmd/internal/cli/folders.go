package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"bro-audit/ingest"
)

// This file knows where transcripts and the store are when no argument says so.

// home returns the user's home folder, or "" if the environment names none.
func (a *app) home() string { return a.getenv(homeVariable) }

// userDir returns the folder that a variable names, or one under the home folder.
func (a *app) userDir(variable, underHome string) (string, error) {
	if dir := a.getenv(variable); dir != "" {
		return dir, nil
	}
	if a.home() == "" {
		return "", fmt.Errorf("neither %s nor %s is set; set one, or give a PATH and --db", variable, homeVariable)
	}
	return filepath.Join(a.home(), underHome), nil
}

// defaultPaths returns the folder in which Claude Code keeps its transcripts, and then the
// transcripts of Claude's desktop app. Whoever names another configuration folder means that one alone.
func (a *app) defaultPaths() ([]string, error) {
	config, err := a.userDir("CLAUDE_CONFIG_DIR", ".claude")
	if err != nil {
		return nil, err
	}
	paths := []string{filepath.Join(config, "projects")}
	if a.home() != "" && filepath.Clean(config) == filepath.Join(a.home(), ".claude") {
		for _, dir := range a.desktopDirs() {
			paths = append(paths, ingest.CoworkPaths(dir)...)
		}
	}
	return paths, nil
}

// storePath returns the store that --db names, or the default one.
func (a *app) storePath(db string) (string, error) {
	if db != "" {
		return db, nil
	}
	data, err := a.dataDir()
	return filepath.Join(data, "bro-audit", "audit.duckdb"), err
}

// spellings returns the ways in which a transcript may have a folder: with its links, and with those resolved.
func spellings(dir string) []string {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return []string{dir}
	}
	names := []string{abs}
	if target, err := filepath.EvalSymlinks(abs); err == nil {
		names = append(names, target)
	}
	if drive := filepath.VolumeName(abs); len(drive) == len("C:") { // VS Code starts programs in c:, and a shell in C:.
		names = append(names, strings.ToLower(drive)+abs[len(drive):], strings.ToUpper(drive)+abs[len(drive):])
	}
	return names
}
