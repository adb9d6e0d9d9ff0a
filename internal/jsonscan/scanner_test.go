package jsonscan

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

// wellFormed reads data the way a caller does, member by member.
func wellFormed(data []byte) bool {
	s := New(data)
	var value func()
	value = func() {
		switch s.Peek() {
		case '{':
			for range s.Members() {
				value()
			}
		case '[':
			for range s.Items() {
				value()
			}
		default:
			s.Raw()
		}
	}
	value()
	n, ok := s.End()
	return ok && len(bytes.Trim(data[n:], " \t\r\n")) == 0
}

// FuzzAgreesWithEncodingJSON holds the scanner to the standard library, but for
// its leniency inside strings.
func FuzzAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`{}`, `[]`, `{"a":[1,-2.5e+3,true,null,{"b":"c"}]}`, ` { "a" : 1 , "b" : [ ] } `, `{"a":1,}`, `[1,]`, `{"a" 1}`, `{"a":}`,
		`{a:1}`, `[01]`, `[1.]`, `[-]`, `[tru]`, `{"a":1]`, `{"a":"b`, `{"a":"b\"}`, `{"a":"b\\"}`, `{"t\u0079pe":"a long enough value"}`,
		`"\ud83d\ude00 \ud83d \u00e9\u0000\n\/\\u0041"`, `"a text of more than sixteen bytes\n, with \"quotes\", a \\ and \u2192"`, `{"a":1}{`,
		`"\\\u005c\\\\u00e9\\\ud83d\\ude00, and then some more than thirty-two plain bytes \ud83d\u0041"`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s := New(data)
		v := s.Raw()
		skipped := v != nil && len(bytes.Trim(data, " \t\r\n")) == len(v)
		valid, strict := json.Valid(data), !bytes.ContainsFunc(data, func(r rune) bool { return r < ' ' || r == '\\' })
		if read := wellFormed(data); read != skipped || read != valid && (valid || strict) && len(data) < MaxDepth {
			t.Fatalf("%q: read %v, skipped %v, encoding/json %v", data, read, skipped, valid)
		}
		got, size := v.Text(), v.TextSize()
		var want string
		if v.IsString() && utf8.Valid(data) && json.Unmarshal(data, &want) == nil {
			if got != want || size != len(want)-strings.Count(want, `\`) {
				t.Fatalf("%q: text %q of size %d, want %q", data, got, size, want)
			}
		}
	})
}

func TestSizeIgnoresHowATextIsEscaped(t *testing.T) {
	for _, spellings := range [][]string{
		{`"a→b"`, `"a\u2192b"`},
		{`"C:\\tmp\\é and a line\nbreak <"`, `"C:\\tmp\\\u00e9 and a line\u000abreak \u003c"`},
	} {
		if a, b := Raw(spellings[0]).TextSize(), Raw(spellings[1]).TextSize(); a != b {
			t.Errorf("%s has size %d, and %s %d", spellings[0], a, spellings[1], b)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	for depth, want := range map[int]bool{MaxDepth: true, MaxDepth + 1: false} {
		if got := wellFormed([]byte(strings.Repeat("[", depth) + strings.Repeat("]", depth))); got != want {
			t.Errorf("depth %d: well formed is %v", depth, got)
		}
	}
}

func TestAnotherTypeIsAMismatchButNullIsNot(t *testing.T) {
	for text, want := range map[string]bool{`7`: false, `7.0`: false, `null`: false, `"7"`: true, `7.5`: true, `-7`: true, `[7]`: true} {
		s := New([]byte(text))
		s.Count()
		if s.Mismatch != want {
			t.Errorf("%s as a count: mismatch is %v", text, s.Mismatch)
		}
	}
}
