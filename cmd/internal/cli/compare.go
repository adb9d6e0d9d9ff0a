package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"

	"github.com/spf13/cobra"

	"bro-audit/internal/textfile"
	"bro-audit/internal/words"
	"bro-audit/metrics/compare"
	"bro-audit/metrics/report"
	"bro-audit/queries"
	"bro-audit/reports"
)

func (a *app) compareCommand() *cobra.Command {
	var j job
	at := date{zone: a.zone}
	cmd := &cobra.Command{
		Use:   "compare {BEFORE AFTER | --at DATE [PATH...]}",
		Short: "Tell whether a change made recoveries better or worse",
		Long: `Compare blocks and cost per 100 turns by cause, and failure rates by rule and by guard. BEFORE and AFTER
are transcripts or saved JSON reports. With --at, the two sides are the store's blocks before and after that time.`,
		Example: `  bro-audit compare runs/main runs/branch
  bro-audit compare baseline.json runs/ --fail-if-worse
  bro-audit compare --at 2026-05-17`,
	}
	j.flags(a, cmd)
	format := formatFlag(cmd, "table", "json")
	cmd.Flags().Var(&at, "at", "compare the blocks before this day or time with those after it")
	failIfWorse := cmd.Flags().Bool("fail-if-worse", false, "exit 1 if anything is worse, and 3 if the runs cannot show that nothing is")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, verdict, err := a.compare(cmd.Context(), &j, at, args)
		if err != nil {
			return err
		}
		if err := reports.Comparison(a.Out, *format, c, a.style()); err != nil || !*failIfWorse {
			return err
		}
		return statusOf(verdict)
	}
	return cmd
}

// compare returns the comparison, and its verdict for a build that must not get worse.
func (a *app) compare(ctx context.Context, j *job, at date, args []string) (*compare.Comparison, report.Verdict, error) {
	if !at.IsZero() {
		return a.compareAt(ctx, j, at, args)
	}
	if len(args) != 2 {
		return nil, "", errors.New("compare needs BEFORE and AFTER, or --at DATE")
	}
	before, beforeNotes, err := a.side(ctx, j, args[0])
	if err != nil {
		return nil, "", err
	}
	after, afterNotes, err := a.side(ctx, j, args[1])
	if err != nil {
		return nil, "", err
	}
	c := compare.Reports(args[0], before, args[1], after)
	c.Notes = append(c.Notes, slices.Concat(beforeNotes, afterNotes)...)
	if !isSamePolicy(before.Policy, after.Policy) {
		c.Notes = append(c.Notes, "the two sides were judged under different policies")
	}
	return c, c.Gate(before, after), nil
}

func (a *app) compareAt(ctx context.Context, j *job, at date, paths []string) (*compare.Comparison, report.Verdict, error) {
	var extents [2]queries.Extent
	j.options.Split = at.Time
	r, err := a.run(ctx, j, paths, func(l *loaded, _ *report.Report) (err error) {
		extents, err = l.Split(ctx, at.Time)
		return err
	})
	if err != nil {
		return nil, "", err
	}
	c := compare.At(r, at.In(a.zone), extents)
	if r.Scope.Project != "" {
		c.Notes = append(c.Notes, "this covers the project "+r.Scope.Project+"; --all covers every one")
	}
	return c, c.Gate(r, r), nil
}

// side returns the report on one side of a comparison, and what its reader should know of that.
func (a *app) side(ctx context.Context, j *job, path string) (r *report.Report, notes []string, err error) {
	r, err = savedReport(path)
	switch {
	case err != nil:
	case r == nil:
		r, err = a.run(ctx, j, []string{path}, nil)
	case isFiltered(j.filters):
		notes = append(notes, path+" is a saved report, to which filters do not apply")
	}
	if err != nil {
		return nil, nil, err
	}
	if lost := r.Inputs.LostRecords; lost > 0 {
		notes = append(notes, fmt.Sprintf("%s of %s could not be read", words.Count(lost, "record"), path))
	}
	return r, notes, nil
}

func isFiltered(f filters) bool {
	return len(f.guards)+len(f.causes)+len(f.origins)+len(f.sessions) > 0 ||
		f.project != "" || f.last.value != nil || !f.since.IsZero() || !f.until.IsZero()
}

// isSamePolicy ignores the day of the prices, which changes with each release.
func isSamePolicy(a, b report.PolicySummary) bool {
	a.PricesOf = b.PricesOf
	return reflect.DeepEqual(a, b)
}

// savedReport returns nil if path is anything but the output of --format json.
func savedReport(path string) (*report.Report, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, nil // reading it as a transcript says what is wrong
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var r report.Report
	switch err := json.NewDecoder(textfile.NewReader(f)).Decode(&r); {
	case r.Schema == 0:
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("the saved report %s: %w", path, err)
	case r.Schema != 1 || r.Blocks == nil:
		return nil, fmt.Errorf("%s is no report of schema 1; save one with `bro-audit report --format json`", path)
	}
	return &r, nil
}
