package metrics_test

import (
	"fmt"
	"strings"
	"testing"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics"
)

func denial(kind, decision, source, reason string) Object {
	return Object{"toolDenialKind": kind, "permissionDecision": Object{"decision": decision, "source": source, "reasonCode": reason}}
}

func TestGuards(t *testing.T) {
	const (
		classified = "Permission for this action was denied by the Claude Code auto mode classifier. Reason: "
		declined   = "The user doesn't want to proceed with this tool use."
	)
	bash, write, mcp := Bash("make"), Write("/a.md"), Use(Server+"task_retry", Object{"agent": "bro"})
	ran := denial("", "accept", "config", "")
	cases := []struct {
		guard string // "" for a near miss
		call  Call
	}{
		{"classifier", bash.Fails(classified + "risky.")},
		{"classifier", bash.Fails("No.").With(denial("automode-blocked", "reject", "config", "classifier:auto-mode"))},
		{"classifier", bash.Fails("This command requires approval").With(denial("user-rejected", "reject", "config", "classifier:auto-mode"))},
		{"", bash.Fails("Exit code 1\n" + classified)},
		{"", bash.Prints(classified + "risky.")},
		{"", mcp.Fails(classified + "risky.").With(ran)},

		{"classifier_outage", bash.Fails(classified + "Auto mode could not evaluate this action.")},
		{"classifier_outage", write.Fails("claude-x[1m] is temporarily unavailable (server error), so auto mode cannot determine the safety of Write")},
		{"classifier_outage", write.Fails("No.").With(denial("automode-parsing-error", "reject", "config", ""))},
		{"classifier_outage", bash.Fails(classified + "Stage 2 classifier error - try again").With(denial("automode-blocked", "reject", "config", ""))},
		{"", mcp.Fails("The database is temporarily unavailable, so try later.")},

		{"mcp_role", mcp.Fails(`{"error":"forbidden","tool":"task_retry"}`)},
		{"mcp_role", mcp.Fails(`{ "tool": "x", "roles": ["a"], "error": "forbidden" }` + "\n\nLoad the schema first.").With(ran)},
		{"mcp_role", mcp.Fails(`{"error":"forbidden","detail":"` + strings.Repeat("x", 3000) + `"}`)},
		{"", mcp.Fails(`{"error":"Not found: forbidden"}`)},
		{"", mcp.Fails(`{"upstream":{"error":"forbidden"}}`)},
		{"", mcp.Prints(`{"error":"forbidden"}`)},
		{"", Use("WebFetch", nil).Fails(`{"error":"forbidden"}`)},

		{"mcp_precondition", mcp.Fails(`{"error":"precondition_failed: no spec"}`)},
		{"mcp_precondition", mcp.Fails(`{"error":"scope_gate_violation"}`)},
		{"mcp_precondition", mcp.Fails(`{"error":"task_retry rejected: still running"}`)},
		{"mcp_precondition", mcp.Fails(`{"error":"missing_argument","argument":"agent"}`)},
		{"mcp_precondition", mcp.Fails("reviewer_not_independent: same session")},
		{"mcp_precondition", mcp.Fails(`{"error":"oven_not_preheated: wait for it"}`)},
		{"mcp_precondition", mcp.Fails(`{"error":"Tasting gate: nobody has tasted it"}`)},
		{"", mcp.Fails(`{"error":"task_not_found: 7"}`)},
		{"", Use("mcp__other__bake", nil).Fails(`{"error":"oven_not_preheated"}`)},
		{"", mcp.Fails(`{"error":"missing_argument","argument":"task_id"}`)},
		{"", mcp.Fails(`{"error":"Missing required arg: agent"}`)},

		{"hook", write.Hooked()},
		{"hook", write.Fails("Hook PreToolUse:Write denied this tool")},
		{"hook", write.Fails("BLOCKED: not on main")},
		{"hook", write.Fails("Edits go through a task. This is policy: stop and report.")},
		{"hook", write.Fails("Mind the docs.").With(denial("permission-rule", "reject", "hook", "hook:PermissionRequest"))},
		{"hook", Use("AskUserQuestion", nil).Fails("<<<TMB-HEADLESS-AUQ-DENIED>>> decide yourself")},
		{"", write.Fails("<tool_use_error>String not found: PreToolUse:Write hook error</tool_use_error>")},
		{"", bash.Fails("Exit code 2\nBLOCKED: no. Allowed form: make all")},

		{"permission_rule", bash.Fails("Permission to use Bash with command " + strings.Repeat("x\n", 2000) + " has been denied.")},
		{"permission_rule", write.Fails("Permission to use Write has been auto-denied in dontAsk mode.")},
		{"permission_rule", write.Fails("<tool_use_error>No.</tool_use_error>").With(denial("", "reject", "user_reject", "rule:userSettings"))},
		{"permission_rule", Spawn("taster").Fails("Agent type 'taster' has been denied by permission rule 'Agent(taster)'.").With(ran)},
		{"permission_rule", Skill("bake").Fails("Skill execution blocked by permission rules").With(denial("user-rejected", "reject", "user_reject", ""))},
		{"", Spawn("taster").Fails("Agent type 'taster' not found.").With(ran)},
		{"", Read("/a").Fails("EACCES: permission denied, open '/a'")},
		{"", Use("Wirte", nil).Fails("<tool_use_error>Error: No such tool available: Wirte</tool_use_error>")},

		{"approval", bash.Fails("This command requires approval")},
		{"approval", write.Fails("Claude requested permissions to write to /a.md, but you haven't granted it yet.")},
		{"approval", bash.Fails("No.").With(denial("user-rejected", "reject", "config", "rule:userSettings"))},
		{"", mcp.Fails("This command requires approval")},

		{"user", write.Fails(declined)},
		{"user", write.Fails("Not that one.").With(denial("permission-rule", "reject", "user_reject", "bashMiss:no-rule-match"))},
		{"", Use("ExitPlanMode", nil).Fails(declined).With(denial("user-rejected", "reject", "user_reject", ""))},
		{"", Use("AskUserQuestion", nil).Fails(declined)},

		{"builtin", bash.Fails("<tool_use_error>Blocked: sleep 90 followed by: make</tool_use_error>").With(ran)},
		{"builtin", write.Fails("This agent is isolated in the worktree /w. Edit the copy there.")},
		{"", bash.Fails("Exit code 1\nBlocked: sleep 90")},

		{"", bash.Fails("spawn /bin/zsh ENOENT")},
		{"", bash.Fails("Could not start /bin/bash: no room")},
		{"", write.Fails("Tool permission request failed: the stream closed").With(denial("permission-rule", "reject", "config", ""))},
		{"unknown", bash.Fails("Use the task runner.")},
		{"unknown", write.Fails("No.").With(denial("permission-rule", "", "", ""))},
		{"unknown", write.Fails("Use the task runner.")},
		{"", write.Fails("<tool_use_error>File has not been read yet.</tool_use_error>")},
		{"", write.Fails("EACCES: permission denied, open '/a.md'")},
		{"", bash.Fails(`Working directory "/gone" was deleted`)},
		{"", bash.Fails("[Tool call skipped: an earlier one failed]")},
		{"", bash.Fails("Stopped.").With(denial("cancelled", "reject", "", ""))},
	}
	s := NewSession("s")
	for _, c := range cases {
		s.Turn(c.call)
	}
	got := map[string]string{}
	for _, b := range Judge(t, s).Blocks {
		got[b.ToolUseID] = string(b.Guard)
	}
	for i, c := range cases {
		if guard := got[s.CallID(i+1)]; guard != c.guard {
			t.Errorf("%s %.70q: got guard %q, want %q", c.call.Tool, c.call.Output, guard, c.guard)
		}
	}
}

func TestBareWordsAreNoEvidenceBefore21(t *testing.T) {
	s := NewSession("s")
	s.Version = "2.0.77"
	Equal(t, "blocks", len(Judge(t, s.Turn(Bash("make").Fails("make: no rule"))).Blocks), 0)
}

func TestStreamEvidence(t *testing.T) {
	s := NewStream("s")
	meta := Object{"tool_result_meta": []Object{{"id": s.CallID(1), "non_execution_kind": "automode-blocked"}}}
	s.Turn(Write("/a").Fails("No.").With(meta)).Turn(Write("/b").Fails("No.")).Turn(Use("mcp__x__y", nil).Fails("Denied.")).
		Record("result", Object{"permission_denials": []Object{{"tool_use_id": s.CallID(2)}}})
	r := JudgeDir(t, Save(t, s), nil, metrics.Options{})
	Equal(t, "blocks", len(r.Blocks), 2)
	Equal(t, "guards", fmt.Sprint(r.Blocks[0].Guard, " ", r.Blocks[1].Guard), "classifier unknown")
}

func TestAStreamShowsThatANativeErrorIsABlock(t *testing.T) {
	refused := func(s *Session) *Session {
		return s.Respond("m", "tool_use", Object{"type": "tool_use", "id": "t", "name": "mcp__x__y", "input": Object{}}).
			Record("user", Object{"message": Object{"content": []Object{{"type": "tool_result", "tool_use_id": "t", "is_error": true, "content": "No."}}}})
	}
	stream := refused(NewStream("s")).Record("result", Object{"permission_denials": []Object{{"tool_use_id": "t"}}})
	dir := Save(t, refused(NewSession("s")).Turn(Read(Feedback)).Say("Done."))
	WriteFile(t, dir+"/stream.jsonl", stream.Bytes())
	Equal(t, "reads that only the native file has", Only(t, JudgeDir(t, dir, nil, metrics.Options{})).FeedbackReads, 1)
}

func TestAUsersGuardAppliesToStoredHistory(t *testing.T) {
	store := NewStore(t)
	defer store.Close()
	Sync(t, store, Save(t, NewSession("s").
		Turn(Use("mcp__ship__deploy", nil).Fails(`{"status":{"code":423}}`)).
		Turn(Use("mcp__ship__deploy", nil).Fails(`{"status":{"code":500}}`))))
	Equal(t, "blocks by default", len(Report(t, store, nil, metrics.Options{}).Blocks), 0)
	p := Policy(t, "[[guard]]\nname = 'freeze'\nkind = 'mcp_precondition'\ntool = 'mcp__ship__*'\njson = { 'status.code' = '423' }")
	Equal(t, "guard", Only(t, Report(t, store, p, metrics.Options{Filter: metrics.Filter{Guards: []string{"freeze"}}})).GuardName, "freeze")
}
