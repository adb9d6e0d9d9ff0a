package timestamp

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	want := time.Date(2026, 5, 17, 9, 30, 0, 250e6, time.UTC)
	for _, text := range []string{
		"2026-05-17T09:30:00.250Z", "2026-05-17 09:30:00.250000+00:00", "2026-05-17T11:30:00.25+0200",
		"2026-05-17 04:30:00.25-05", "2026-05-17T11:30:00.25 +0200", "2026-05-17 09:30:00.250000999", "1779010200250",
	} {
		if got := Parse(text); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
	for _, text := range []string{"", "05/06/2026 09:30", "2026-05-17", "0001-01-01T00:00:00Z", "1779010200"} {
		if got := Parse(text); !got.IsZero() {
			t.Errorf("%s: got %s, want no time", text, got)
		}
	}
}
