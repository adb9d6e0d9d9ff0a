package cli

import (
	"context"

	"github.com/spf13/cobra"

	"bro-audit/ingest"
	"bro-audit/internal/permission"
	"bro-audit/metrics/doctor"
	"bro-audit/metrics/report"
	"bro-audit/queries"
	"bro-audit/reports"
)

func (a *app) doctorCommand() *cobra.Command {
	j := job{input: input{inMemory: true}, filters: filters{all: true}}
	limit := number{value: new(5)}
	cmd := &cobra.Command{
		Use:   "doctor [PATH...]",
		Short: "Show what needs action, and what bro-audit may be missing",
		Long: `Show first what needs action: settings files that Claude Code ignores, deny rules that do nothing,
transcripts that are not archived yet, damage, broken hooks, models with no price, and refusals that no guard claims.
Then where bro-audit looks, and what it finds there. It changes nothing.`,
		Example: `  bro-audit doctor
  bro-audit doctor runs/ --limit 0`,
	}
	j.storeFlags(cmd)
	j.policyFlags.flags(cmd)
	format := formatFlag(cmd, "table", "json")
	cmd.Flags().Var(&limit, "limit", "show this many entries of long lists; 0 shows all")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var c *doctor.Checkup
		j.paths = args
		p, err := a.prepare(&j)
		if err != nil {
			return err
		}
		settings, _ := permission.Load(a.settingsPlaces("")) // a file that cannot be read is a finding
		_, err = a.judge(cmd.Context(), &j, p, func(l *loaded, r *report.Report) (err error) {
			c, err = doctor.Examine(cmd.Context(), l.Store, p, settings, r)
			if err == nil && (len(args) == 0 || j.db != "") {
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

// archive compares the listed files with the store.
func (a *app) archive(ctx context.Context, in *input, list *ingest.Listing) (*doctor.Archive, error) {
	path, err := a.storePath(in.db)
	if err != nil {
		return nil, err
	}
	config, _ := a.userDir("CLAUDE_CONFIG_DIR", ".claude") // without one, the default retention holds
	archive := &doctor.Archive{Store: path, RetentionDays: doctor.RetentionDays(config)}
	return archive, archive.Compare(ctx, list, func() (*queries.Store, error) {
		return a.openStore(ctx, path, queries.Options{Wait: in.lockWait, NoUpgrade: true})
	})
}
