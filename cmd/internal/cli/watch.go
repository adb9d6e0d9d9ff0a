package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"bro-audit/cmd/internal/live"
	"bro-audit/ingest/watch"
	"bro-audit/queries"
)

func (a *app) watchCommand() *cobra.Command {
	j := job{filters: filters{all: true}}
	cmd := &cobra.Command{
		Use:   "watch [PATH...]",
		Short: "Flag a loop, a sidestep or a costly recovery while the session is running",
		Long: `Print a line when a block is seen and whenever its result changes, at the third refusal of one aim,
and at a sidestep. With no PATH it follows Claude Code's transcripts and keeps the store up to date. It
holds the store only while it writes to it.`,
		Example: `  bro-audit watch
  bro-audit watch runs/ --format json | jq 'select(.failed_rules != [])'
  bro-audit watch /mnt/share/transcripts --poll`,
	}
	j.storeFlags(cmd)
	j.auditFlag(cmd)
	j.policyFlags.flags(cmd)
	j.windowFlag(cmd)
	j.blockFlags(cmd)
	format := formatFlag(cmd, "table", "json")
	poll := cmd.Flags().Bool("poll", false, "look for changes on a timer, for disks that send no events")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		j.paths = args
		w, err := a.newWatch(&j, *format)
		if err != nil {
			return err
		}
		files := watch.New(w.Options.Input.Sources, *poll)
		if files.Polling() && !*poll {
			a.warn("file events are not available, so changes are polled for")
		}
		return errors.Join(w.Run(ctx, files), files.Close())
	}
	return cmd
}

func (a *app) newWatch(j *job, format string) (*live.Watch, error) {
	if slices.Contains(j.paths, "-") {
		return nil, errors.New("watch cannot follow standard input; let tee write it to a file, and watch that")
	}
	p, err := a.prepare(j)
	if err != nil {
		return nil, err
	}
	w := &live.Watch{
		Policy: p, Options: j.options, OnlySources: len(j.paths) > 0, AuditLogs: j.auditLogs,
		Out: a.Out, Err: a.Err, Format: format, Style: a.style(), Warn: a.warn, Progress: a.progress,
	}
	w.Options.Input.Sources = j.paths
	if len(j.paths) == 0 {
		w.Options.Input.Sources, err = a.defaultPaths()
		if err != nil {
			return nil, err
		}
	}
	w.Options.Input.Store, err = a.storeFor(&j.input)
	w.Open = func(ctx context.Context) (*queries.Store, error) {
		// A short wait keeps a signal from being held up. The batch is tried again.
		opts := queries.Options{Create: true, Wait: min(j.lockWait, time.Second), SaveOnClose: true}
		return a.openStore(ctx, w.Options.Input.Store, opts)
	}
	return w, err
}
