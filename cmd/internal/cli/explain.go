package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bro-audit/internal/words"
	"bro-audit/metrics/report"
	"bro-audit/reports"
)

func (a *app) explainCommand() *cobra.Command {
	var j job
	cmd := &cobra.Command{
		Use:   "explain ID [PATH...]",
		Short: "Tell one block's episode, turn by turn",
		Long: `Tell what happened at one block: the refused call, the evidence for its guard, each turn of its
episode, the evidence for its ending, and each rule's reasoning. ID is the id of a block or an episode, the
start of one, or a block's tool_use_id.`,
		Example: `  bro-audit explain 9f3a61c0d2
  bro-audit explain toolu_01Xy runs/ --window 5`,
		Args: needs("a block's id"),
	}
	j.flags(a, cmd)
	format := formatFlag(cmd, "table", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		j.all, j.options.Detail.StoryOf = true, args[0]
		j.options.Settings = a.settings()
		r, err := a.run(cmd.Context(), &j, args[1:], nil)
		if err != nil {
			return err
		}
		b, err := findBlock(r, args[0])
		if err != nil {
			return err
		}
		style := a.style()
		style.Input = j.arguments()
		return reports.ExplainEpisode(a.Out, *format, r, b, style)
	}
	return cmd
}

func findBlock(r *report.Report, id string) (*report.Block, error) {
	found := slices.DeleteFunc(slices.Clone(r.Blocks), func(b *report.Block) bool {
		return b.ToolUseID != id && !strings.HasPrefix(b.ID, id)
	})
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("none of the %s in %s has the id %q; give explain the same PATH and policy as the report",
			words.Count(len(r.Blocks), "block"), words.Some(r.Scope.Sources, 3), id)
	case 1:
		return found[0], nil
	}
	ids := make([]string, len(found))
	for i, b := range found {
		ids[i] = b.ID
	}
	return nil, fmt.Errorf("%q fits %d blocks; name one of %s", id, len(found), words.Some(ids, 8))
}
