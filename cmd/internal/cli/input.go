package cli

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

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
	cmd.Flags().DurationVar(&in.lockWait, "lock-wait", 30*time.Second,
		"how long to wait for another process that holds the store")
}

func (in *input) auditFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&in.auditLogs, "audit-log", nil,
		"also load this trajectory.db, mcp-server.log or JSONL of audit rows (`PATH`, repeatable)")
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

// shellLine returns the words of a command as a shell would need them.
func shellLine(args []string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i], _ = syntax.Quote(arg, syntax.LangBash) // Only a NUL cannot be quoted, and no argument has one.
	}
	return strings.Join(quoted, " ")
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
	list, err = ingest.Discover(paths, nil)
	if err != nil {
		return nil, nil, err
	}
	for i := range list.Sources {
		list.Sources[i] = list.Sources[i].Lenient()
	}
	return list, sources, nil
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
