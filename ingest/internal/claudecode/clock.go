package claudecode

import "time"

// clock reads timestamps. Most are in the same hour as the one before, which it does not parse again.
type clock struct {
	hour  string // as it was written: 2026-05-11T09:
	start int64  // of that hour, in Unix seconds
}

// timeOf returns a time at the store's precision, or zero for one that cannot be.
func (c *clock) timeOf(timestamp string) time.Time {
	const hourSize = len("2026-05-11T09:")
	usual := len(timestamp) == len("2026-05-11T09:59:07.250Z") && timestamp[len(timestamp)-1] == 'Z'
	if usual && timestamp[:hourSize] == c.hour {
		rest := timestamp[hourSize:]
		minute, second, milli := decimal(rest[:2]), decimal(rest[3:5]), decimal(rest[6:9])
		if minute < 60 && second < 60 && milli < 1000 && rest[2] == ':' && rest[5] == '.' {
			return time.Unix(c.start+60*minute+second, milli*1e6).UTC()
		}
	}
	t, _ := time.Parse(time.RFC3339Nano, timestamp)
	if year := t.Year(); year < 1970 || year >= 9999 {
		return time.Time{}
	}
	if usual && timestamp[hourSize-1] == ':' {
		c.hour, c.start = keep(timestamp[:hourSize]), t.Truncate(time.Hour).Unix()
	}
	return t.UTC().Truncate(time.Microsecond)
}

// decimal returns 1000 or more for what is not three digits or fewer.
func decimal(digits string) (n int64) {
	for i := range len(digits) {
		if n = 10*n + int64(digits[i]-'0'); digits[i]-'0' > 9 {
			return 1000
		}
	}
	return n
}
