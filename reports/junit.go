package reports

import (
	"bro-audit/metrics/report"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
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

// add adds a case. GitLab shows only the text of a failure, so that starts with the message.
func (suite *junitSuite) add(name string, v report.Verdict, message string, details []string) {
	lines := append([]string{message}, capped(details, 100)...)
	for i := range lines {
		lines[i] = safeLine(Safe(lines[i]))
	}
	text := strings.Join(lines, "\n")

	c := junitCase{Class: "bro-audit", Name: Safe(name)}
	switch v {
	case report.Fail, report.Inconclusive:
		c.Failure = &junitNote{Message: Safe(message), Text: text}
		suite.Failures++
	case report.NotExercised:
		c.Skipped = &junitNote{Message: Safe(message)}
		suite.Skipped++
	default:
		c.Output = text
	}
	suite.Cases = append(suite.Cases, c)
	suite.Tests++
}

// junit has a case for each rule and one for the verdict. So names are unique,
// as GitLab needs, and there is always a case, as Jenkins does.
func (s Style) junit(w io.Writer, r *report.Report) error {
	suite := junitSuite{Name: "bro-audit"}
	suite.add("overall verdict", r.Verdict, r.Headline(), s.notes(r))
	incidents := s.incidents(r)
	for _, rule := range r.Rules {
		var details []string
		for _, i := range incidents {
			if slices.Contains(i.rules, rule.ID) {
				details = append(details, s.place(i.file, i.line)+": "+i.text)
			}
		}
		suite.add(rule.ID, rule.Standing, tally(rule)+": "+rule.Criterion, details)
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
