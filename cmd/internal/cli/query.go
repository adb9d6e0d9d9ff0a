package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bro-audit/metrics/report"
	"bro-audit/queries"
	"bro-audit/reports"
)

func (a *app) queryCommand() *cobra.Command {
	var j job
	cmd := &cobra.Command{
		Use:   "query {SQL | NAME} [PATH...]",
		Short: "Ask a question in SQL",
		Long: `Run one read-only SELECT, or a named query. The tables bill, bill_days, blocks, episodes, causes,
hooks, reads and findings hold what the current policy finds. The store's own tables, such as threads,
turns, calls and hook_runs, hold the facts. "SHOW TABLES" lists them all.`,
		Example: `  bro-audit query --list
  bro-audit query costliest-guards --all
  bro-audit query "SELECT tool, count(*) FROM blocks GROUP BY ALL" runs/ --format csv`,
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			for _, q := range queries.NamedQueries() {
				names = append(names, q.Name+"\t"+q.Question)
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
	}
	j.flags(a, cmd)
	format := formatFlag(cmd, "table", "csv", "json")
	list := cmd.Flags().Bool("list", false, "list the named queries")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		table := namedQueries()
		if !*list {
			err := needs("SQL or the name of a query")(cmd, args)
			if err != nil {
				return err
			}
			table, err = a.query(cmd.Context(), &j, args[0], args[1:])
			if err != nil {
				return err
			}
		}
		return reports.Rows(a.Out, *format, table.Columns, table.Rows, a.style())
	}
	return cmd
}

func namedQueries() *queries.Table {
	table := &queries.Table{Columns: []string{"name", "question"}}
	for _, q := range queries.NamedQueries() {
		row := []json.RawMessage{fmt.Appendf(nil, "%q", q.Name), fmt.Appendf(nil, "%q", q.Question)}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func (a *app) query(ctx context.Context, j *job, text string, paths []string) (table *queries.Table, err error) {
	for _, q := range queries.NamedQueries() {
		if q.Name == text {
			text = q.SQL
		}
	}
	if !strings.ContainsAny(text, " \t\n(") {
		return nil, fmt.Errorf("there is no query named %q; `bro-audit query --list` lists them", text)
	}
	_, err = a.run(ctx, j, paths, func(l *loaded, r *report.Report) error {
		a.noteScope(j, r)
		if err := l.Expose(ctx, listsOf(r)); err != nil {
			return err
		}
		table, err = l.Query(ctx, text)
		return err
	})
	return table, err
}

func listsOf(r *report.Report) (lists []queries.List) {
	for _, table := range r.Tables() {
		lists = append(lists, queries.List(table))
	}
	return lists
}

// noteScope says what a command whose output has no room for it left out.
func (a *app) noteScope(j *job, r *report.Report) {
	if j.project == "" && r.Scope.Project != "" {
		a.warn("this covers the project %s; --all covers every one", r.Scope.Project)
	}
	if r.Inputs.LostRecords > 0 {
		a.warn("records that could not be read: %d; `bro-audit doctor` lists them", r.Inputs.LostRecords)
	}
}

func (a *app) exportCommand() *cobra.Command {
	var j job
	cmd := &cobra.Command{
		Use:   "export DIR [PATH...]",
		Short: "Write the tables of query as Parquet",
		Long: `Write each table that query offers to DIR as a Parquet file. Commands, arguments and error texts
are left out unless --show-text is given.`,
		Example: `  bro-audit export out/ --all
  duckdb -c "SELECT guard, count(*) FROM 'out/blocks.parquet' GROUP BY ALL"`,
		Args: needs("a folder to write to"),
	}
	j.flags(a, cmd)
	showText := cmd.Flags().Bool("show-text", false, "include commands, arguments and error texts")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		_, err := a.run(cmd.Context(), &j, args[1:], func(l *loaded, r *report.Report) error {
			a.noteScope(&j, r)
			files, err := export(cmd.Context(), l.Store, r, args[0], *showText)
			if err != nil {
				return err
			}
			return a.say("%s", strings.Join(files, "\n"))
		})
		return err
	}
	return cmd
}

func export(ctx context.Context, store *queries.Store, r *report.Report, dir string, showText bool) ([]string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if showText {
		return store.Export(ctx, dir, listsOf(r))
	}
	r.HideText()
	return store.ExportPublic(ctx, dir, listsOf(r), report.IsFilePath)
}
