package words_test

import (
	"testing"

	"bro-audit/internal/words"
)

func TestFigures(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{words.Duration(9.94), "9.9 s"},
		{words.Duration(89), "89 s"},
		{words.Duration(90), "1.5 min"},
		{words.Duration(99 * 60), "99 min"},
		{words.Duration(100 * 60), "1 h 40 min"},
		{words.Duration(2*3600 - 1), "2 h"},
		{words.Seconds(nil), "?"},
		{words.Dollars(new(1234.999)), "$1,235.00"},
		{words.Dollars(new(0.004)), "<$0.01"},
		{words.Times(2), "twice"},
		{words.Times(1200), "1,200 times"},
		{words.Count(2, "retry"), "2 retries"},
		{words.Count(2, "bypass"), "2 bypasses"},
		{words.Clip("größer", 4), "grö…"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
