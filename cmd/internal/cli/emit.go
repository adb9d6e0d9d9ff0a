package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"bro-audit/ingest/auditlog"
	"bro-audit/internal/tmb"
	"bro-audit/reports"
)

func (a *app) emitCommand() *cobra.Command {
	var j job
	cmd := &cobra.Command{
		Use:   "emit [PATH...]",
		Short: "Print a block_recovery_cost event for each middleware block",
		Long: `Print one JSON line for each mcp_role and mcp_precondition block whose five turns are known. With
--into, also insert the events into TMB's audit table, each once however often this runs.`,
		Example: `  bro-audit emit runs/
  bro-audit emit runs/ --into .claude/tmb/trajectory.db`,
	}
	j.flags(a, cmd)
	into := cmd.Flags().String("into", "", "insert the events into this trajectory database (`FILE`)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r, err := a.run(cmd.Context(), &j, args, nil)
		if err != nil {
			return err
		}
		a.noteScope(&j, r)
		var events []auditlog.Event
		for _, e := range r.CostEvents(time.Now()) {
			events = append(events, auditlog.NewEvent(e))
		}
		if *into != "" {
			changes, err := auditlog.Insert(cmd.Context(), *into, events)
			if err != nil {
				return fmt.Errorf("nothing was written to %s: %w", *into, err)
			}
			a.warn("%s: %d inserted, %d updated, %d there already", *into, changes.Inserted, changes.Updated, changes.Unchanged)
			a.warn("%s", tmb.ClosedList)
		}
		for _, e := range events {
			if err := reports.JSONLine(a.Out, e); err != nil {
				return err
			}
		}
		return nil
	}
	return cmd
}
