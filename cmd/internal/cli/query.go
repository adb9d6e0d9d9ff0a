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
		Long: `Run one read-only SELECT, or a named query. The tables blocks, episodes, causes, hooks, reads and
findings hold what the current policy finds; files, threads, turns, calls, results, errors, events,
hook_runs and audit_rows the facts.`,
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
		var table *queries.Table
		var err error
		if *list {
			table = namedQueries()
		} else if err = needs("SQL or the name of a query")(cmd, args); err == nil {
			table, err = a.query(cmd.Context(), &j, args[0], args[1:])
		}
		if err != nil {
			return err
		}
		return reports.Rows(a.Out, *format, table.Columns, table.Rows, a.style())
	}
	return cmd
}

func namedQueries() *queries.Table {
	table := &queries.Table{Columns: []string{"name", "question"}}
	for _, q := range queries.NamedQueries() {
		table.Rows = append(table.Rows, []json.RawMessage{fmt.Appendf(nil, "%q", q.Name), fmt.Appendf(nil, "%q", q.Question)})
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
	err = a.exposed(ctx, j, paths, func(store *queries.Store) error {
		table, err = store.Query(ctx, text)
		return err
	})
	return table, err
}

// exposed judges the job, and calls use with the store's tables for users.
func (a *app) exposed(ctx context.Context, j *job, paths []string, use func(*queries.Store) error) error {
	_, err := a.run(ctx, j, paths, func(l *loaded, r *report.Report) error {
		a.noteScope(j, r)
		doc, err := json.Marshal(r)
		if err == nil {
			err = l.Expose(ctx, doc)
		}
		if err != nil {
			return err
		}
		return use(l.Store)
	})
	return err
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
		Short: "Write the facts, blocks, episodes, causes and hooks as Parquet",
		Long: `Write each table that query offers to DIR as a Parquet file. Commands, arguments and error texts
are left out unless --show-text is given.`,
		Example: `  bro-audit export out/ --all
  duckdb -c "SELECT guard, count(*) FROM 'out/blocks.parquet' GROUP BY ALL"`,
		Args: needs("a folder to write to"),
	}
	j.flags(a, cmd)
	showText := cmd.Flags().Bool("show-text", false, "include commands, arguments and error texts")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.exposed(cmd.Context(), &j, args[1:], func(store *queries.Store) error {
			if err := os.MkdirAll(args[0], 0o700); err != nil {
				return err
			}
			files, err := store.Export(cmd.Context(), args[0], *showText)
			if err != nil {
				return err
			}
			return a.say("%s", strings.Join(files, "\n"))
		})
	}
	return cmd
}
