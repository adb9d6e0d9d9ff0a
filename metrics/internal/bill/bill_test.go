package bill_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

// In these stories a record takes a second. A turn costs $0.000065, and $0.0000005 for each token of its context but three.

func figure[N int | float64](n *N) string {
	if n == nil {
		return "-"
	}
	return fmt.Sprint(*n)
}

// told words a charge as its count, turns, seconds, tokens and dollars, with a tilde if it is estimated.
func told(c report.Charge) string {
	text := fmt.Sprint(c.Count, " ", figure(c.Turns), " ", figure(c.Seconds), " ", figure(c.Tokens), " ", figure(c.USD))
	if c.Estimated {
		text += " ~"
	}
	return text
}

func billed(r *report.Report, kind report.BillKind) string {
	var items []string
	for _, item := range r.Bill {
		if item.Kind == kind {
			items = append(items, item.Name+" "+told(item.Charge))
		}
	}
	return strings.Join(items, ", ")
}

func advised(r *report.Report, kind report.AdviceKind) (items []report.Advice) {
	for _, a := range r.Advice {
		if a.Kind == kind {
			items = append(items, a)
		}
	}
	return items
}

func stopHooks(s *Session, objection string, hooks ...Object) *Session {
	errors := []string{}
	if objection != "" {
		s.Record("user", Object{"isMeta": true, "message": Object{"role": "user", "content": "Stop hook feedback:\n" + objection}})
		errors = append(errors, objection)
	}
	id := s.ID + s.Clock.String()
	return s.Record("system", Object{"subtype": "stop_hook_summary", "toolUseID": id, "hookInfos": hooks, "hookErrors": errors})
}

func took(command string, seconds int) Object {
	return Object{"command": command, "durationMs": 1000 * seconds}
}

func objects(s *Session) *Session {
	return stopHooks(s, "[./todo.sh]: Not yet.", Object{"command": "./todo.sh"})
}

func TestAFiringGoesToItsSlowestHook(t *testing.T) {
	s := NewSession("s")
	for range 3 {
		stopHooks(s.Prompt("Go.").Say("Done."), "", took("./sync.sh", 21), took("./notify.sh", 20), took("./log.sh", 1))
	}
	stopHooks(s.Prompt("Go.").Say("Done."), "", took("./sync.sh", 2), took("./notify.sh", 3))
	r := Judge(t, s, s.Fork("copy"))
	Equal(t, "the bill", billed(r, report.BillHookTime), "sync.sh 3 - 63 - -, notify.sh 1 - 3 - -")
	slow := advised(r, report.SlowHook)
	Equal(t, "slow hooks", len(slow), 1)
	Equal(t, "what removing sync.sh would save", *slow[0].Seconds, 3)
}

func TestDaysAreInTheReportsZone(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	Check(t, err)
	s := NewSession("s")
	for _, at := range []string{"2026-01-10T04:30:00Z", "2026-07-10T04:30:00Z"} { // 23:30 in winter, and 00:30 in summer
		s.Clock, _ = time.Parse(time.RFC3339, at)
		s.Prompt("Go.").Say("Done.").StopHookRan("./sync.sh", 2*time.Second)
	}
	dir := Save(t, s)
	days := func(opts metrics.Options) (list string) {
		for _, day := range JudgeDir(t, dir, nil, opts).BillDays {
			list += day.Day + " " + figure(day.Seconds) + ";"
		}
		return list
	}
	Equal(t, "days", days(metrics.Options{Zone: zone}), "2026-01-09 2;2026-07-10 2;")

	spring := time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC)
	for want, filter := range map[string]metrics.Filter{
		"2026-07-10 2;":              {Scope: queries.Scope{Since: spring}},
		"2026-01-10 2;":              {Scope: queries.Scope{Until: spring}},
		"2026-01-10 2;2026-07-10 2;": {Guards: []string{"hook"}, Causes: []string{"sync.sh"}},
		"":                           {Causes: []string{"other.sh"}},
	} {
		Equal(t, fmt.Sprint(filter), days(metrics.Options{Filter: filter}), want)
	}
}

func TestObjectionsAreChargedUntilTheNextStop(t *testing.T) {
	s := NewSession("s").Prompt("Go.").Say("Done.")
	objects(s).Turn(Bash("make")).Say("Done.").Prompt("Thanks.").Say("Welcome.")
	// The two turns have contexts of 20,020 and 20,120, and the second comes 4 records after the objection.
	const want = "todo.sh 1 2 4 40144 0.020197"
	Equal(t, "the bill", billed(Judge(t, s), report.BillObjections), want)
	Equal(t, "with a fork", billed(Judge(t, s, s.Fork("copy").Prompt("More.").Say("No.")), report.BillObjections), want)

	cut := NewSession("s").Prompt("Go.").Say("Done.")
	objects(cut).Turn(Bash("make")).Prompt("Do this instead.").Turn(Bash("ls")).Say("Done.")
	Equal(t, "until a person speaks", billed(Judge(t, cut), report.BillObjections), "todo.sh 1 1 1 20022 0.010074")

	unpriced := NewSession("s")
	unpriced.Model = "other"
	objects(unpriced.Prompt("Go.").Say("Done.")).Say("Done.")
	Equal(t, "an unknown model", billed(Judge(t, unpriced), report.BillObjections), "todo.sh 1 1 1 20022 -")
}

func TestPostToolUseObjectionsShareTheirTurn(t *testing.T) {
	s := NewSession("s").Prompt("Go.").Turn(Write("/a"), Write("/b"))
	for call := 1; call <= 2; call++ {
		s.Attach(Object{
			"type": "hook_blocking_error", "hookEvent": "PostToolUse", "toolUseID": s.CallID(call),
			"blockingError": Object{"command": "./lint.sh", "blockingError": "Tabs."},
		})
	}
	item := Judge(t, s.Turn(Bash("ls")).Say("Done.")).Bill[0]
	Equal(t, "count and turns", fmt.Sprint(item.Name, " ", item.Count, " ", *item.Turns), "lint.sh 2 1")
}

func TestALoopIsThreeObjectionsInARow(t *testing.T) {
	loop := NewSession("s").Prompt("Go.").Say("Done.")
	apart := NewSession("s")
	for range 3 {
		objects(loop).Say("Done.")
		objects(apart.Prompt("Go.").Say("Done.")).Say("Done.")
	}
	Equal(t, "the turns that the advice saves", advised(Judge(t, loop), report.StopLoop)[0].Turns, 2)
	Equal(t, "loops with a person between", len(advised(Judge(t, apart), report.StopLoop)), 0)

	twice := NewSession("s").Prompt("Go.").Say("Done.")
	objects(objects(twice).Say("Done.")).Say("Done.").StopHookRan("./todo.sh", time.Second)
	objects(twice.Say("A background task has ended.")).Say("Done.")
	Equal(t, "loops with a stop between", len(advised(Judge(t, twice), report.StopLoop)), 0)
}

func TestAPromptHookHasOneName(t *testing.T) {
	const goal = "The payroll is checked."
	s := NewSession("s").Prompt("Go.").Say("Done.")
	s.Record("user", Object{"isMeta": true, "message": Object{"role": "user", "content": "Stop hook feedback:\n[" + goal + "]: No."}})
	r := Judge(t, stopHooks(s, "", Object{"command": goal, "promptText": goal}).Say("Done."))
	Equal(t, "rows", len(r.Hooks), 1)
	Equal(t, "objections", r.Hooks[0].Objections, 1)
	Equal(t, "the name in the bill", r.Bill[0].Name, r.Hooks[0].Hook)
	Equal(t, "the prompt is kept", strings.Contains(fmt.Sprint(r.Hooks, r.Bill), "payroll"), false)
}

func TestAddedContextIsReadUntilACompaction(t *testing.T) {
	start := func(model string) *Session {
		s := NewSession("s")
		s.Model = model
		return s.Injects("SessionStart", "./rules.sh", strings.Repeat("x", 2400)).Prompt("Go.").Say("One.").Say("Two.").Say("Three.")
	}
	// 1,000 tokens cost $0.00625 to write, and $0.0005 to read.
	s := start("claude-opus-4-7")
	Equal(t, "two reads", billed(Judge(t, s), report.BillInjected), "rules.sh 1 - - 1000 0.00725 ~")
	fork := s.Fork("fork").Prompt("Other.").Say("Four.")
	Equal(t, "and one in a fork", billed(Judge(t, s, fork), report.BillInjected), "rules.sh 1 - - 1000 0.00775 ~")
	s.Model = "claude-haiku-4-5"
	s.Say("Four.").Compact(5000).Say("Five.")
	Equal(t, "and one by a cheaper model", billed(Judge(t, s), report.BillInjected), "rules.sh 1 - - 1000 0.00735 ~")
	Equal(t, "an unknown model", billed(Judge(t, start("other")), report.BillInjected), "rules.sh 1 - - 1000 - ~")

	nameless := NewSession("s").Prompt("Go.")
	nameless.Attach(Object{"type": "hook_additional_context", "hookEvent": "UserPromptSubmit", "content": []string{strings.Repeat("x", 240)}})
	Equal(t, "no name", billed(Judge(t, nameless.Say("Done.")), report.BillInjected), "UserPromptSubmit 1 - - 100 0.000625 ~")
}

func TestRecordedPrompts(t *testing.T) {
	s := NewSession("s").Prompt("Go.")
	s.Approved(Bash("cd web && npm test | tail -5"), 10*time.Second).HookRan("PreToolUse", "./scan.sh", 4*time.Second)
	s.Approved(Bash("npm test"), 2*time.Hour)
	s.Approved(Use("ExitPlanMode", Object{}), time.Minute)
	r := Judge(t, s, s.Fork("copy"))
	Equal(t, "6 s, and 10 minutes", billed(r, report.BillPrompts), "Bash(npm test) 2 - 606 - -")
	Equal(t, "rules after two approvals", len(advised(r, report.AllowRule)), 0)

	item := advised(Judge(t, s.Approved(Bash("npm test"), time.Second)), report.AllowRule)[0]
	Equal(t, "the rule after three", item.Change, "Bash(npm test)")
	Equal(t, "what it saves", *item.Seconds, 607)

	s.Turn(Bash("npm test").Fails("The user doesn't want to proceed with this tool use. The tool use was rejected."))
	Equal(t, "rules once it is declined", len(advised(Judge(t, s), report.AllowRule)), 0)
}

func TestApprovalsEarnOnlySafeAndCommonRules(t *testing.T) {
	for want, commands := range map[string][]string{
		"":                  {"make a", "make b", "make c"},
		"[]":                {"python3 -c 'print(1)'", "python3 -c 'print(1)'", "python3 -c 'print(1)'"},
		"[Bash(go test:*)]": {"go test ./a", "go test ./b", "go test ./c"},
	} {
		s := NewSession("s").Prompt("Go.")
		for _, command := range commands {
			s.Approved(Bash(command), time.Second)
		}
		got := ""
		for _, item := range advised(Judge(t, s), report.AllowRule) {
			got += "[" + item.Change + "]"
		}
		Equal(t, commands[0], got, want)
	}
}

func TestACauseThatWasRefusedAndApprovedHasOneItem(t *testing.T) {
	s := NewSession("s").Prompt("Go.").Turn(Bash("make lint").Fails("This command requires approval"))
	for range 3 {
		s.Approved(Bash("make lint V=1"), time.Second)
	}
	items := advised(Judge(t, s), report.AllowRule)
	Equal(t, "items", len(items), 1)
	Equal(t, "rules", items[0].Change, "Bash(make lint V=1), Bash(make lint)")
}

func TestSlowEditsOfAnOlderCLI(t *testing.T) {
	start := func(mode string) *Session {
		s := NewSession("s").Record("user", Object{"permissionMode": mode, "message": Object{"role": "user", "content": "Go."}})
		s.Pace = 8 * time.Second
		return s
	}
	inside := Write(Project + "/a.txt")
	for name, c := range map[string]struct {
		s    *Session
		want string
	}{
		"an edit":           {start("default").Turn(inside).Turn(Bash("make")), "Write 1 - 8 - - ~"},
		"a failed edit":     {start("default").Turn(inside.Fails("<tool_use_error>No.</tool_use_error>")), ""},
		"a slow hook":       {start("default").Turn(inside).HookRan("PostToolUse", "./format.sh", 7*time.Second), ""},
		"nobody is asked":   {start("bypassPermissions").Turn(inside), ""},
		"edits are allowed": {start("acceptEdits").Turn(inside), ""},
		"but not outside":   {start("acceptEdits").Turn(Write("/etc/a.txt")), "Write 1 - 8 - - ~"},
		// Each takes 16 s, but the second spends 8 s of those behind the first.
		"two in a response": {start("default").Turn(inside, Write(Project+"/b.txt")), "Write 2 - 24 - - ~"},
	} {
		Equal(t, name, billed(Judge(t, c.s), report.BillPrompts), c.want)
	}
}

func TestBlocksCostWhatTheirCauseDoes(t *testing.T) {
	s := NewSession("s").Prompt("Go.").Turn(Bash("make").Hooked()).Turn(Bash("make").Hooked()).Turn(Bash("make")).Say("Done.")
	r := Judge(t, s)
	// The span's turns have contexts of 20,100 and 20,200, and the second comes 4 records after the first refusal.
	Equal(t, "the bill", billed(r, report.BillBlocks), r.Causes[0].Cause+" 2 2 4 40304 0.020277")
	Equal(t, "its day", r.BillDays[0].Day, "2026-05-17")
}

func TestAPublicBillQuotesNothing(t *testing.T) {
	s := NewSession("s").Prompt("Go.")
	for range 3 {
		s.Approved(Bash("createdb payroll"), time.Second).Say("Done.").StopHookRan("echo payroll | wall; sleep 60", time.Minute)
	}
	r := Judge(t, s)
	shown := func() int { return strings.Count(fmt.Sprint(r.Bill, r.BillDays, r.Hooks, r.Advice), "payroll") }
	Equal(t, "labels quote the transcript", shown() > 0, true)
	r.HideText()
	Equal(t, "quotations in public", shown(), 0)
}

func TestWhatChangesAPrice(t *testing.T) {
	advisor := func(model string) []Object {
		return []Object{{"type": "advisor_message", "model": model, "input_tokens": 100_000}}
	}
	for want, more := range map[float64]Object{
		5:     {},
		10:    {"speed": "fast"},
		5.5:   {"inference_geo": "us"},
		11.03: {"speed": "fast", "inference_geo": "us", "server_tool_use": Object{"web_search_requests": 3}},
		6:     {"iterations": advisor("claude-fable-5")},
	} {
		more["input_tokens"] = 1_000_000
		s := NewSession("s")
		s.Context = 0
		objects(s.Prompt("Go.").Say("Done."))
		s.Record("assistant", Object{"message": Object{
			"id": "msg", "role": "assistant", "model": s.Model, "stop_reason": "end_turn", "usage": more,
			"content": []Object{{"type": "text", "text": "Done."}},
		}})
		r := Judge(t, s)
		Equal(t, fmt.Sprint("the bill of ", more), *r.Bill[0].USD, want)
		// The first turn has only its two output tokens.
		Equal(t, fmt.Sprint("the total of ", more), fmt.Sprintf("%.5f", *r.Inputs.USD), fmt.Sprintf("%.5f", want+0.00005))
	}
}
