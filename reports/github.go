package reports

import (
	"bro-audit/internal/words"
	"bro-audit/metrics/report"
	"fmt"
	"io"
	"strings"
)

// annotations writes GitHub workflow commands. A step shows only ten of each level.
func (s Style) annotations(w io.Writer, r *report.Report) error {
	const perLevel = 10
	var out strings.Builder
	data := strings.NewReplacer("%", "%25")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	count := map[string]int{}
	annotate := func(level, title, file string, line int, message string) {
		count[level]++
		if count[level] > perLevel {
			return
		}
		place := ""
		if file != "" {
			place = fmt.Sprintf("file=%s,line=%d,", property.Replace(Safe(file)), max(line, 1))
		}
		// Safe leaves no CR or LF to escape.
		message = data.Replace(Safe(words.Clip(message, 2000)))
		fmt.Fprintf(&out, "::%s %stitle=%s::%s\n", level, place, property.Replace(Safe(title)), message)
	}

	if r.Verdict == report.Pass {
		annotate("notice", "bro-audit", "", 0, r.Headline())
	} else {
		annotate("error", "bro-audit", "", 0, r.Headline())
	}
	for _, i := range s.incidents(r) {
		level := "warning"
		if i.failed && r.Verdict == report.Fail { // A failure within the allowed rate is no error.
			level = "error"
		}
		annotate(level, "bro-audit "+i.title, i.file, i.line, i.text)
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
