package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"bro-audit/internal/facts"
	"bro-audit/internal/words"
	"bro-audit/queries"
)

func (a *app) ingestCommand() *cobra.Command {
	var in input
	cmd := &cobra.Command{
		Use:   "ingest [PATH...]",
		Short: "Add what is new to the store",
		Long: `Add what is new in Claude Code's transcripts, or in PATH, to the store. Claude Code deletes
transcripts after 30 days; the store keeps their facts.`,
		Example: `  bro-audit ingest
  bro-audit ingest runs/ --db ci.duckdb --audit-log trajectory.db`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			in.db, err = a.storePath(in.db)
			if err != nil {
				return err
			}
			in.paths = args
			l, err := a.load(cmd.Context(), &in)
			if err != nil {
				return err
			}
			if err := l.Close(); err != nil {
				return err
			}
			for _, d := range unreadable(l.summary.Problems) {
				a.warn("%s %s", d.File, d.Message)
			}
			return a.say("Read %s from %s of %s in %s. The store is %s.", words.Count(int(l.summary.Bytes), "new byte"),
				words.Number(l.summary.Read), words.Count(len(l.list.Sources), "file"), words.Some(l.sources, 3), l.path)
		},
	}
	in.storeFlags(cmd)
	in.auditFlag(cmd)
	return cmd
}

func (a *app) forgetCommand() *cobra.Command {
	var in input
	var sessions []string
	before := date{zone: a.zone}
	cmd := &cobra.Command{
		Use:   "forget {--before DATE | --session ID}",
		Short: "Remove history from the store for good",
		Long: `Remove history from the store: from the file itself, and so that no later sync brings it back.
The transcripts themselves are not touched. This cannot be undone. A fork of a session is a session of its own:
forget names it, and leaves it as it is.`,
		Example: `  bro-audit forget --before 2026-01-01
  bro-audit forget --session 5d1c2a9e`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if before.IsZero() && len(sessions) == 0 || slices.Contains(sessions, "") {
				return errors.New("forget needs --before DATE or --session ID")
			}
			if before.After(time.Now()) {
				a.warn("--before has not come yet, so all up to now is forgotten, and later sessions are kept")
			}
			ctx, stop := interruptible(cmd.Context()) // so that no copy of the store is left behind
			defer stop()
			path, err := a.storePath(in.db)
			if err != nil {
				return err
			}
			store, err := a.openStore(ctx, path, queries.Options{Wait: in.lockWait})
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, store.Close()) }()
			ids, err := fullIDs(ctx, store, sessions)
			if err != nil {
				return err
			}
			removed, err := store.Forget(ctx, facts.Forgotten{Before: before.Time, Sessions: ids})
			if err != nil {
				return err
			}
			for _, fork := range removed.Forks {
				a.warn("session %s has copies of the forgotten calls, as a fork does; to remove those too, forget it with %s",
					fork, shellLine([]string{"--session", fork}))
			}
			return a.say("Forgot %s.", words.Count(removed.Turns, "turn"))
		},
	}
	in.storeFlags(cmd)
	cmd.Flags().Var(&before, "before", "remove all that is older than this day or time")
	cmd.Flags().StringSliceVar(&sessions, "session", nil, "remove the session with this `ID`, or start of one (repeatable)")
	return cmd
}

// fullIDs returns the one session that each id, or start of one, names.
func fullIDs(ctx context.Context, store *queries.Store, ids []string) (full []string, err error) {
	for _, id := range ids {
		found, err := store.KnownSessions(ctx, id)
		if err != nil {
			return nil, err
		}
		switch len(found) {
		case 0:
			return nil, fmt.Errorf("the store has no session %q, and nothing was removed", id)
		case 1:
			full = append(full, found[0])
		default:
			return nil, fmt.Errorf("%q fits %s, and nothing was removed; give more of the id", id, words.Some(found, 5))
		}
	}
	return full, nil
}
