package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// Selection sorts and filters the list of blocks or of episodes.
type Selection struct {
	Order   string   // time, cause; for blocks reread, retries; for episodes turns, usd, seconds, blocks
	Endings []string // none means all
	Failing bool
}

func (s *Selection) drops(ending policy.Ending, standing report.Verdict) bool {
	if s.Failing && standing != report.Fail {
		return true
	}
	return len(s.Endings) > 0 && !slices.Contains(s.Endings, string(ending))
}

// Blocks writes the selected blocks of r, as "table" or "json".
func (s *Selection) Blocks(w io.Writer, format string, r *report.Report, style Style) error {
	episodes := indexEpisodes(r)
	list := slices.DeleteFunc(slices.Clone(r.Blocks), func(b *report.Block) bool {
		return s.drops(episodes.endingOf(b), b.Standing)
	})
	slices.Reverse(list)
	slices.SortStableFunc(list, func(a, b *report.Block) int {
		switch s.Order {
		case "reread":
			return policy.Value(b.RereadTokens, 0) - policy.Value(a.RereadTokens, 0)
		case "retries":
			return b.Retries - a.Retries
		case "cause":
			return cmp.Compare(a.Cause, b.Cause)
		}
		return 0
	})
	return writeList(w, format, style, "block", list, func(p *page, shown []*report.Block) {
		tabulate(p, shown, p.blockColumns(episodes)...)
		p.offerStory(shown[0].ID)
	})
}

// Episodes writes the selected episodes of r, as "table" or "json".
func (s *Selection) Episodes(w io.Writer, format string, r *report.Report, style Style) error {
	return writeList(w, format, style, "episode", s.episodes(r), func(p *page, shown []*report.Episode) {
		tabulate(p, shown, p.episodeColumns()...)
		p.line(faint, "Turns, time and dollars (API list prices) are what was spent until it was settled.", "")
		p.offerStory(shown[0].ID)
	})
}

func (s *Selection) episodes(r *report.Report) []*report.Episode {
	list := slices.DeleteFunc(slices.Clone(r.Episodes), func(e *report.Episode) bool {
		return s.drops(e.Ending, e.Standing)
	})
	slices.Reverse(list)
	slices.SortStableFunc(list, func(a, b *report.Episode) int {
		switch s.Order {
		case "turns":
			return b.Turns - a.Turns
		case "usd":
			return cmp.Compare(policy.Value(b.USD, -1), policy.Value(a.USD, -1))
		case "seconds":
			return cmp.Compare(policy.Value(b.Seconds, -1), policy.Value(a.Seconds, -1))
		case "blocks":
			return len(b.Blocks) - len(a.Blocks)
		case "cause":
			return cmp.Compare(a.Cause, b.Cause)
		}
		return 0
	})
	return list
}

// Hooks writes the hooks of r, as "table" or "json".
func Hooks(w io.Writer, format string, r *report.Report, style Style) error {
	return writeList(w, format, style, "hook", r.Hooks, func(p *page, shown []report.Hook) {
		tabulate(p, shown, p.hookColumns()...)
		p.wrap(faint, "", "Transcripts leave out most quiet successes, so Time is at least that much.")
		for _, h := range shown {
			if command := inlineCommand(h); command != "" {
				p.wrap(faint, h.Hook+" runs  ", words.Clip(strings.Join(strings.Fields(command), " "), 3*width))
			}
		}
	})
}

// Advice writes the advice of r as "table" or "json", or its permission rules as Claude Code's "settings".
func Advice(w io.Writer, format string, r *report.Report, style Style) error {
	if format == "settings" {
		return JSON(w, settingsOf(capped(r.Advice, style.Limit)))
	}
	return writeList(w, format, style, "change", r.Advice, func(p *page, shown []report.Advice) {
		for i, a := range shown {
			p.advice(i+1, a)
		}
		for _, note := range adviceNotes(shown) {
			p.wrap(plain, "", note)
		}
		p.wrap(faint, "", "Nothing was applied. An episode costs what was spent until it was settled, at API list prices.")
		if len(settingsOf(shown).Permissions.Allow) > 0 {
			const label = "The rules, to paste: "
			p.line(faint, label, p.suggest("advise --format settings", width-len(label)))
		}
	})
}

func (p *page) advice(n int, a report.Advice) {
	p.wrap(bold, fmt.Sprintf("%d. %s  ", n, a.Kind), strings.TrimSuffix(adviceName(a)+dot+worth(a), dot))
	p.wrap(faint, "   Why     ", a.Evidence)
	if call := p.gotThrough(a); call != "" {
		p.wrap(faint, "   Call    ", call)
	}
	if a.Kind == report.AllowRule { // A rule stays on one line, to be copied.
		p.line(green, "   Change  ", change(a))
	} else {
		p.wrap(green, "   Change  ", change(a))
	}
	p.blank()
}

// writeList writes as much of a list as the style allows: as a JSON array, or as draw does.
func writeList[T any](w io.Writer, format string, style Style, thing string, list []T, draw func(*page, []T)) error {
	shown := capped(list, style.Limit)
	if format == "json" {
		return JSON(w, append([]T{}, shown...))
	}
	return style.print(w, func(p *page) {
		if len(list) == 0 {
			p.line(plain, "No "+thing+" to show.", "")
			return
		}
		p.wide = 132
		draw(p, shown)
		if len(shown) < len(list) {
			p.line(faint, fmt.Sprintf("%d of %s; --limit 0 shows all.", len(shown), words.Count(len(list), thing)), "")
		}
	})
}
