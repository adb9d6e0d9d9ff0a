// Package timestamp reads the times in transcripts and audit logs, also after a script or a database has written
// them again. A text goes in, and a time in UTC comes out.
package timestamp

import (
	"strconv"
	"strings"
	"time"
)

var layouts = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07",
	"2006-01-02T15:04:05 Z0700", "2006-01-02T15:04:05 Z07:00", "2006-01-02T15:04:05",
}

// Parse takes a date and a time, in UTC unless an offset follows, or Unix milliseconds. It returns
// the time at the store's precision, or zero if text is in no such form or has an impossible year.
func Parse(text string) time.Time {
	if len(text) > len(time.DateOnly) && text[len(time.DateOnly)] == ' ' {
		text = strings.Replace(text, " ", "T", 1)
	}
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil && t.Year() >= 1970 && t.Year() < 9999 {
			return t.UTC().Truncate(time.Microsecond)
		}
	}
	if ms, err := strconv.ParseInt(text, 10, 64); err == nil && ms > 1e11 && ms < 1e14 {
		return time.UnixMilli(ms).UTC()
	}
	return time.Time{}
}
