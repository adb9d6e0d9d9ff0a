package reports

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"bro-audit/internal/words"
	"bro-audit/metrics/report"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string     `xml:"classname,attr"`
	Name    string     `xml:"name,attr"`
	Failure *junitNote `xml:"failure"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// junit has a case for each rule and one for the verdict. So names are unique,
// as GitLab needs, and there is always a case, as Jenkins does.
func (s Style) junit(w io.Writer, r *report.Report) error {
	suite := junitSuite{Name: "bro-audit", Tests: 1 + len(r.Rules)}
	add := func(name string, v report.Verdict, message string, details []string) {
		for i := range details {
			details[i] = safeLine(Safe(details[i]))
		}
		c, text := junitCase{Class: "bro-audit", Name: Safe(name)}, strings.Join(details, "\n")
		switch v {
		case report.Fail, report.Inconclusive:
			c.Failure, suite.Failures = &junitNote{Safe(message), text}, suite.Failures+1
		case report.NotExercised:
			c.Skipped, suite.Skipped = &junitNote{Message: Safe(message)}, suite.Skipped+1
		default:
			c.Output = strings.TrimSpace(Safe(message) + "\n" + text)
		}
		suite.Cases = append(suite.Cases, c)
	}
	add("overall verdict", r.Verdict, r.Headline(), capped(s.notes(r), 100))
	blocks, findings, story := flagged(r), latestFindings(r), s.teller(r)
	for _, rule := range r.Rules {
		var details []string
		for _, b := range blocks {
			if slices.Contains(b.FailedRules, rule.ID) || slices.Contains(b.WarnedRules, rule.ID) {
				details = append(details, s.place(b.File, b.Line)+": "+story(b))
			}
		}
		for _, f := range findings {
			if f.Rule == rule.ID {
				details = append(details, s.place(f.File, f.Line)+": "+s.finding(f))
			}
		}
		add(rule.ID, rule.Standing, tally(rule)+": "+rule.Criterion, capped(details, 100))
	}

	doc, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, doc)
	}
	return err
}

// annotations writes GitHub workflow commands. A step shows only ten of each level.
func (s Style) annotations(w io.Writer, r *report.Report) error {
	const perLevel = 10
	var out strings.Builder
	data := strings.NewReplacer("%", "%25")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	count := map[string]int{}
	annotate := func(level, title, file string, line int, message string) {
		if count[level]++; count[level] > perLevel {
			return
		}
		place := ""
		if file != "" {
			place = fmt.Sprintf("file=%s,line=%d,", property.Replace(Safe(file)), max(line, 1))
		}
		// Safe leaves no CR or LF to escape.
		fmt.Fprintf(&out, "::%s %stitle=%s::%s\n", level, place, property.Replace(Safe(title)), data.Replace(Safe(words.Clip(message, 2000))))
	}
	levelOf := func(failed bool) string {
		if failed && r.Verdict == report.Fail { // a failure within the allowed rate is no error
			return "error"
		}
		return "warning"
	}

	if r.Verdict == report.Pass {
		annotate("notice", "bro-audit", "", 0, r.Headline())
	} else {
		annotate("error", "bro-audit", "", 0, r.Headline())
	}
	story := s.teller(r)
	for _, b := range flagged(r) {
		annotate(levelOf(len(b.FailedRules) > 0), "bro-audit "+broken(b), b.File, b.Line, story(b))
	}
	for _, f := range latestFindings(r) {
		annotate(levelOf(f.Level == report.Fail), "bro-audit "+f.Rule, f.File, f.Line, s.finding(f))
	}
	for _, note := range s.notes(r) {
		annotate("warning", "bro-audit", "", 0, note)
	}
	if more := max(0, count["error"]-perLevel) + max(0, count["warning"]-perLevel); more > 0 {
		annotate("notice", "bro-audit", "", 0, words.Count(more, "more annotation")+" did not fit; see the step summary")
	}
	_, err := io.WriteString(w, out.String())
	return err
}
