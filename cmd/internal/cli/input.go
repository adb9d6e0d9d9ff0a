package cli

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bro-audit/fixtures"
	"bro-audit/ingest"
	"bro-audit/metrics/report"
)

// input says which transcripts a command reads, and where it keeps their facts.
type input struct {
	paths     []string
	db        string
	lockWait  time.Duration
	auditLogs []string
	noSync    bool
	demo      bool
	inMemory  bool // even with no paths
	nothing   bool // no transcript is wanted
	hurried   bool // there is no time to migrate the store
	ownOnly   bool // with no paths, sync only into a store that is new or has this machine's transcripts
}

func (in *input) storeFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&in.db, "db", "", "use the store in this `FILE`")
	cmd.Flags().DurationVar(&in.lockWait, "lock-wait", 30*time.Second, "how long to wait for another process that holds the store")
}

func (in *input) auditFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&in.auditLogs, "audit-log", nil, "also load this trajectory.db, mcp-server.log or JSONL of audit rows (`PATH`, repeatable)")
}

func (in *input) flags(cmd *cobra.Command) {
	in.storeFlags(cmd)
	in.auditFlag(cmd)
	cmd.Flags().BoolVar(&in.noSync, "no-sync", false, "use what the store has, and read no transcript")
	cmd.Flags().BoolVar(&in.demo, "demo", false, "use a small built-in story in place of transcripts")
}

// arguments returns what another command would need to read the same input.
func (in *input) arguments() string {
	args := append([]string{}, in.paths...)
	if in.db != "" {
		args = append(args, "--db", in.db)
	}
	if in.demo {
		args = append(args, "--demo")
	}
	return shellLine(args)
}

func shellLine(args []string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@"
	quoted := make([]string, len(args))
	for i, arg := range args {
		if quoted[i] = arg; arg == "" || strings.Trim(arg, bare) != "" {
			quoted[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// userDir returns the folder that a variable names, or one under HOME.
func (a *app) userDir(variable, underHome string) (string, error) {
	if dir := a.getenv(variable); dir != "" {
		return dir, nil
	}
	if home := a.getenv("HOME"); home != "" {
		return filepath.Join(home, underHome), nil
	}
	return "", errors.New("neither " + variable + " nor HOME is set; set one, or give a PATH and --db")
}

// transcriptDir returns the folder in which Claude Code keeps its transcripts.
func (a *app) transcriptDir() (string, error) {
	config, err := a.userDir("CLAUDE_CONFIG_DIR", ".claude")
	return filepath.Join(config, "projects"), err
}

// defaultPaths returns that folder, and then the transcripts of Claude's desktop app. Whoever
// names a configuration folder means that one alone.
func (a *app) defaultPaths() ([]string, error) {
	dir, err := a.transcriptDir()
	paths := []string{dir}
	if home := a.getenv("HOME"); home != "" && filepath.Dir(dir) == filepath.Join(home, ".claude") {
		config, _ := a.userDir("XDG_CONFIG_HOME", ".config")
		paths = slices.Concat(paths, ingest.CoworkPaths(config), ingest.CoworkPaths(filepath.Join(home, "Library", "Application Support")))
	}
	return paths, err
}

// storePath returns the store that --db names, or the default one.
func (a *app) storePath(db string) (string, error) {
	if db != "" {
		return db, nil
	}
	data, err := a.userDir("XDG_DATA_HOME", ".local/share")
	return filepath.Join(data, "bro-audit", "audit.duckdb"), err
}

// storeFor returns the path of the store that in uses, or "" for one in memory.
func (a *app) storeFor(in *input) (string, error) {
	if in.inMemory || in.db == "" && (len(in.paths) > 0 || in.demo) {
		return "", nil
	}
	return a.storePath(in.db)
}

// discover lists the transcripts of in, and says where it looked.
func (a *app) discover(in *input, store string) (list *ingest.Listing, sources []string, err error) {
	switch {
	case in.demo && (len(in.paths) > 0 || in.db != "" || in.noSync):
		return nil, nil, errors.New("--demo reads its own story, so it takes no PATH, --db or --no-sync")
	case in.noSync && len(in.paths) > 0:
		return nil, nil, errors.New("--no-sync reads no transcript, so it takes no PATH")
	case in.nothing:
		return &ingest.Listing{}, nil, nil
	case in.demo:
		return demoListing(), []string{"the built-in demo"}, nil
	case in.noSync:
		return &ingest.Listing{}, []string{store}, nil
	case len(in.paths) > 0:
		for _, path := range in.paths {
			if path == "-" {
				path = "standard input"
			}
			sources = append(sources, path)
		}
		list, err = ingest.Discover(in.paths, a.In)
		return list, sources, err
	}
	paths, err := a.defaultPaths()
	if err != nil {
		return nil, nil, err
	}
	sources = []string{paths[0]}
	if len(paths) > 1 {
		sources = append(sources, "Cowork")
	}
	if _, err := os.Stat(paths[0]); errors.Is(err, fs.ErrNotExist) {
		paths = paths[1:]
	}
	if list, err = ingest.Discover(paths, nil); err == nil {
		for i := range list.Sources {
			list.Sources[i] = list.Sources[i].Lenient()
		}
	}
	return list, sources, err
}

func demoListing() *ingest.Listing {
	return &ingest.Listing{Sources: []ingest.Source{ingest.Pipe("demo.jsonl", bytes.NewReader(fixtures.Demo()))}}
}

func unreadable(problems []ingest.Problem) (diagnostics []report.Diagnostic) {
	for _, p := range problems {
		diagnostics = append(diagnostics, report.Diagnostic{File: p.Path, Message: "cannot be read: " + ingest.Cause(p.Err).Error()})
	}
	return diagnostics
}
