package cli

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bro-audit/metrics/report"
	"bro-audit/queries"
	"bro-audit/reports"
)

// output is a format and its file, or "" for standard output.
type output struct{ format, file string }

func parseOutputs(format string, specs []string) ([]output, error) {
	outputs := []output{{format: format}}
	for _, s := range specs {
		format, file, _ := strings.Cut(s, "=")
		if file == "" || !slices.Contains(reports.Formats(), format) {
			formats := strings.Join(reports.Formats(), ", ")
			return nil, fmt.Errorf("--output %s: accepted: FORMAT=FILE, where FORMAT is one of %s", s, formats)
		}
		outputs = append(outputs, output{format, file})
	}
	return outputs, nil
}

func hasFormat(outputs []output, format string) bool {
	return slices.ContainsFunc(outputs, func(o output) bool { return o.format == format })
}

// checkOutputs refuses to write over a store, or over any of the command's inputs.
func checkOutputs(outputs []output, inputs []string) error {
	for _, out := range outputs {
		target, err := os.Stat(out.file)
		if err != nil || !target.Mode().IsRegular() {
			continue
		}
		if queries.IsStoreFile(out.file) {
			return fmt.Errorf("--output would overwrite the store %s, which was left as it is", out.file)
		}
		if slices.ContainsFunc(inputs, func(path string) bool {
			info, err := os.Stat(path)
			return err == nil && os.SameFile(target, info)
		}) {
			return fmt.Errorf("--output would overwrite the input %s, which was left as it is", out.file)
		}
	}
	return nil
}

func (a *app) write(out output, r *report.Report, style reports.Style) error {
	if out.file == "" {
		return reports.Write(a.Out, out.format, r, style)
	}
	if err := os.MkdirAll(filepath.Dir(out.file), 0o777); err != nil {
		return err
	}
	f, err := os.Create(out.file)
	if err != nil {
		return err
	}
	style.Color = false
	w := bufio.NewWriter(f)
	return errors.Join(reports.Write(w, out.format, r, style), w.Flush(), f.Close())
}

// appendStepSummary adds the report to GitHub's, which is dropped whole if it grows past 1 MiB.
func (a *app) appendStepSummary(r *report.Report, style reports.Style) error {
	path := a.getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	var doc bytes.Buffer
	if err := reports.Write(&doc, "markdown", r, style); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Size()+int64(doc.Len()) >= 1<<20 {
		a.warn("the step summary has no room left for the report")
		return nil
	}
	f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(f, "\n%s", &doc)
	return errors.Join(err, f.Close())
}
