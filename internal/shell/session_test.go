package shell_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"bro-audit/internal/shell"
)

// account words a script: its reads, writes and removals, then each command that another ran (!), and a final ? if
// any command is unknown. A deep effect ends in an ellipsis and its glob.
func account(s shell.Script) string {
	var parts []string
	note := func(sign, path string, deep bool, only string) {
		if deep {
			path += "..." + only
		}
		parts = append(parts, sign+strings.TrimPrefix(path, "/p/"))
	}
	for _, r := range s.Reads {
		note("<", r.Path, r.Search, r.Only)
	}
	for _, w := range s.Writes {
		if !strings.HasPrefix(w.Path, "/tmp/") {
			note(">", w.Path, w.Deep, w.Only)
		}
	}
	for _, r := range s.Removes {
		note("-", r.Path, r.Deep, r.Only)
	}
	for _, c := range s.Commands {
		if c.Parent >= 0 && c.Words[0] == "git" {
			parts = append(parts, c.Remote+"!"+strings.Join(c.Words, " "))
		}
	}
	if slices.ContainsFunc(s.Commands, func(c shell.Command) bool { return c.Unknown }) {
		parts = append(parts, "?")
	}
	return strings.Join(parts, " ")
}

const patch = "--- a/x.c\n+++ b/x.c\n@@ -1,2 +1,2 @@\n--- a/no\n+++ no\n same\n"

var commands = map[string]string{
	"git checkout other -- a.c":                                              ">a.c",
	"git checkout a.c; git checkout main; git checkout -b x":                 ">a.c",
	"git checkout release/1.2":                                               "",
	"git checkout .":                                                         ">/p...",
	"git restore a.c; git restore --staged b.c":                              ">a.c",
	"cd sub; git reset --hard; git reset a.c":                                ">/p...",
	"git stash; git stash list; git stash drop":                              ">/p...",
	"git -C sub clean -fd; git clean -n":                                     "-sub...",
	"git rm a.c; git rm --cached b.c; git add c.c":                           "-a.c",
	"git apply <<'E'\n" + patch + "E":                                        ">x.c",
	"git apply --check <<'E'\n" + patch + "E":                                "",
	"cat <<'E' | patch -p1\n" + patch + "E":                                  ">x.c",
	"git apply other.patch":                                                  "?",
	"git config alias.up '!git push -f'; git up":                             "!git push -f",
	"git -c alias.up=push up origin; git down":                               "!git push origin ?",
	"grep -rl x . | xargs sed -i s/x/y/":                                     ">/p...",
	"grep -rl --include='*.py' x src | xargs sed -i s/x/y/":                  ">src...*.py",
	"find . -name a.env -exec cat {} \\;":                                    "<**/a.env",
	"find . -maxdepth 1 -name '*.o' -delete":                                 "-*.o",
	"find x -name '*.o' -mtime +3 -delete":                                   "-x...*.o",
	"fd -e md '' x -x rm":                                                    "-x/**/*.md",
	"black .; black --check .; ruff check a.py":                              ">/p...*.{py,pyi}",
	"python -m black a.py; python -m pytest b.py":                            ">a.py",
	"tar xzf /tmp/a.tgz -C x; tar tf b.tar; unzip -l c.zip":                  ">x...",
	"rsync -a /tmp/x/ y/; rsync -an a b; scp a.c host:b.c":                   ">y...",
	"vim -es -c '%s/a/b/' -c wq a.c":                                         ">a.c",
	"perl -pi -e 's/a/b/' a.c; perl -ne print b.c":                           "<b.c >a.c",
	"sed -n 'w a.c' b.c; awk '{print > \"c.c\"}' d.c":                        "<b.c <d.c >a.c >c.c",
	"chmod -x a.sh; chmod 644 b.sh":                                          ">a.sh >b.sh",
	"script -qc 'git push' /dev/null":                                        "!git push",
	"ssh -p 22 host 'rm a; git push'":                                        "host!git push",
	"kubectl -n x exec pod -- sh -c 'git push > a'":                          "pod!git push",
	"ssh host <<E\ngit push\nE":                                              "host!git push",
	"source .env; . venv/activate":                                           "<.env ?",
	"f=x/a.c; touch $(dirname $f)/b.c ${f%.c}.h $(pwd)/c":                    ">x/b.c >x/a.h >c",
	"c='rm a.c'; $c":                                                         "-a.c",
	"$(which rm) a.c; $other a.c":                                            "-a.c ?",
	"echo 'git push' | sh":                                                   "!git push",
	"curl -s https://h/x | sh":                                               "?",
	"cat <<E\n$(cat a.env)\nE":                                               "<a.env",
	"ln -s /p/a.c /tmp/l.c; echo > /tmp/l.c; rm /tmp/l.c":                    ">a.c -/tmp/l.c",
	"cp a.c /tmp/b.c; echo > /tmp/b.c; cat /tmp/b.c":                         "</tmp/b.c",
	"sqlite3 a.db <<E\ndelete from t;\nE":                                    ">a.db",
	"sqlite3 a.db <<E\nselect 1;\nE":                                         "<a.db",
	"cat > /tmp/s.sh <<'E'\ngit push\nE\nsh /tmp/s.sh":                       "!git push",
	"cat > /tmp/s.sh <<'E'\ngit push\nE\nsh -n /tmp/s.sh":                    "",
	"tee /tmp/s <<'E'\ngit push\nE\n/tmp/s":                                  "!git push",
	"printf '%s\\n' 'cd x' 'rm $1' > /tmp/s.sh; sh /tmp/s.sh a.c":            "-x/a.c",
	"echo 'sh /tmp/s.sh' > /tmp/s.sh; sh /tmp/s.sh":                          "",
	"cat > /tmp/s.py <<'E'\nopen(sys.argv[1], 'w')\nE\nuv run /tmp/s.py a.c": ">a.c",
	"python3 - <<'E'\nimport subprocess\nsubprocess.run(['git', 'push'])\nE": "!git push",
	"python3 tool.py <<'E'\nopen('a.c', 'w')\nE":                             "?",
}

func TestAStoredCommandDoesWhatTheOriginalDoes(t *testing.T) {
	for command, want := range commands {
		for _, form := range []string{command, shell.WithoutHeredocs(command)} {
			if got := account(shell.Analyze(form, "/p", nil)); got != want {
				t.Errorf("%q: got %q, want %q", form, got, want)
			}
		}
	}
}

var written = []struct{ path, text, command, want string }{
	{"/p/x.sh", "#!/bin/sh\nF=a.c\nsed -i s/1/2/ \"$F\"\n", "./x.sh", ">a.c"},
	{"/p/x.sh", "rm a.c\n", "cd sub && bash ../x.sh", "-sub/a.c"},
	{"/p/b/x.sh", "cd \"$(dirname \"$0\")\"\r\nrm a.c\r\n", "bash b/x.sh", "-b/a.c"},
	{"/p/x.sh", "rm a.c\n", "source x.sh; sh < x.sh", "-a.c -a.c"},
	{"/p/x.sh", "rm a.c\n", "sh y.sh", "?"},
	{"/p/x.sh", "rm a.c\n", "cp x.sh /tmp/y.sh; sh /tmp/y.sh", "-a.c"},
	{"/p/x.sh", "rm a.c\n", "rm x.sh; sh x.sh", "-x.sh ?"},
	{"/p/x.sh", "python3 -c \"open('a.c', 'w')\"\npython3 <<E\nopen('b.c', 'w')\nE\n", "sh x.sh", ">a.c >b.c"},
	{"/h/bin/ship", "#!/usr/bin/env bash\ngit push\n", "ship", "!git push"},
	{"/p/x.py", "open('a.c', 'w')\n", "python3 x.py; python -m x", ">a.c >a.c"},
	{"/p/x.py", "open('a.c', 'w')\n", "python3 -m py_compile x.py", ""},
	{"/p/t/x.py", "(Path(__file__).parent.parent / 'a.c').touch()\n", "python3 t/x.py", ">a.c"},
	{"/p/x.mjs", "fs.rmSync('a.c')\n", "node x.mjs; node --check x.mjs", "-a.c"},
	{"/p/x.diff", patch, "git apply x.diff; patch -p1 < x.diff; git apply --stat x.diff", ">x.c >x.c"},
	{"/p/x.sql", "SELECT 1;", "sqlite3 a.db < x.sql", "<a.db"},
	{"/p/x.sql", "DROP TABLE t;", "sqlite3 a.db '.read x.sql'", ">a.db"},
	{"/p/Makefile", "F = a.c\nship: wipe\n\t@git push\nwipe:\n\trm $(F)\n", "make ship", "-a.c !git push"},
	{"/p/Makefile", "ship:\n\tgit push\ntest:\n\tpytest\n", "make test; make -n ship", ""},
	{"/p/Makefile", "ship:\n\tgit push\n\ntest:", "make test", "?"},
	{"/p/Makefile", "ship:\n\tgit push\n", "cd /; make -s -C p", "!git push"},
	{"/p/justfile", "ship:\n    git push\n", "just ship", "!git push"},
	{"/p/package.json", `{"scripts": {"go:up": "git push"}, "x": {"b": "rm a.c"}}`, "npm run go:up -- -f; yarn b", "!git push -f ?"},
	{"/p/package.json", `"up": "git push",`, "pnpm up", "!git push"},
	{"/h/.gitconfig", "[user]\nup = x\n[alias]\n\tup = push -f\n", "git up", "!git push -f"},
}

func TestRunningWhatTheSessionWrote(t *testing.T) {
	for _, c := range written {
		outline := shell.OutlineOf(c.path, c.text)
		for _, outline := range []shell.Outline{outline, shell.OutlineOf(c.path, string(outline))} {
			var session shell.Session
			session.Wrote(c.path, outline, true)
			if got := account(session.Analyze(c.command, "/p")); got != c.want {
				t.Errorf("%s, with %q: got %q, want %q", c.command, outline, got, c.want)
			}
		}
	}
}

func TestOnlyARememberedCommandChangesTheSession(t *testing.T) {
	var session shell.Session
	script := session.Analyze("ln -s /p/keys /tmp/k; cp /tmp/k/a.pem /tmp/b.pem", "/p")
	if sources := session.Sources("/tmp/b.pem"); len(sources) != 0 {
		t.Fatalf("sources before Remember: %v", sources)
	}
	session.Remember(script)
	if sources := session.Sources("/tmp/b.pem"); !slices.Contains(sources, shell.Read{Path: "/p/keys/a.pem", Indirect: true}) {
		t.Errorf("sources: %v", sources)
	}
	if targets := session.LinkTargets("/tmp/k/c"); !slices.Equal(targets, []string{"/p/keys/c"}) {
		t.Errorf("targets below a link: %v", targets)
	}
	if targets := session.LinkTargets("/tmp/b.pem"); len(targets) != 0 {
		t.Errorf("targets of a copy: %v", targets)
	}
	session.Wrote("/p/x.sh", shell.OutlineOf("/p/x.sh", "rm a.c"), false)
	if got := account(session.Analyze("sh x.sh", "/p")); got != "-a.c ?" {
		t.Errorf("a fragment of an unseen script: %s", got)
	}
}

func TestAnOutlineHoldsNoText(t *testing.T) {
	for path, text := range map[string]string{
		"a.sh": "# canary\nM='canary a'\nN=canary\necho canary > a\ngit commit -mcanary --author=canary\nsed s/canary// a\n" +
			"cat > b <<E\ncanary\nE\n[[ $a = canary ]] || die \"${b:?canary}\" 'a canary'\ncase $a in canary) ;; esac\n" +
			"python -c 'print(\"canary\")'\nrm a # canary\nssh h 'echo canary'\nprintf canary | tee c\nf() { rm a; } # canary\n",
		"a.py":         "'''canary'''\nopen('a', 'w').write('canary')\nos.system('git commit -m canary')",
		"a.patch":      "canary\n--- a/x\n+++ b/x\n@@ -1 +1 @@ canary\n-canary\n+canary\n",
		"a.sql":        "insert into t values ('canary')",
		"Makefile":     "# canary\nV = canary\na: ## canary\n\techo canary\n\trm a\n",
		"package.json": `{"name": "canary", "scripts": {"a": "echo canary && rm a"}}`,
	} {
		if outline := shell.OutlineOf(path, text); outline == "" || strings.Contains(string(outline), "canary") {
			t.Errorf("%s: %q", path, outline)
		}
	}
	for path, text := range map[string]string{"a.md": "rm a.c", "msg.txt": "make the tests pass", "a.py": "print(1)", "a.sh": "echo hi"} {
		if outline := shell.OutlineOf(path, text); outline != "" {
			t.Errorf("%s: %q", path, outline)
		}
	}
}

func TestParse(t *testing.T) {
	for command, want := range map[string]string{
		"rm -rf a":                     "{rm [] [{recursive } {force }] [a]}",
		"rm --recursive -f a":          "{rm [] [{recursive } {force }] [a]}",
		"git -C x push origin +main":   "{git [push] [{C x} {force }] [origin main]}",
		"git commit -nm x --no-verif":  "{git [commit] [{no-verify } {message x} {no-verify }] []}",
		"gh pr merge 19 -s":            "{gh [pr merge] [{squash }] [19]}",
		"docker compose up -d web":     "{docker [compose up] [{detach }] [web]}",
		"npm run build":                "{npm [run build] [] []}",
		"curl -XPUT u":                 "{curl [] [{request PUT}] [u]}",
		"createdb acme":                "{createdb [] [] [acme]}",
		"git --unheard-of acme status": "{git [] [{unheard-of }] [acme status]}",
	} {
		if got := fmt.Sprint(shell.Analyze(command, "/p", nil).Commands[0].Parse()); got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}

func TestOnlyLooks(t *testing.T) {
	for looks, works := range map[string]string{
		"sed s/a/b/ x": "sed -i s/a/b/ x", "find . -name a": "find . -delete", "git --no-pager status": "git commit",
		"git branch -a": "git branch -D x", "git remote -v": "git remote add a b", "git stash list": "git stash",
		"gh pr view 1": "gh pr merge 1", "gh api a/b": "gh api a/b -f c=d", "curl -s u": "curl -X DELETE u",
		"kubectl -n a get pods": "kubectl delete pod list", "npm ls": "npm run list", "deploy --help": "deploy",
		"psql -c 'select 1'": "psql -c 'drop table t'", "aws ec2 describe-vpcs": "aws s3 rm x",
	} {
		for command, want := range map[string]bool{looks: true, works: false} {
			if got := shell.Analyze(command, "/p", nil).Commands[0].OnlyLooks(); got != want {
				t.Errorf("%s: got %v", command, got)
			}
		}
	}
}

func TestCodeIsTheSameUnderAnyLauncher(t *testing.T) {
	code := func(command string) string {
		commands := shell.Analyze(shell.WithoutHeredocs(command), "/p", nil).Commands
		return commands[len(commands)-1].Code
	}
	want := code(`python -c "import a; print('b')"`)
	for command, same := range map[string]bool{
		`uv run python3 -c 'import a;print("b")'`: true,
		"python3 - <<E\nimport a\nprint('b')\nE":  true,
		`python -c "import a; print('c')"`:        false,
	} {
		if got := code(command); got == "" || (got == want) != same {
			t.Errorf("%s: %q against %q", command, got, want)
		}
	}
}

func TestFits(t *testing.T) {
	for pattern, want := range map[string]bool{
		"/p/x/a.env": true, "/p/**/a.env": true, "/p/x/*": true, "x/*.env": true, "/p/*": false, "/p/x": false, "/p/$d/*": false,
	} {
		if got := shell.Fits(pattern, "/p/x/a.env"); got != want {
			t.Errorf("%s: got %v", pattern, got)
		}
	}
	formats := shell.Write{Path: "/p", Deep: true, Only: "*.py"}
	if !formats.MayChange("/p/x/a.py") || formats.MayChange("/p/x/a.env") || formats.MayChange("/q/a.py") {
		t.Error("a deep write does not keep to its folder and its glob")
	}
}

func FuzzAnalyze(f *testing.F) {
	for command := range commands {
		f.Add("/p/x.sh", command, command)
	}
	for _, c := range written {
		f.Add(c.path, c.text, c.command)
	}
	f.Add("", "", "npm ci && \u00a0")
	f.Add("", "", "env > vars.txt")
	f.Fuzz(func(t *testing.T, path, text, command string) {
		var session shell.Session
		session.Wrote(path, shell.OutlineOf(path, text), true)
		for _, analyze := range []func(string, string) shell.Script{session.Analyze, session.AnalyzePowerShell} {
			script := analyze(shell.WithoutHeredocs(command), "/p")
			session.Remember(script)
			for i, c := range script.Commands {
				if c.Words[0] == "" || c.Parent >= i {
					t.Fatalf("command %d is %+v", i, c)
				}
				c.Parse()
				c.OnlyLooks()
			}
			for _, write := range script.Writes {
				if write.By < 0 || write.By >= len(script.Commands) {
					t.Fatalf("%+v is of no command", write)
				}
			}
		}
	})
}

func TestALaterCommandReplacesWhatIsKnownOfAFile(t *testing.T) {
	var session shell.Session
	for _, step := range [][2]string{
		{"cp a.txt b.txt", "<b.txt <a.txt"}, {"ls", "<b.txt <a.txt"}, {"rm b.txt", "<b.txt"}, {"cp c.txt b.txt", "<b.txt <c.txt"},
	} {
		session.Remember(session.Analyze(step[0], "/p"))
		if got := account(session.Analyze("cat b.txt", "/p")); got != step[1] {
			t.Errorf("after %s: got %q, want %q", step[0], got, step[1])
		}
	}
}
