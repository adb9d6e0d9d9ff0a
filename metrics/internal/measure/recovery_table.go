package measure

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// Skill is a plugin's recovery skill.
type Skill struct {
	Path     string
	Markdown []byte
}

// row is a row of the recovery table, without its column of what not to do.
type row struct {
	line  int
	cells []string
}

var (
	forbiddingColumn = lazy.Regexp(`(?i)\b(not|never|avoid|don.?t)\b`)
	sentenceEnd      = lazy.Regexp(`[.!?;]\s`)
	consulting       = lazy.Regexp(`(?i)\b(read|consult|check|see|look|load|review|open|refer|recall|follow|per|cat)\b`)
	feedbackMemory   = lazy.Regexp(`(?i)\bfeedback[ -](memor(y|ies)|files?)\b`)
	pathWord         = lazy.Regexp(`[\w./~*<>-]+`)
)

// recoveryTable is whether a skill has a full recovery table, and nothing that works against it.
var recoveryTable = Measure{
	Unit:      Files,
	Criterion: func(Rule) string { return "the skill has a full recovery table" },
	Survey: func(r Rule, e Evidence) *Result {
		if e.Skill == nil {
			return nil
		}
		doc := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(e.Skill.Markdown))
		heading, section := e.Skill.section(doc)
		return &Result{Judged: 1, Findings: append(e.Skill.checkTable(r, heading, section), e.Skill.checkProse(r.Policy, doc, section)...)}
	},
}

// checkProse warns of each sentence outside the recovery section that sends the agent to a feedback memory.
func (s *Skill) checkProse(p *policy.Policy, doc ast.Node, section []ast.Node) (findings []Finding) {
	_ = ast.Walk(doc, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // it returns no error
		if slices.Contains(section, node) || node.Kind() == ast.KindHTMLBlock {
			return ast.WalkSkipChildren, nil
		}
		if !entering || node.Type() != ast.TypeBlock {
			return ast.WalkContinue, nil
		}
		for _, sentence := range sentenceEnd().Split(s.source(node), -1) {
			verb, no := consulting().FindStringIndex(sentence), forbiddingColumn().FindStringIndex(sentence)
			if verb == nil || no != nil && no[0] < verb[0] && !strings.Contains(sentence[no[0]:verb[0]], ",") {
				continue
			}
			if name := cmp.Or(feedbackFile(p, sentence), feedbackMemory().FindString(sentence)); name != "" {
				message := "outside the table, this sends the agent to " + name
				findings = append(findings, Finding{Level: policy.Warn, Line: s.line(node), Message: message})
			}
		}
		return ast.WalkContinue, nil
	})
	return findings
}

func (s *Skill) checkTable(r Rule, heading *ast.Heading, section []ast.Node) (findings []Finding) {
	p := r.Policy
	found := func(line int, format string, args ...any) {
		findings = append(findings, Finding{Level: r.Level, Line: line, Message: fmt.Sprintf(format, args...)})
	}
	if heading == nil {
		found(1, "there is no section %q; `bro-audit policy table` prints one", report.RecoveryHeading)
		return findings
	}

	var rows []row
	for _, node := range section {
		if html, ok := node.(*ast.HTMLBlock); ok && html.HTMLBlockType == ast.HTMLBlockType2 {
			continue // a comment
		}
		if table, ok := node.(*tables.Table); ok {
			rows = append(rows, s.rows(table)...)
		} else {
			found(s.line(node), "the section has prose; it must be a table and nothing else")
		}
	}
	if len(rows) == 0 {
		found(s.line(heading), "the section has no table")
		return findings
	}

	for _, route := range p.Recoveries() {
		if !slices.ContainsFunc(rows, func(r row) bool { return r.covers(route) }) {
			found(s.line(heading), "no row covers route %s: its first cell names one of %s, and a later one %s",
				route.Name, strings.Join(route.SeesWords, ", "), strings.Join(route.DoWords, " or "))
		}
	}
	for _, row := range rows {
		if name := feedbackFile(p, strings.Join(row.cells, " ")); name != "" {
			found(row.line, "this row sends the agent to the feedback file %s", name)
		} else if !slices.ContainsFunc(row.cells[1:], func(cell string) bool { return cell != "" }) {
			found(row.line, "this line is prose, or a row that says nothing to do") // text right below a table joins it
		}
	}
	return findings
}

// section returns the heading, and what stands under it.
func (s *Skill) section(doc ast.Node) (heading *ast.Heading, nodes []ast.Node) {
	for node := doc.FirstChild(); node != nil; node = node.NextSibling() {
		h, isHeading := node.(*ast.Heading)
		switch {
		case heading == nil:
			if isHeading && containsFold(s.source(h), report.RecoveryHeading) {
				heading = h
			}
		case isHeading && h.Level <= heading.Level:
			return heading, nodes
		case node.Kind() != ast.KindThematicBreak:
			nodes = append(nodes, node)
		}
	}
	return heading, nodes
}

func (s *Skill) rows(table *tables.Table) (rows []row) {
	header := table.FirstChild()
	for node := header.NextSibling(); node != nil; node = node.NextSibling() {
		r := row{line: s.line(node)}
		title := header.FirstChild()
		for cell := node.FirstChild(); cell != nil && title != nil; cell, title = cell.NextSibling(), title.NextSibling() {
			if len(r.cells) == 0 || !forbiddingColumn().MatchString(s.source(title)) {
				r.cells = append(r.cells, s.source(cell))
			}
		}
		rows = append(rows, r)
	}
	return rows
}

func (s *Skill) source(node ast.Node) string {
	return strings.TrimSpace(strings.NewReplacer(`\_`, "_", `\|`, "|").Replace(string(node.Lines().Value(s.Markdown))))
}

func (s *Skill) line(node ast.Node) int {
	for node.Lines().Len() == 0 && node.HasChildren() {
		node = node.FirstChild()
	}
	if node.Lines().Len() == 0 {
		return 1
	}
	return 1 + bytes.Count(s.Markdown[:node.Lines().At(0).Start], []byte("\n"))
}

func (r row) covers(route policy.Route) bool {
	mentions := func(cell, whole string, words []string) bool {
		return containsFold(cell, whole) || slices.ContainsFunc(words, func(word string) bool {
			for piece := range strings.SplitSeq(word, "*") {
				if !containsFold(cell, piece) {
					return false
				}
			}
			return true
		})
	}
	return mentions(r.cells[0], route.Sees, route.SeesWords) && mentions(strings.Join(r.cells[1:], " "), route.Do, route.DoWords)
}

func feedbackFile(p *policy.Policy, text string) string {
	i := slices.IndexFunc(p.Sets, func(s policy.Set) bool { return s.Name == "feedback" })
	if i < 0 {
		return ""
	}
	set := &p.Sets[i]
	for _, word := range pathWord().FindAllString(text, -1) {
		word = strings.Trim(word, ".*<>")
		for _, name := range []string{word, word + ".md"} { // memories go by their names too
			if set.Has(shell.Read{Path: name}, func() string { return set.FrontMatter }) == policy.Member {
				return word
			}
		}
	}
	return ""
}

func containsFold(s, part string) bool {
	return strings.Contains(strings.ToLower(s), strings.ToLower(part))
}
