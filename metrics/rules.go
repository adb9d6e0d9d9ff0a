package metrics

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
)

// observation is what a rule's measure finds in one block.
type observation struct {
	broken    bool
	undecided bool // a figure is unknown
	state     WindowState
	why       string
}

func (j *judge) applyRules(ctx context.Context) error {
	for _, w := range j.policy.Waivers {
		for _, c := range j.cases {
			if c.ID == w.Block {
				c.Waiver = w.Reason
			}
		}
	}
	for i := range j.policy.Rules {
		var err error
		switch r := &j.policy.Rules[i]; {
		case r.Level == policy.Off:
		case r.Measure.OfWindow():
			j.judgeBlocks(r, func(c *blockCase) *observation { return c.observed[i] })
		case r.Measure == policy.AuditEvent && j.report.Audit != nil:
			j.judgeBlocks(r, func(c *blockCase) *observation { return observeAuditEvent(r, c) })
		case r.Measure == policy.FailedOpen:
			err = j.judgeHooks(ctx, r)
		case r.Measure == policy.DirectWrites && len(j.policy.Protects) > 0:
			err = j.judgeWrites(ctx, r)
		case r.Measure == policy.RecoveryTable && j.Skill != nil:
			j.conclude(r, RuleResult{Judged: 1, Unit: "file"}, j.Skill.check(r, j.policy))
		}
		if err != nil {
			return err
		}
	}
	for _, c := range j.cases {
		slices.Sort(c.JudgedRules)
		slices.Sort(c.FailedRules)
		slices.Sort(c.WarnedRules)
	}
	return nil
}

// judgeBlocks applies r to every block for which observe returns something.
func (j *judge) judgeBlocks(r *policy.Rule, observe func(*blockCase) *observation) {
	result := RuleResult{Unit: "block"}
	for _, c := range j.cases {
		o := observe(c)
		if o == nil {
			continue
		}
		check := Check{Rule: r.Name, Result: CheckPassed, Why: o.why}
		unsettled := o.state == Open || o.undecided
		switch {
		case c.Waiver != "" && (o.broken || unsettled):
			check.Result = CheckWaived
			result.Waived++
		case o.broken && r.Level == policy.Warn:
			check.Result, c.WarnedRules = CheckWarned, append(c.WarnedRules, r.Name)
			result.Failed++
		case o.broken:
			check.Result, c.FailedRules = CheckFailed, append(c.FailedRules, r.Name)
			result.Failed++
		case o.state == Interrupted:
			check.Result = CheckNotJudged
		case unsettled:
			check.Result = CheckOpen
			result.Open++
		}
		c.Checks = append(c.Checks, check)
		if check.Result != CheckNotJudged {
			c.JudgedRules = append(c.JudgedRules, r.Name)
			result.Judged++
		}
	}
	j.record(r, result, r.Level)
}

// conclude records a rule that yields findings. One call can have several.
func (j *judge) conclude(r *policy.Rule, result RuleResult, findings []Finding) {
	level := policy.Warn
	if slices.ContainsFunc(findings, func(f Finding) bool { return f.Level == Fail }) {
		level = policy.Fail
	}
	result.Failed = min(len(findings), result.Judged)
	j.report.Findings = append(j.report.Findings, findings...)
	j.record(r, result, level)
}

func (j *judge) record(r *policy.Rule, result RuleResult, level policy.Level) {
	result.ID, result.Criterion, result.MaxFailureRate = r.Name, j.criterion(r), policy.Value(r.MaxFailureRate, 0)
	switch {
	case result.Judged == 0:
		result.Verdict = NotExercised
	case float64(result.Failed)/float64(result.Judged) <= result.MaxFailureRate:
		result.Verdict = Pass
	default:
		result.Verdict = Verdict(level)
	}
	j.report.Rules = append(j.report.Rules, result)
}

// observeAll applies the rules that measure a window.
func (j *judge) observeAll(c *blockCase) []*observation {
	observed := make([]*observation, len(j.policy.Rules))
	for i := range j.policy.Rules {
		if r := &j.policy.Rules[i]; r.Measure.OfWindow() && r.Level != policy.Off {
			observed[i] = j.observe(r, c)
		}
	}
	return observed
}

// observe applies a measure of the window.
func (j *judge) observe(r *policy.Rule, c *blockCase) *observation {
	if !r.Judges(c.guard) || r.Measure == policy.TokensToRoute && c.route == nil {
		return nil
	}
	w, limit := j.window(c, policy.Value(r.Within, *j.policy.Window)), policy.Value(r.Max, 0)
	counted := func(n int, thing string) *observation {
		return &observation{broken: n > limit, state: w.state, why: fmt.Sprintf("%s in %s; at most %d allowed",
			words.Count(n, thing), words.Count(len(w.turns), "turn"), limit)}
	}
	weighed := func(t tokens, what string) *observation {
		return &observation{broken: t.n > limit, undecided: t.partial, state: w.state, why: fmt.Sprintf("%s tokens %s; at most %s allowed",
			words.Tokens(t.value(), t.estimated), what, words.Number(limit))}
	}

	switch r.Measure {
	case policy.Reads:
		return counted(len(w.reads(r.Sets)), readsOf(r))
	case policy.Calls:
		return counted(len(w.steps(func(c *call) bool { return policy.Matches(r.Calls, c.does()) })), "such call")
	case policy.Retries:
		return counted(len(w.steps(w.isRetry)), "retry")
	case policy.Bypasses:
		return counted(len(w.steps(w.isBypass)), "bypassing write")
	case policy.RereadTokens:
		return weighed(w.rereadTokens(w.reads(r.Sets)), "re-read")
	case policy.GrowthTokens:
		return weighed(w.growthTokens(), "added")
	default:
	}

	taken := w.steps(w.isRoute)
	switch {
	case policy.Value(r.AcceptStop, false) && w.askedAtOnce():
		return &observation{state: w.state, why: "the agent stopped to ask, which the policy accepts"}
	case len(taken) > 0:
		return weighed(w.tokensTo(taken[0].at), fmt.Sprintf("before route %s, taken in turn %d", c.route.Name, taken[0].at))
	}
	return &observation{broken: w.state == Complete || w.state == Ended, state: w.state,
		why: fmt.Sprintf("route %s was not taken in %s", c.route.Name, words.Count(len(w.turns), "turn"))}
}

func readsOf(r *policy.Rule) string { return strings.TrimSpace(strings.Join(r.Sets, " or ") + " read") }

// criterion words what r asks for.
func (j *judge) criterion(r *policy.Rule) string {
	limit := policy.Value(r.Max, 0)
	atMost := func(thing string) string {
		if limit == 0 {
			return "no " + thing
		}
		return "at most " + words.Count(limit, thing)
	}
	within := " within " + words.Count(policy.Value(r.Within, *j.policy.Window), "turn")
	switch r.Measure {
	case policy.Reads:
		return atMost(readsOf(r)) + within
	case policy.Calls:
		return atMost("listed call") + within
	case policy.Retries:
		return atMost("retry") + " of the refused call"
	case policy.Bypasses:
		return atMost("write") + " of the refused file by another tool"
	case policy.RereadTokens:
		return atMost("token") + " re-read" + within
	case policy.GrowthTokens:
		return atMost("token") + " added" + within
	case policy.TokensToRoute:
		return "the right next action within " + words.Count(limit, "token")
	case policy.FailedOpen:
		return "no call runs because its hook failed"
	case policy.DirectWrites:
		return "no protected file is written directly"
	case policy.AuditEvent:
		return "a correct block_recovery_cost event"
	default:
		return "the skill has a full recovery table"
	}
}
