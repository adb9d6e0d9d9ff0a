package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"bro-audit/reports"
)

// This file has the commands that print one list of a report.

// listCommand completes a command that judges its input, and has write print a list of the report.
func (a *app) listCommand(cmd *cobra.Command, write func(io.Writer, string, *report.Report, reports.Style) error, formats ...string) *cobra.Command {
	var j job
	limit := number{value: new(0)}
	j.flags(a, cmd)
	format := formatFlag(cmd, formats...)
	cmd.Flags().Var(&limit, "limit", "show only this many; 0 shows all")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		j.options.Settings = a.settings()
		r, err := a.run(cmd.Context(), &j, args, nil)
		if err != nil {
			return err
		}
		a.noteScope(&j, r)
		style := a.style()
		style.Limit, style.Input = *limit.value, j.arguments()
		return write(a.Out, *format, r, style)
	}
	return cmd
}

// selectionFlags adds the flags that sort and filter blocks or episodes.
func selectionFlags(cmd *cobra.Command, orders ...string) *reports.Selection {
	s := &reports.Selection{}
	order := &choice{orders[0], orders}
	cmd.Flags().Var(order, "sort", "sort by `KEY`, the largest or latest first: "+strings.Join(orders, ", "))
	complete(cmd, "sort", orders)
	var endings []string
	for _, ending := range policy.Endings() {
		endings = append(endings, string(ending))
	}
	cmd.Flags().StringSliceVar(&s.Endings, "ending", nil, "only with this `ENDING` of the episode (repeatable): "+strings.Join(endings, ", "))
	complete(cmd, "ending", endings)
	cmd.Flags().BoolVar(&s.Failing, "failing", false, "only those that failed a rule")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		s.Order = order.value
		if i := slices.IndexFunc(s.Endings, func(e string) bool { return !slices.Contains(endings, e) }); i >= 0 {
			return fmt.Errorf("--ending: unknown ending %q; accepted: %s", s.Endings[i], strings.Join(endings, ", "))
		}
		return nil
	}
	return s
}

func (a *app) blocksCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "blocks [PATH...]",
		Short: "List every refused call",
		Long:  "List every refused call, passing ones too, with the ids that explain takes.",
		Example: `  bro-audit blocks --failing
  bro-audit blocks --cause lint-gate.sh --since 7d`,
	}
	return a.listCommand(cmd, selectionFlags(cmd, "time", "reread", "retries", "cause").Blocks, "table", "json")
}

func (a *app) episodesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "episodes [PATH...]",
		Short: "List every episode: how it ended, and what was spent",
		Long:  "List every episode, which is the blocks that refused one aim, with the ids that explain takes.",
		Example: `  bro-audit episodes --limit 10
  bro-audit episodes --ending sidestepped --all`,
	}
	return a.listCommand(cmd, selectionFlags(cmd, "turns", "usd", "seconds", "blocks", "time", "cause").Episodes, "table", "json")
}

func (a *app) hooksCommand() *cobra.Command {
	return a.listCommand(&cobra.Command{
		Use:   "hooks [PATH...]",
		Short: "List your hooks: blocks, objections, failures and time (to install ours, see hook)",
		Long: `List each hook that the transcripts show, with its blocks, objections, failures, time-outs and run time.
Transcripts leave out most quiet successes, so there is no failure rate.

To run bro-audit itself as a hook, use ` + "`bro-audit hook`.",
		Example: `  bro-audit hooks
  bro-audit hooks --all --format json`,
	}, reports.Hooks, "table", "json")
}

func (a *app) adviseCommand() *cobra.Command {
	return a.listCommand(&cobra.Command{
		Use:   "advise [PATH...]",
		Short: "Say what to change, costliest first",
		Long: `Say what to change in your allow rules and hooks, with the evidence, costliest first. It applies nothing.
--format settings prints the rules, to be merged into .claude/settings.local.json or given to claude --settings.`,
		Example: `  bro-audit advise
  bro-audit advise runs/ --format settings`,
	}, reports.Advice, "table", "json", "settings")
}
