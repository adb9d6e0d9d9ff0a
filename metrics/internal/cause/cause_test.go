package cause_test

import (
	"strings"
	"testing"

	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/internal/measure"
	"bro-audit/metrics/internal/refusal"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
)

func refused(guard policy.Guard, tool, command, text string) *block.Block {
	failure := &facts.Failure{Error: facts.Error{Tool: tool, Text: text}}
	return &block.Block{
		Claim: &block.Claim{Guard: &guard, Refusal: refusal.Parse(failure), Copies: []*facts.Failure{failure}},
		Call:  &timeline.Call{Exchange: &facts.Exchange{Call: facts.Call{Tool: tool, Command: command, Cwd: "/srv/bakery"}}},
	}
}

func defaultPolicy(t testing.TB) *policy.Policy {
	t.Helper()
	p, err := policy.Load("", nil, measure.Keys())
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestACommandsCauseHasNoOperand(t *testing.T) {
	p := defaultPolicy(t)
	for command, want := range map[string]string{
		"npm test -- payroll":                   "Bash(npm test)",
		"cd web && make check | tail -5":        "Bash(make check)",
		"git -C payroll push origin":            "Bash(git push)",
		"kubectl --context payroll delete pods": "Bash(kubectl delete)",
		"gh pr comment 7":                       "Bash(gh pr)",
		"createdb payroll":                      "Bash(createdb)",
		"python3 payroll":                       "Bash(python3)",
		"make out/payroll.csv":                  "Bash(make)",
		"git --payroll-option payroll push":     "Bash(git)",
		"./tools/bake.sh payroll":               "Bash(bake.sh)",
		"bash -c 'createdb payroll'":            "Bash(bash)",
		"https://a.example/payroll now":         "Bash(command)",
		"/tmp/job-20260517.sh":                  "Bash(command)",
		"'pay roll'":                            "Bash(command)",
		"":                                      "Bash",
	} {
		if got := cause.Of(p, refused(policy.Guard{Kind: policy.Approval}, "Bash", command, "This command requires approval"), -1); got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}

func TestTheCauseOfEachGuard(t *testing.T) {
	p := defaultPolicy(t)
	hook, named := policy.Guard{Kind: policy.Hook}, policy.Guard{Kind: policy.Hook, Cause: "menu-guard"}
	beside := refused(policy.Guard{Kind: policy.Unknown}, "Write", "", "Not the menu.")
	beside.Copies[0].HookCommand = "sh hooks/beside.sh"
	for want, b := range map[string]*block.Block{
		"menu.sh":             refused(named, "Write", "", "PreToolUse:Write hook error: [sh hooks/menu.sh]: No."),
		"menu-guard":          refused(named, "Write", "", "PreToolUse:Write hook error: [jq . | grep a]: No."),
		"beside.sh":           beside,
		"order(forbidden)":    refused(policy.Guard{Kind: policy.MCPRole}, "mcp__shop__order", "", `{"error":"forbidden"}`),
		"blind_apply":         refused(policy.Guard{Kind: policy.Classifier}, "Bash", "knead", "Denied. Reason: [Blind Apply] No."),
		"Bash(git push)":      refused(policy.Guard{Kind: policy.Classifier}, "Bash", "bash -c 'git push'", "Denied."),
		"Bash(npm publish)":   refused(policy.Guard{Kind: policy.Approval}, "Bash", "git push && npm publish", "The following part requires approval: npm publish"),
		"mcp__shop__discount": refused(policy.Guard{Kind: policy.Approval}, "mcp__shop__discount", "", ""),
	} {
		if got := cause.Of(p, b, -1); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}

	byReason := func(text string) string { return cause.Of(p, refused(hook, "Write", "", text), -1) }
	first := byReason("Line 7 of src/a.go is too long")
	if first != byReason("Line 90 of b.go is too long") || first == byReason("Line 7 of src/a.go is empty") || !strings.HasPrefix(first, "hook-") {
		t.Errorf("%s does not group equal reasons alone", first)
	}
}

func TestAHooksName(t *testing.T) {
	for command, want := range map[string]string{
		`bash "${CLAUDE_PLUGIN_ROOT}/scripts/On-Stop.sh" payroll`: "On-Stop.sh",
		"bash /srv/bakery/.claude/hooks/check-menu":               "check-menu",
		"uv run .claude/hooks/lint.py":                            "lint.py",
		"python3 notify.py payroll.py":                            "notify.py",
		"sh hooks/launch.sh hooks/scan.py":                        "scan.py",
		`[ -x "$D/hooks/a.sh" ] && "$D/hooks/a.sh" || true`:       "a.sh",
		`powershell -File C:\hooks\Scan.ps1`:                      "Scan.ps1",
		"notify payroll":                                          "notify",
		"prettier --write src/payroll.ts":                         "prettier",
		"npm test":                                                "npm test",
		"notify chat.example.test/hooks/payroll":                  "notify",
		"notify https://chat.example.test/hooks/payroll.sh":       "notify",

		"curl https://chat.example.test/hooks/payroll -d @-": "inline-",
		"curl localhost/hooks/payroll":                       "inline-",
		"bash https://a.example/payroll.sh":                  "inline-",
		"cat payroll.sh":                                     "inline-",
		"Payroll must never change":                          "inline-",
		"Checking payroll...":                                "inline-",
		"https://chat.example.test/hooks/payroll":            "http-",
	} {
		got := cause.Hook(command, "")
		isHash := strings.HasSuffix(want, "-") && strings.HasPrefix(got, want) && len(got) == len(want)+6
		if got != want && !isHash {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}

func TestAStreamNamesAHookOnlyIfItIsMissing(t *testing.T) {
	for message, want := range map[string]string{
		"/bin/sh: 1: /srv/hooks/gone.sh: not found":                "gone.sh",
		"bash: line 1: ./gone.sh: No such file or directory":       "gone.sh",
		"python3: can't open file '/srv/hooks/gone.py': [Errno 2]": "gone.py",
		"cat: payroll.csv: No such file or directory":              cause.Unnamed,
		"sh: 1: https://a.example/payroll: not found":              cause.Unnamed,
	} {
		if got := cause.Hook("", message); got != want {
			t.Errorf("%s: got %s, want %s", message, got, want)
		}
	}
}

func TestOneHookHasOneName(t *testing.T) {
	long := "input=$(cat); " + strings.Repeat("echo $input | grep -q rye; ", 40)
	for _, spellings := range [][2]string{
		{long, long[:512]},
		{`jq . | tee "$CLAUDE_PROJECT_DIR"/logs/a.log`, "jq . | tee /srv/bakery/logs/a.log\n"},
		{"${CLAUDE_PLUGIN_ROOT}/hooks/a.sh", "bash /srv/plugins/1.2/hooks/a.sh"},
	} {
		if a, b := cause.Hook(spellings[0], ""), cause.Hook(spellings[1], ""); a != b {
			t.Errorf("%.40s is both %s and %s", spellings[0], a, b)
		}
	}
	if cause.Hook("jq . | grep a", "") == cause.Hook("jq . | grep b", "") {
		t.Error("two inline hooks have one name")
	}
}

func TestLabels(t *testing.T) {
	hook := policy.Guard{Kind: policy.Hook}
	for want, got := range map[string]string{
		"Bash: No rye. Use spelt.":                cause.Label(refused(hook, "Bash", "", "PreToolUse:Bash hook error: [a.sh]: No rye.\nUse spelt.")),
		"Write: jq . | grep a":                    cause.Label(refused(hook, "Write", "", "PreToolUse:Write hook error: [jq . | grep a]: No stderr output")),
		"order: " + strings.Repeat("a", 79) + "…": cause.Label(refused(hook, "mcp__shop__order", "", strings.Repeat("a", 200))),
		"jq . | grep a":                           cause.HookLabel("jq . |\n  grep a", "failed"),
		"failed":                                  cause.HookLabel("", "failed"),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzNames(f *testing.F) {
	for _, seed := range []string{"", " ", "> a", "A=1", "''", "\u00a0", "İ.sh", "sh", "a | b &", "://"} {
		f.Add(seed)
	}
	p := defaultPolicy(f)
	f.Fuzz(func(t *testing.T, command string) {
		for _, name := range []string{cause.Hook(command, ""), cause.Hook("", command), cause.Of(p, refused(policy.Guard{Kind: policy.Approval}, "Bash", command, ""), -1)} {
			if name == "" || len(name) > 80 || strings.ContainsAny(name, "/\\\n\x1b") {
				t.Errorf("%q is named %q", command, name)
			}
		}
	})
}
