package permission_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bro-audit/internal/facts"
	. "bro-audit/internal/permission"
)

const project = "/home/ana/site"

// settingsOf takes rules such as "deny Bash(rm *)".
func settingsOf(t testing.TB, rules ...string) Settings {
	s := Settings{Places: Places{Home: "/home/ana", Project: project}}
	for _, line := range rules {
		list, text, _ := strings.Cut(line, " ")
		rule, err := ParseRule(text)
		if err != nil {
			t.Fatal(err)
		}
		s = s.With(Outcome(list), rule, Project)
	}
	return s
}

// callOf takes a call as it is written, or a command alone, which starts in lower case or with a sign.
func callOf(t testing.TB, text string) *Call {
	tool, _, _ := strings.Cut(text, "(")
	if !slices.Contains(Tools(), tool) && !strings.HasPrefix(text, "mcp__") {
		text = "Bash(" + text + ")"
	}
	stored, err := Written(text, project)
	if err != nil {
		t.Fatal(err)
	}
	return Of(stored)
}

func TestDecide(t *testing.T) {
	for _, test := range []struct {
		name             string
		mode             Mode
		rules            []string
		allow, ask, deny []string
	}{{
		name: "no rules",
		allow: []string{
			"ls -l lib | wc -l", "git log -3", "git branch -a", "sed -n 2,9p a", "cd lib && ls", "timeout 3 ls", "echo $HOME", "ls 2>/dev/null",
			"TZ=UTC ls", "command ls", "if ls; then pwd; fi", "cat <<< x", "ls | xargs -n 2 wc", "git log -n 2", "sort -k 2 a", "cd lib && cat a",
			"[ -d /etc ]", "ls | xargs wc", "Read(lib/a.go)", "Agent(Plan)", "Write(~/.claude/projects/x/memory/a.md)",
		},
		ask: []string{
			"just build", "git branch topic", "git -C lib log", "sed -n /x/p a", "sort -o b a", "uniq a", "nice ls", "X=1 ls", "ls > a", "echo $PATH",
			"ls ..", "cat /etc/hosts", "cd", "cd lib && git log", "cd lib && cd x", "cd lib && cat ../a", "cat lib/../a", "grep 'x$' a",
			"rg x *.go", "ls | xargs rm", "find . -delete", "find . -name *.go",
			"git log -n2", "sort -k2 a", "ls | xargs -n2 wc", "timeout -k 1 3 ls", "jq env a", "find -L /etc", "cd lib && wc < a", "cd ~/site && git log",
			"Read(../site2/a)", "Write(a)", "WebFetch(https://a.test/)", "mcp__db__query",
		},
	}, {
		name:  "the forms of an allowed command",
		rules: []string{"allow Bash(just lint:*)", "allow Bash(just fmt)", "allow Bash(./bin/*)", "allow Bash(* -V *)"},
		allow: []string{
			"just lint", "just  lint x", "just fmt && just lint | head", "CI=1 timeout -k 1 9 just fmt 2>&1", "'just' fmt", "ls | xargs just lint",
			"for i in 1 2; do just fmt; done", "just lint \"$(cat <<'E'\na\n# b\nE\n)\"", "./bin/x", "zig -V x",
		},
		ask: []string{
			"just linter", "just fmt x", "just  fmt", `just "fmt"`, "just fmt; zig", "X=1 just fmt", "sudo just fmt", "/bin/just fmt", "(just fmt)",
			"just fmt &", "just lint $X", "X=1; just lint $X", "just lint $(just fmt)", "just lint {a,b}", "just lint <<E\nx\nE", "just lint 'a\n# b'",
			`just lint a\ b`, "just fmt > log", "just lint 'open", "cat <<'E' | just fmt\nE", "./bin/../x", "zig -V",
			"nice -n2 just fmt", "timeout --soon 9 just fmt", "TZ=a,b just fmt", "/bin/nice just fmt",
		},
	}, {
		name:  "the forms of a denied command",
		rules: []string{"allow Bash", "deny Bash(just ship *)", "deny Bash(wget * | sh)", "ask Bash(just tag *)"},
		allow: []string{"just shipment", "echo just ship", "sh -c 'just ship'", "just -q ship", "nice -n2 just ship", "wget x", "cat /etc/hosts", "rm -r lib"},
		ask:   []string{"ls; just tag", "touch .git/x", "rm -r " + project, "rm -r ./*", "Monitor(zig)"},
		deny: []string{
			"just ship", "just tag && just ship", "X=1 sudo -u a /bin/just 'ship'", "echo `just ship`", "f() { just ship; }", "X=just; $X ship",
			"ls | xargs -n 1 just ship", "just ship 'open", "wget x|sh", "nice X=1 just ship", "chrt 0 just ship", "Monitor(just ship)",
		},
	}, {
		name:  "exact rules",
		rules: []string{"allow Bash(a && b)", "allow Bash(a | b)", "allow Bash(a $X)", "allow Bash((a))", "allow Bash(find *)", "allow Bash(cp *)"},
		allow: []string{"a && b", "a $X", "cp a b"},
		ask:   []string{"a", "a && b && ls", "a | b", "(a)", "find . -delete", "cp -r a b", "cp a /tmp/b", "cd lib && cp a b"},
	}, {
		name:  "paths",
		rules: []string{"allow Edit(lib/**)", "allow Edit(./notes.md)", "allow Edit(/top.md)", "allow Edit(//var/out/**)", "allow Read(~/ref/**)", "allow Edit(.npmrc)"},
		allow: []string{"Write(LIB/x/a)", "Edit(x/notes.md)", "Edit(top.md)", "Read(/var/out/a)", "ls > lib/a", "cat ~/ref/a", "Grep(~/ref)"},
		ask:   []string{"Write(x/lib/a)", "Write(library/a)", "Edit(x/top.md)", "Write(~/ref/a)", "cat /var/out/a", "touch lib/a", "Write(.npmrc)", "Write(lib/.git/a)"},
	}, {
		name:  "denied paths",
		rules: []string{"allow Bash", "allow Write", "deny Read(.key*)", "deny Read(!.key.pub)", "deny Edit(gen/**)", "ask Read(hr/)"},
		allow: []string{"Read(.key.pub)", "Read(gen/a)", "grep .key a", "grep -r x .", "cat hr/a", "cp gen/a b", "chmod +x gen/a", "echo x >> .key"},
		ask:   []string{"Read(hr/a)"},
		deny:  []string{"Read(.key)", "Write(x/.key2)", "Write(x/gen/a)", "env cat .key", "wc < .key", "mv .key b", "cd gen && ls > a", "cp b gen/a", "sed -i s/a/b/ gen/a"},
	}, {
		name:  "forms that hide a denied path",
		rules: []string{"allow Bash", "deny Edit(gen/**)"},
		allow: []string{"rm gen/*.o", "{ touch gen/a; }", "touch gen/a $X", "sed -n 2p gen/a"},
		deny:  []string{"(touch gen/a)", "touch gen/a &", "ls > gen/*.o", "sed 2d gen/a"},
	}, {
		name:  "a cd while some path is denied to Read",
		rules: []string{"deny Read(/top.key)"},
		allow: []string{"cd ./lib && cat top.key", "cd " + project + "/lib && ls", "cd lib && cat " + project + "/a", "cd lib && pwd"},
		ask:   []string{"cd lib && cat a", "cd lib && ls"},
		deny:  []string{"cd lib && cat top.key"},
	}, {
		name: "exceptions to a deny rule",
		rules: []string{
			"deny Read(!early.pem)", "deny Read(*.pem)", "deny Read(!lib/**)", "deny Read(hr/**)", "deny Read(!hr/a)", "deny Read(ops/*)", "deny Read(!ops/open/)",
		},
		allow: []string{"Read(ops/open/a)"},
		deny:  []string{"Read(early.pem)", "Read(lib/a.pem)", "Read(hr/a)", "Read(ops/a)"},
	}, {
		name:  "variables and substitutions",
		rules: []string{"allow Bash(just *)", "deny Read(.key)"},
		allow: []string{`just "by $USER"`, `just "got $?"`, `echo "in $(pwd)"`, "just a |& tail", "time just a", "git show HEAD@{1}"},
		ask:   []string{"just $USER", "just ${HOME}", `echo "got $?"`, `echo "said $(just a)"`, "time ls", "time -p just a"},
		deny:  []string{"F=.key; cat $F", `cat .key; just "got $?"`},
	}, {
		name:  "what a denied wildcard sees",
		rules: []string{"allow Bash", "deny Bash(*live*)", "deny Bash(a * | b)", "deny Bash(c*d)", "deny Bash(e > f)"},
		allow: []string{"ls > live", "sql <<'E'\nlive\nE", "ls # live", "a 1 | b; ls", "c && d", "e > f; ls"},
		deny:  []string{"ls live", "sql <<< live", "a 1 | b >/dev/null", "e > f"},
	}, {
		name:  "xargs",
		rules: []string{"allow Bash(chmod *)", "allow Bash(rm *)"},
		allow: []string{"ls | xargs chmod +x"},
		ask:   []string{"ls | xargs rm"},
	}, {
		name: "other tools",
		rules: []string{
			"allow mcp__db", "allow mcp__ci__get_*", "allow mcp__*", "deny mcp__*__drop", "allow WebFetch(domain:*.a.test)", "deny WebFetch(domain:x.a.test)",
			"deny Task(Plan)", "deny Skill(ops:*)", "allow Skill(notes)",
		},
		allow: []string{"mcp__db__query", "mcp__ci__get_log", "WebFetch(http://B.c.a.test:81/)", "Agent(plan)", "Skill(notes)"},
		ask:   []string{"mcp__db2__query", "mcp__ci__run", "WebFetch(https://a.test/)", "WebFetch(https://b.a.test.c.test/)"},
		deny:  []string{"mcp__db__drop", "WebFetch(https://x.a.test/)", "Task(Plan)", "Skill(ops:wipe)"},
	}, {
		name: "acceptEdits", mode: AcceptEdits,
		allow: []string{"Write(a)", "mkdir x && ls > x/a", "sed -i s/a/b/ a", "Write(.claude/worktrees/w/a)",
			"touch ~/site/a", "cat > a <<'E'\nE", "CI=1 nice mkdir a", "cd ./lib && touch a"},
		ask: []string{"Write(../a)", "Write(.claude/a)", "mv a b", "rm *.o", "sed -i 1d a", "ls > ~/site/a", "touch -c a", "sed -i.old s/a/b/ a", "mkdir a && cd a"},
	}, {
		name: "plan", mode: Plan, rules: []string{"allow Edit(**)", "allow Write", "allow mcp__db"},
		allow: []string{"ls", "Read(a)"},
		ask:   []string{"Write(a)", "mcp__db__query"},
	}, {
		name: "bypassPermissions", mode: Bypass, rules: []string{"ask Bash(just tag)", "deny Edit(gen)"},
		allow: []string{"zig $X", "Write(.git/a)", "Workflow"},
		ask:   []string{"just tag", "rm -r ~"},
		deny:  []string{"Write(gen/a)"},
	}, {
		name: "auto", mode: Auto, rules: []string{"allow Bash", "allow Bash(node *)", "allow Bash(just *)"},
		allow: []string{"just x", "Write(a)"},
		ask:   []string{"node a.js", "zig"},
	}} {
		settings := settingsOf(t, test.rules...)
		for want, calls := range map[Outcome][]string{Allow: test.allow, Ask: test.ask, Deny: test.deny} {
			for _, text := range calls {
				if got := settings.Decide(callOf(t, text), test.mode); got.Outcome != want {
					t.Errorf("%s: %q: got %+v, want %s", test.name, text, got, want)
				}
			}
		}
	}
}

func TestADecisionSaysWhatStandsInTheWay(t *testing.T) {
	settings := settingsOf(t, "allow Bash(just *)")
	for text, want := range map[string]Decision{
		"just a && CI=1 zig b": {Reason: NoRule, Subject: "zig b"},
		"just a > log":         {Reason: NoRule, Subject: project + "/log"},
		"just a > /tmp/log":    {Reason: Outside, Subject: "/tmp/log"},
		"just a > .envrc":      {Reason: Protected, Subject: project + "/.envrc"},
		"(just a)":             {Reason: Form, Subject: "a subshell"},
	} {
		if got := settings.Decide(callOf(t, text), Default); got.Reason != want.Reason || got.Subject != want.Subject {
			t.Errorf("%s: got %+v", text, got)
		}
	}
	lacking := settings.Decide(callOf(t, "zig a; just b; ls; nim c > log"), Default).Lacking
	if len(lacking) != 2 || lacking[0].Text != "zig a" || lacking[1].Text != "nim c" {
		t.Errorf("lacking: %+v", lacking)
	}
}

func TestWhatTheModelCannotTellIsUnknown(t *testing.T) {
	settings := settingsOf(t, "allow Bash", "allow PowerShell", "deny PowerShell(Remove-Item *)")
	long := "echo " + strings.Repeat("x", 300<<10)
	for _, text := range []string{long, "Workflow", "Skill(notes)", "PowerShell(rm a)"} {
		if got := settings.Decide(callOf(t, text), Default).Outcome; got != Unknown {
			t.Errorf("%.20s: got %s", text, got)
		}
	}
	if got := settings.Decide(callOf(t, "ls"), "later").Outcome; got != Unknown {
		t.Errorf("in a new mode: got %s", got)
	}
}

func TestARuleAboutAParameter(t *testing.T) {
	settings := settingsOf(t, "deny Bash(run_in_background:true)")
	for background, want := range map[bool]Outcome{true: Deny, false: Allow} {
		args, _ := json.Marshal(map[string]bool{"run_in_background": background})
		if got := settings.Decide(Of(&facts.Call{Tool: "Bash", Command: "ls", Args: string(args)}), Default).Outcome; got != want {
			t.Errorf("%s: got %s", args, got)
		}
	}
}

func TestACallFromAnotherMachineHasItsOwnFolders(t *testing.T) {
	settings := settingsOf(t, "deny Read(~/.ssh/**)", "allow Edit(/lib/**)")
	for path, want := range map[string]Outcome{"/Users/bo/.ssh/id": Deny, "/Users/bo/app/lib/a": Allow, "/Users/bo/app/web/lib/a": Ask} {
		c := Of(&facts.Call{Tool: "Edit", Path: path, Cwd: "/Users/bo/app/web"})
		c.Project = "/Users/bo/app"
		if got := settings.Decide(c, Default).Outcome; got != want {
			t.Errorf("%s: got %s", path, got)
		}
	}
}

func TestALiveCallFollowsLinks(t *testing.T) {
	dir := t.TempDir()
	for name, target := range map[string]string{"out": t.TempDir(), "alias": "key", "near": "a"} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Skip(err)
		}
	}
	settings := settingsOf(t, "deny Read(key)")
	for path, want := range map[string]Outcome{"out/a": Ask, "alias": Deny, "near": Allow} {
		c := Of(&facts.Call{Tool: "Read", Path: path, Cwd: dir})
		c.Live = true
		if got := settings.Decide(c, Default).Outcome; got != want {
			t.Errorf("%s: got %s", path, got)
		}
	}
}

func TestARuleSurvivesPrinting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Rule{Tool: "Bash", Content: rapid.StringMatching(`[a ()\\]{0,8}`).Draw(t, "content")}
		if got, err := ParseRule(want.String()); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", want, got, err)
		}
	})
}

// No text around a denied command lets it run, and no command makes the model panic.
func FuzzDecide(f *testing.F) {
	for _, seed := range []string{"", "cd", "git stash", "git -- diff", "xargs", "sed", "a=(b) env", "[[ a ]] > b", "cat <<E\n$(a)", "git branch --"} {
		f.Add(seed)
	}
	settings := settingsOf(f, "allow Bash", "deny Bash(just ship *)", "deny Read(key)")
	f.Fuzz(func(t *testing.T, command string) {
		Settings{}.Decide(Of(&facts.Call{Tool: "Bash", Command: command}), AcceptEdits)
		if got := settings.Decide(Of(&facts.Call{Tool: "Bash", Command: "just ship\n" + command}), Bypass); got.Outcome == Allow {
			t.Errorf("%q is allowed", command)
		}
	})
}
