package reports

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"bro-audit/internal/lazy"
	"bro-audit/internal/words"
	"bro-audit/metrics/doctor"
	"bro-audit/metrics/policy"
)

// Doctor writes c as "table" or "json".
func Doctor(w io.Writer, format string, c *doctor.Checkup, style Style) error {
	if format == "json" {
		return JSON(w, c)
	}
	return style.print(w, func(p *page) {
		seen := func(list []doctor.Seen) string {
			names := make([]string, len(list))
			for i, s := range list {
				names[i] = fmt.Sprintf("%s (%s)", s.Name, words.Number(s.Count))
			}
			if len(names) == 0 {
				return "none"
			}
			return strings.Join(names, ", ")
		}
		p.actions(c)
		p.blank()
		p.wrap(faint, "Looks in       ", p.scope(c.Report))
		p.wrap(faint, "Found          ", inputs(c.Report))
		p.wrap(faint, "Policy         ", p.policy(c.Report))
		if a := c.Archive; a != nil {
			p.wrap(faint, "Store          ", strings.TrimSuffix(p.path(a.Store)+dot+a.Problem, dot))
			if a.DaysLeft == nil {
				p.wrap(faint, "Retention      ", "every transcript is in the store")
			}
		}
		if n := len(c.Versions); n > p.Limit && p.Limit > 0 {
			versions := slices.SortedFunc(slices.Values(c.Versions), func(a, b doctor.Seen) int { return policy.CompareVersions(a.Name, b.Name) })
			p.wrap(faint, "CLI versions   ", fmt.Sprintf("%d, from %s to %s", n, versions[0].Name, versions[n-1].Name))
		} else {
			p.wrap(faint, "CLI versions   ", seen(c.Versions))
		}
		p.wrap(faint, "Models         ", seen(c.Models))
		p.wrap(faint, "Unknown types  ", seen(c.UnknownTypes))

		p.heading("Damage", "first", len(c.Damage))
		for _, d := range capped(c.Damage, p.Limit) {
			p.wrap(yellow, "! ", p.place(d.File, d.Line)+": "+d.Message)
		}
		p.heading("Possible refusals that no guard claims", "largest", len(c.Unclaimed))
		if len(c.Unclaimed) > 0 {
			p.wrap(plain, "", "If one is a refusal, paste its lines into bro-audit.toml and set its kind.")
		}
		for i, cluster := range capped(c.Unclaimed, p.Limit) {
			p.snippet(i+1, cluster)
		}
	})
}

// actions lists what the user should do, the most pressing first.
func (p *page) actions(c *doctor.Checkup) {
	var todo []string
	add := func(needed bool, text string) {
		if needed {
			todo = append(todo, text)
		}
	}
	for _, d := range c.DroppedSettings {
		todo = append(todo, p.dropped(d))
	}
	for _, r := range c.IdleDenies {
		todo = append(todo, fmt.Sprintf("the deny rule %s does nothing: %s (%s)", r.Rule, r.Why, p.place(r.File, r.Line)))
	}
	if a := c.Archive; a != nil && a.DaysLeft != nil {
		const format = "%s not fully archived, and Claude Code deletes the oldest in %s (it keeps them for %d); " +
			"run `bro-audit ingest`"
		add(true, fmt.Sprintf(format, words.Count(a.Unarchived, "file"), words.Count(*a.DaysLeft, "day"), a.RetentionDays))
	}
	in := c.Inputs
	add(in.Files == 0, "no transcript was found; give a PATH, or set CLAUDE_CONFIG_DIR")
	add(len(c.Damage) > 0, fmt.Sprintf("%s could not be read (%s); see Damage below",
		words.Count(len(c.Damage), "place"), words.Count(in.LostRecords, "lost record")))
	for _, h := range capped(troubled(c.Report.Hooks), p.Limit) {
		add(true, fmt.Sprintf("the %s hook %s %s; see `bro-audit advise`", h.Event, hookName(h), trouble(h)))
	}
	add(in.UnpricedTurns > 0,
		words.Count(in.UnpricedTurns, "turn")+" without a price; for a model that the table lacks, add a [[price]] to bro-audit.toml")
	add(len(c.Unclaimed) > 0,
		words.Count(len(c.Unclaimed), "kind")+" of error may be a refusal that no guard claims; see below")
	if len(todo) == 0 {
		p.line(green, "Nothing needs action.", "")
		return
	}
	p.line(bold, "Needs action", "")
	for _, text := range todo {
		p.wrap(yellow, "! ", text)
	}
}

var notInName = lazy.Regexp(`[^a-z0-9]+`)

func (p *page) snippet(n int, c doctor.Cluster) {
	kind := "hook"
	if strings.HasPrefix(c.Tool, "mcp__") {
		kind = "mcp_precondition"
	}
	name := strings.Trim(notInName().ReplaceAllString(strings.ToLower(words.Clip(c.Starts, 24)), "-"), "-")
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
