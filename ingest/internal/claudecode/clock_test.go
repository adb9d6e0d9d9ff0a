package claudecode

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestTimestamps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var c clock
	for range 20_000 {
		text := []byte("2026-05-11T09:59:07.250Z")
		for range random.IntN(3) {
			const marks = "0123456789:.Z+ "
			text[random.IntN(len(text))] = marks[random.IntN(len(marks))]
		}
		want, err := time.Parse(time.RFC3339Nano, string(text))
		if err != nil || want.Year() < 1970 {
			want = time.Time{}
		}
		if got := c.timeOf(string(text)); got != want.UTC() {
			t.Fatalf("%s: got %v, want %v", text, got, want)
		}
	}
	for text, want := range map[string]string{
		"2026-05-11T11:00:00.1234567+02:00": "2026-05-11T09:00:00.123456Z", "": "0001-01-01T00:00:00Z", "9999-01-01T00:00:00.000Z": "0001-01-01T00:00:00Z",
	} {
		if got := c.timeOf(text).Format(time.RFC3339Nano); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
