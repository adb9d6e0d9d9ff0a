package jsonscan

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// The texts are mostly plain, so that what is looked for comes at every place of a vector, and after several.
func TestTheSearchesAgreeWithPlainLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		data := bytes.Repeat([]byte("a"), 1+random.IntN(150<<random.IntN(3)))
		for range random.IntN(6) {
			pieces := []string{`"`, `\"`, `\\"`, `\\\"`, `\`, `u`, `\u`, "\n", "\x00", "\t", "\\\n", "\xa2\xdc"}
			copy(data[random.IntN(len(data)):], pieces[random.IntN(len(pieces))])
		}
		from := 1 + random.IntN(min(len(data), 40))
		data[from-1] = '"'

		end := func(oneLine bool) int {
			for i, escaped := from, false; i < len(data) && (!oneLine || data[i] != '\n' && data[i] != 0); i++ {
				if data[i] == '"' && !escaped {
					return i
				}
				escaped = data[i] == '\\' && !escaped
			}
			return -1
		}
		scan := func(oneLine bool) int {
			s := Scanner{data: data, pos: from - 1, OneLine: oneLine}
			if text := s.String(); s.broken > 0 || text != Raw(data[from-1:s.pos]).Text() {
				return -1
			}
			return s.pos - 1
		}
		got := [...]int{scan(false), scan(true), Raw(data).Index(`\u`), Raw(data).Index(`a\\"`)}
		if want := [...]int{end(false), end(true), bytes.Index(data, []byte(`\u`)), bytes.Index(data, []byte(`a\\"`))}; got != want {
			t.Fatalf("%q from %d: got %v, want %v", data, from, got, want)
		}
	}
}
