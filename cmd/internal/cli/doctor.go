package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"bro-audit/ingest"
	"bro-audit/internal/textfile"
	"bro-audit/metrics"
	"bro-audit/queries"
	"bro-audit/reports"
)

func (a *app) doctorCommand() *cobra.Command {
	j := job{input: input{inMemory: true}, filters: filters{all: true}, options: metrics.Options{Unclaimed: true}}
	limit := number{value: new(5)}
	cmd := &cobra.Command{
		Use:   "doctor [PATH...]",
		Short: "Show what needs action, and what bro-audit may be missing",
		Long: `Show first what needs action: transcripts that are not archived yet, damage, broken hooks, models with no
price, and refusals that no guard claims. Then where bro-audit looks, and what it finds there. It changes nothing.`,
		Example: `  bro-audit doctor
  bro-audit doctor runs/ --limit 0`,
	}
	j.storeFlags(cmd)
	j.policyFlags.flags(cmd)
	format := formatFlag(cmd, "table", "json")
	cmd.Flags().Var(&limit, "limit", "show this many entries of long lists; 0 shows all")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var c *reports.Checkup
		_, err := a.run(cmd.Context(), &j, args, func(l *loaded, r *metrics.Report) (err error) {
			if c, err = checkup(cmd.Context(), l, r); err == nil && (len(args) == 0 || j.db != "") {
				c.Archive, err = a.archive(cmd.Context(), &j.input, l.list)
			}
			return err
		})
		if err != nil {
			return err
		}
		style := a.style()
		style.Limit = *limit.value
		return reports.Doctor(a.Out, *format, c, style)
	}
	return cmd
}

func checkup(ctx context.Context, l *loaded, r *metrics.Report) (*reports.Checkup, error) {
	census, err := l.Census(ctx)
	seen := func(kind string) []reports.Seen {
		list := []reports.Seen{}
		for _, t := range census {
			if t.Kind == kind {
				list = append(list, reports.Seen{Name: t.Name, Count: t.Count})
			}
		}
		return list
	}
	return &reports.Checkup{
		Report: r, Sources: r.Scope.Sources, Inputs: r.Inputs, Damage: r.Diagnostics, Unclaimed: r.Unclaimed,
		Versions: seen("cli_version"), Models: seen("model"), UnknownTypes: seen("record_type"),
	}, err
}

// archive compares the listed files with the store. What is wrong with the store
// is a finding here, and no error.
func (a *app) archive(ctx context.Context, in *input, list *ingest.Listing) (*reports.Archive, error) {
	path, err := a.storePath(in.db)
	if err != nil {
		return nil, err
	}
	archive, pending := &reports.Archive{Store: path, RetentionDays: a.retentionDays()}, list.Sources
	switch store, err := a.openStore(ctx, path, queries.Options{Wait: in.lockWait, NoUpgrade: true}); {
	case errors.Is(err, fs.ErrNotExist):
		archive.Problem = "not created yet"
	case errors.Is(err, queries.ErrOutdated):
		archive.Problem = "from an older bro-audit; the next sync upgrades it"
	case err != nil:
		archive.Problem = err.Error()
	default:
		pending, err = ingest.Pending(ctx, store, list)
		if err = errors.Join(err, store.Close()); err != nil {
			return nil, err
		}
	}
	if archive.Unarchived = len(pending); len(pending) > 0 {
		oldest := slices.MinFunc(pending, func(a, b ingest.Source) int { return cmp.Compare(a.Modified, b.Modified) })
		archive.DaysLeft = new(max(0, archive.RetentionDays-int(time.Since(time.Unix(0, oldest.Modified)).Hours()/24)))
	}
	return archive, nil
}

// retentionDays returns how long Claude Code keeps transcripts.
func (a *app) retentionDays() int {
	settings := struct {
		Days int `json:"cleanupPeriodDays"`
	}{30}
	if dir, err := a.transcriptDir(); err == nil {
		text, _ := textfile.Read(filepath.Join(dir, "..", "settings.json"))
		_ = json.Unmarshal(text, &settings) // without settings, the default holds
	}
	return settings.Days
}
