package shell_test

import (
	"strings"
	"testing"

	"bro-audit/internal/shell"
)

func TestWhichPiecesAStatusVouchesFor(t *testing.T) {
	for line, want := range map[string]string{
		"a x":                            "a x",
		"a && b && c":                    "a,b,c",
		"a; b":                           "b",
		"a | b":                          "b",
		"a || b":                         "",
		"a || b && c":                    "c",
		"a || exit 1; b":                 "a,b",
		"a || exit 0; b":                 "",
		"! a":                            "",
		"a &":                            "",
		"(a && b) 2>&1":                  "a,b",
		"{ a; b; }":                      "b",
		"time a":                         "a",
		"if a; then b; fi":               "",
		"for i in 1 2; do a; done":       "a",
		"for i in $list; do a; done":     "",
		"f() { a; }":                     "",
		"url=$(a)":                       "a",
		`a "$(b)" c`:                     `a "$_" c`,
		"set -e; a; b && c; d | e; f":    "set -e,a,e,f",
		"set -e; set +e; a; b":           "set -e,b",
		"set -o pipefail; a | b":         "a,b",
		"set -o pipefail && a | b":       "set -o pipefail,a,b",
		"set -euo pipefail\na | b\nc":    "set -euo pipefail,a,b,c",
		"a -F - <<'EOF'\nb || c\nEOF":    "a -F -",
		"a \"$(b <<'EOF'\nc\nEOF\n)\" d": `a "$_" d`,
	} {
		pieces, ok := shell.Pieces(line)
		var vouched []string
		for _, piece := range pieces {
			if piece.Vouched {
				vouched = append(vouched, piece.Text)
			}
		}
		if got := strings.Join(vouched, ","); !ok || got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
	if _, ok := shell.Pieces("a 'b"); ok {
		t.Error("an open quote was parsed")
	}
}
