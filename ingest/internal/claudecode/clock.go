package claudecode

import (
	"strings"
	"time"
)

// clock reads timestamps. Most are of the same hour as the one before, which it does not parse again.
type clock struct {
	hourText string // such as 2026-05-11T09:
	hour     time.Time
}

// read returns a time at the store's precision, or zero for one that cannot be.
func (c *clock) read(text string) time.Time {
	const hourSize = len("2006-01-02T15:")
	since, isUsual := sinceHour(text[min(len(text), hourSize):])
	if isUsual && text[:hourSize] == c.hourText {
		return c.hour.Add(since)
	}
	t, _ := time.Parse(time.RFC3339Nano, text)
	if t.Year() < 1970 || t.Year() >= 9999 {
		return time.Time{}
	}
	if t = t.UTC().Truncate(time.Microsecond); isUsual {
		c.hourText, c.hour = strings.Clone(text[:hourSize]), t.Add(-since)
	}
	return t
}

// sinceHour reads the end of a timestamp as the CLI writes it: 04:05.678Z.
func sinceHour(s string) (since time.Duration, ok bool) {
	if len(s) != 10 || s[0] > '5' || s[2] != ':' || s[3] > '5' || s[5] != '.' || s[9] != 'Z' {
		return 0, false
	}
	milliseconds := 0
	for i, worth := range [...]int{600_000, 60_000, 0, 10_000, 1000, 0, 100, 10, 1} {
		digit := s[i] - '0'
		if milliseconds += int(digit) * worth; digit > 9 && worth > 0 {
			return 0, false
		}
	}
	return time.Duration(milliseconds) * time.Millisecond, true
}
