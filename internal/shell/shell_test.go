package shell_test

import (
	"fmt"
	"strings"
	"testing"

	"bro-audit/internal/shell"
)

// effects words what a script reads (<), writes (>) and removes (-).
func effects(s shell.Script) string {
	var parts []string
	for _, r := range s.Reads {
		parts = append(parts, "<"+r.Path)
	}
	for _, w := range s.Writes {
		parts = append(parts, ">"+w.Path)
	}
	for _, r := range s.Removes {
		parts = append(parts, "-"+r.Path)
	}
	return strings.Join(parts, " ")
}

func TestWhatACommandDoes(t *testing.T) {
	for command, want := range map[string]string{
		"cat a | head -5":   "</p/a",
		"cat a > /dev/null": "",
		"wc -l a":           "",
		"sudo -u me timeout 5 nice -n 3 env X=1 cat a":                            "</p/a",
		"stdbuf -oL flock /tmp/lock cat a":                                        "</p/a",
		"(cd sub; cat a); cat b":                                                  "</p/sub/a </p/b",
		"cd sub && cd - && cat a":                                                 "</p/a",
		"mkdir -p x/y && cd $_ && touch a":                                        ">/p/x/y/a",
		"cd sub; cd /tmp; cat $OLDPWD/a; for _ in b; do cat $_; done":             "</p/sub/a </tmp/b",
		"cat 'a' \"b\" c\\ d ~/e {f,g}":                                           "</p/a </p/b </p/c d <~/e </p/f </p/g",
		"/usr/bin/Python3.12 -c \"open('a', 'w')\"; git mv b c.md":                ">/p/a >/p/c.md -/p/b",
		"pushd sub; popd; echo > a":                                               ">/p/a",
		"for f in a b; do cat $f.md; done":                                        "</p/a.md </p/b.md",
		"show() { cat \"$1\"; }; show a":                                          "</p/$1 </p/a",
		"bash -c 'cd sub && tee a'":                                               ">/p/sub/a",
		"sed -i s/x/y/ a":                                                         ">/p/a",
		"cp a /tmp/b && cat /tmp/b":                                               "</tmp/b </p/a >/tmp/b >/tmp/b/a", // b may be a folder
		"python3 -c \"open('a', 'w').write('x')\"":                                ">/p/a",
		"sd x y a; ed b; patch --dry-run c":                                       ">/p/a >/p/b",
		"cd /tmp; touch $CLAUDE_PROJECT_DIR/a $(git rev-parse --show-toplevel)/b": ">/p/a >/p/b",
		"trap 'cat a' EXIT":                                                       "</p/a",
		"find a -delete":                                                          "-/p/a",
		"rm -rf a b":                                                              "-/p/a -/p/b",
		"echo 'cat a' # cat b":                                                    "",
	} {
		if got := effects(shell.Analyze(command, "/p", nil)); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestACommandPastALimitSaysSo(t *testing.T) {
	doubling, calls := "a=xxxxxxxx", "f0() { ls; }; "
	for i := range 40 {
		calls += fmt.Sprintf("f%d() { f%d; f%[2]d; }; ", i+1, i)
		doubling += "; a=$a$a"
	}
	for name, command := range map[string]string{
		"length":   "echo " + strings.Repeat("x", 300<<10),
		"nesting":  strings.Repeat("$(echo ", 5000) + "x" + strings.Repeat(")", 5000),
		"braces":   "cat " + strings.Repeat("{a,b}", 40),
		"doubling": doubling + "; cat $a",
		"calls":    calls + "f40",
	} {
		if shell.LimitOf(command) == "" {
			t.Errorf("%s: no limit was met", name)
		}
	}
	long := ""
	for i := range 2000 {
		long += fmt.Sprintf("grep -n x src/%d.go | head; ", i)
	}
	if limit := shell.LimitOf(long); limit != "" {
		t.Errorf("a long and plain command: %s", limit)
	}
}

func TestWithoutHeredocs(t *testing.T) {
	for command, want := range map[string]string{
		"echo $((1 << 2))":                                   "echo $((1 << 2))",
		"cat > a <<'E'\nbody\nE\nls":                         "cat > a <<'E'\nE\nls",
		"cat <<-E | wc\n\t$body\n\tE":                        "cat <<-E | wc\n\tE",
		"cat <<A; cat <<B\none\nA\ntwo\nB\n":                 "cat <<A; cat <<B\nA\nB\n",
		"git commit -m \"$(cat <<'E'\nit's\nE\n)\" && ls":    "git commit -m \"$(cat <<'E'\nE\n)\" && ls",
		"bash <<'E'\ncat a <<F\nbody\nF\nE":                  "bash <<'E'\ncat a <<F\nF\nE",
		"cat > a <<E\nnever closed":                          "cat > a <<E\n",
		"node <<'E'\nfs.writeFileSync('a', 'body')\nE":       "node <<'E'\n# digest 9bd4fa7a\nopen('a', 'w')\nE",
		"python3 <<E\nx = 'body'\nopen('a')\nE":              "python3 <<E\n# digest 50784144\nopen('a')\nE",
		"tee sh <<E\nbody\nE":                                "tee sh <<E\nE",
		"python3 <<E\nimport a, b as c\nx = 'from body'\nE":  "python3 <<E\n# digest 50bdfa5d\nimport './a'\nimport './b'\nE",
		"cat <<E\nE\nls":                                     "cat <<E\nE\nls",
		"cat << 'E'\nEE\n E\nE":                              "cat << 'E'\nE",
		"sh <<'E'\ncat a\nE":                                 "sh <<'E'\ncat a\nE",
		"echo \"<<'E'\n\"; cat a; echo \"\nE\n\"":            "echo \"<<'E'\n\"; cat a; echo \"\nE\n\"",
		"ls # && cat <<'E'\nrm a\nE":                         "ls # && cat <<'E'\nrm a\nE",
		"echo \" && cat <<'E'\n\"; rm a; echo \"\nE\n\"":     "echo \" && cat <<'E'\n\"; rm a; echo \"\nE\n\"",
		"echo \\\"\" && cat <<'E'\n\"; rm a; echo \"\nE\n\"": "echo \\\"\" && cat <<'E'\n\"; rm a; echo \"\nE\n\"",
		"cat a | sh <<'E'\nrm a\nE":                          "cat a | sh <<'E'\nrm a\nE",
		"sh -s cat <<'E'\nrm a\nE":                           "sh -s cat <<'E'\nrm a\nE",
		"ls # <<'E'\ncat a\nE":                               "ls # <<'E'\ncat a\nE",
	} {
		if got := shell.WithoutHeredocs(command); got != want {
			t.Errorf("%q: got %q, want %q", command, got, want)
		}
	}
}
