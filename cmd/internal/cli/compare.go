package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"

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
	failIfWorse := cmd.Flags().Bool("fail-if-worse", false, "exit 1 if anything is worse, and 3 if nothing is better and a side has no judged block")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := a.compare(cmd.Context(), &j, at, args)
		if err == nil {
			err = reports.Comparison(a.Out, *format, c, a.style())
		}
		switch {
		case err != nil || !*failIfWorse:
			return err
		case c.Verdict == compare.Worse:
			return statusFail
		case c.Verdict != compare.Better && (c.Before.Blocks == 0 || c.After.Blocks == 0):
			return statusInconclusive
		}
		return nil
	}
	return cmd
}

func (a *app) compare(ctx context.Context, j *job, at date, args []string) (*compare.Comparison, error) {
	if !at.IsZero() {
		var extents [2]queries.Extent
		r, err := a.run(ctx, j, args, func(l *loaded, _ *report.Report) (err error) {
			extents, err = l.Split(ctx, at.Time)
			return err
		})
		if err != nil {
			return nil, err
		}
		c := compare.At(r, at.In(a.zone), extents)
		if r.Scope.Project != "" {
			c.Notes = append(c.Notes, "this covers the project "+r.Scope.Project+"; --all covers every one")
		}
		return c, nil
	}
	if len(args) != 2 {
		return nil, errors.New("compare needs BEFORE and AFTER, or --at DATE")
	}
	var sides [2]*report.Report
	var notes []string
	for i, path := range args {
		r, err := savedReport(path)
		if r != nil && (len(j.guards)+len(j.causes)+len(j.origins)+len(j.sessions) > 0 || j.project != "" || j.last.value != nil || !j.since.IsZero() || !j.until.IsZero()) {
			notes = append(notes, path+" is a saved report, to which filters do not apply")
		}
		if r == nil && err == nil {
			r, err = a.run(ctx, j, []string{path}, nil)
		}
		if err != nil {
			return nil, err
		}
		if sides[i] = r; r.Inputs.LostRecords > 0 {
			notes = append(notes, fmt.Sprintf("%s of %s could not be read", words.Count(r.Inputs.LostRecords, "record"), path))
		}
	}
	was, is := sides[0].Policy, sides[1].Policy
	if was.PricesOf = is.PricesOf; !reflect.DeepEqual(was, is) {
		notes = append(notes, "the two sides were judged under different policies")
	}
	c := compare.Reports(args[0], sides[0], args[1], sides[1])
	c.Notes = append(c.Notes, notes...)
	return c, nil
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
