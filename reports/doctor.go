package reports

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"bro-audit/internal/words"
	"bro-audit/metrics"
)

// Checkup is what `bro-audit doctor` found.
type Checkup struct {
	Report       *metrics.Report      `json:"-"`
	Sources      []string             `json:"sources"`
	Inputs       metrics.Inputs       `json:"inputs"`
	Archive      *Archive             `json:"archive"` // nil when paths were given
	Versions     []Seen               `json:"cli_versions"`
	Models       []Seen               `json:"models"`
	UnknownTypes []Seen               `json:"unknown_record_types"`
	Damage       []metrics.Diagnostic `json:"damage"`
	Unclaimed    []metrics.Cluster    `json:"unclaimed_errors"`
}

// Seen is a name, and in how many turns or records it was seen.
type Seen struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// Archive says how much of what Claude Code will delete is not in the store yet.
type Archive struct {
	Store         string `json:"store"`
	Problem       string `json:"problem,omitempty"` // why it could not be opened
	Unarchived    int    `json:"unarchived_files"`
	RetentionDays int    `json:"retention_days"`
	DaysLeft      *int   `json:"days_left"` // for the oldest of those files
}

// Doctor writes c as "table" or "json".
func Doctor(w io.Writer, format string, c *Checkup, style Style) error {
	if format == "json" {
		return JSON(w, c)
	}
	return style.print(w, func(p *page) {
		seen := func(list []Seen) string {
			names := make([]string, len(list))
			for i, s := range list {
				names[i] = fmt.Sprintf("%s (%s)", s.Name, words.Number(s.Count))
			}
			if len(names) == 0 {
				return "none"
			}
			return strings.Join(names, ", ")
		}
		p.wrap(faint, "Looks in       ", p.scope(c.Report))
		p.wrap(faint, "Found          ", inputs(c.Report))
		p.wrap(faint, "Policy         ", p.policy(c.Report))
		if c.Archive != nil {
			p.archive(c.Archive)
		}
		p.wrap(faint, "CLI versions   ", seen(c.Versions))
		p.wrap(faint, "Models         ", seen(c.Models))
		p.wrap(faint, "Unknown types  ", seen(c.UnknownTypes))
		p.wrap(faint, "Damage         ", words.Count(c.Inputs.LostRecords, "lost record"))

		p.heading("Damage", "first", len(c.Damage))
		for _, d := range capped(c.Damage, p.Limit) {
			p.wrap(yellow, "! ", p.place(d.File, d.Line)+": "+d.Message)
		}
		p.heading("Errors that no guard claims", "largest", len(c.Unclaimed))
		if len(c.Unclaimed) > 0 {
			p.wrap(plain, "", "Most are ordinary failures. If one is a refusal, paste its lines into bro-audit.toml and set its kind.")
		}
		for i, cluster := range capped(c.Unclaimed, p.Limit) {
			p.snippet(i+1, cluster)
		}
	})
}

func (p *page) archive(a *Archive) {
	p.wrap(faint, "Store          ", strings.TrimSuffix(p.path(a.Store)+dot+a.Problem, dot))
	if a.DaysLeft == nil {
		p.wrap(faint, "Retention      ", "every transcript is in the store")
		return
	}
	p.wrap(yellow, "Retention      ", fmt.Sprintf("%s not fully archived, and Claude Code deletes the oldest in %s (it keeps them for %d); run `bro-audit ingest`",
		words.Count(a.Unarchived, "file"), words.Count(*a.DaysLeft, "day"), a.RetentionDays))
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

func (p *page) snippet(n int, c metrics.Cluster) {
	kind := "hook"
	if strings.HasPrefix(c.Tool, "mcp__") {
		kind = "mcp_precondition"
	}
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(words.Clip(c.Starts, 24)), "-"), "-")
	p.blank()
	p.line(faint, "# "+words.Count(c.Count, "error"), "")
	for _, line := range []string{
		"[[guard]]", fmt.Sprintf("name = \"%s-%d\"", name, n), "kind = " + strconv.Quote(kind),
		"tool = " + tomlString(c.Tool), "starts = " + tomlString(c.Starts),
	} {
		p.line(plain, "", line)
	}
}

// tomlString quotes s so that Safe has nothing to change in it. A JSON string is a TOML one.
func tomlString(s string) string {
	var out strings.Builder
	_ = JSONLine(&out, s) // a Builder takes everything
	return strings.TrimSpace(out.String())
}
