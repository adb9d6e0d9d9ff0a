package jsonscan

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// The texts are mostly plain, so that what is looked for comes at every place of a vector, and after several.
func TestTheSearchesAgreeWithPlainLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		data := bytes.Repeat([]byte("a"), 1+random.IntN(150))
		for range random.IntN(6) {
			pieces := []string{`"`, `\"`, `\\"`, `\\\"`, `\`, `u`, `\u`, "\n", "\x00", "\xa2\xdc"}
			copy(data[random.IntN(len(data)):], pieces[random.IntN(len(pieces))])
		}
		from := 1 + random.IntN(min(len(data), 40))
		data[from-1] = '"'

		quote, either := from, from
		for ; quote < len(data) && data[quote] != '"'; quote++ {
			if data[quote] == '\\' {
				quote++
			}
		}
		if quote >= len(data) {
			quote = -1
		}
		for either < len(data) && data[either] != '\n' && data[either] != 0 {
			either++
		}
		got := [...]int{closingQuote(data, from), IndexEither(data, from, '\n', 0), Raw(data).Index(`\u`), Raw(data).Index(`a\\"`)}
		if want := [...]int{quote, either, bytes.Index(data, []byte(`\u`)), bytes.Index(data, []byte(`a\\"`))}; got != want {
			t.Fatalf("%q from %d: got %v, want %v", data, from, got, want)
		}
	}
}
