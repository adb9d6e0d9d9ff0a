package jsonscan

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func readCounts(s *Scanner) (c Counts) {
	for key := range s.Members() {
		switch key {
		case "a":
			c[0] = s.Count()
		case "b":
			c[1] = s.Count()
		case "inner":
			c[2] = readCounts(s)[0]
		}
	}
	return c
}

func TestFormsChangeNothing(t *testing.T) {
	shapes := []string{
		`{"a":#,"b":#}`, `{"b":#,"a":#}`, `{"a":#,"x":#,"inner":{"b":#,"a":#}}`, `{ "a" : # , "b":	#}`, `{"a":#,"a":#}`,
		`{"x":"at 12:# or #","list":[#, #],"b":#}`, "{\n\"a\":#}", `{"a":#`, `{"a":#}`, `{}`, `null`, `#`,
		`{` + strings.Repeat(`"x":#,`, maxBlanks) + `"a":#}`,
	}
	odd := []string{"0", "007", "1.0", "1.5", "2e3", "-4", "null", `"9"`, "", "1234567890123456"}
	random := rand.New(rand.NewPCG(1, 2))
	var forms Forms
	matched := 0
	for range 20000 {
		text := shapes[random.IntN(len(shapes))]
		for strings.Contains(text, "#") {
			number := "98765"[random.IntN(5):]
			if random.IntN(8) == 0 {
				number = odd[random.IntN(len(odd))]
			}
			text = strings.Replace(text, "#", number, 1)
		}
		plain, formed := New([]byte(text+",1")), New([]byte(text+",1"))
		plain.OneLine = random.IntN(2) == 0
		formed.OneLine = plain.OneLine
		read := false
		want, got := readCounts(&plain), forms.Read(&formed, func(s *Scanner) Counts { read = true; return readCounts(s) })
		if got != want || formed.pos != plain.pos || formed.broken != plain.broken || formed.Mismatch != plain.Mismatch {
			t.Fatalf("%s: got %v and %+v, want %v and %+v", text, got, formed, want, plain)
		}
		if !read {
			matched++
		}
	}
	if matched < 2000 {
		t.Errorf("only %d objects were known by their form", matched)
	}
}
