package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"bro-audit/internal/textfile"
	"bro-audit/metrics"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"bro-audit/reports"
)

// verdictJob is what report and gate share.
type verdictJob struct {
	job
	format      *string
	outputs     []string
	limit       number
	require     []string
	expect      []string
	skill       string
	strictAudit bool
	showText    bool
	isGate      bool
}

func (a *app) reportCommand() *cobra.Command {
	var j verdictJob
	cmd := &cobra.Command{
		Use:   "report [PATH...]",
		Short: "Show what cost most, whether the guards held, and what to change",
		Long: `Show which guards cost most, whether they held, and what to change.

With no PATH, Claude Code's transcripts are synced into the store, and the report covers the current
project. With PATH (files, folders, or - for standard input) it covers what they hold now, and
nothing is written. It exits 0 whatever the verdict.`,
		Example: `  bro-audit report --last 1
  bro-audit report --all --since 7d --output html=week.html
  claude -p "..." --output-format stream-json --verbose --include-hook-events | bro-audit report -`,
		RunE: func(cmd *cobra.Command, args []string) error {
			j.showText = true
			j.options.Settings = a.settings()
			_, err := a.verdict(cmd.Context(), &j, args)
			return err
		},
	}
	j.flags(a, cmd)
	_ = cmd.Flags().MarkHidden("show-text") // accepted, so that one set of flags serves both commands
	return cmd
}

func (a *app) gateCommand() *cobra.Command {
	var j verdictJob
	cmd := &cobra.Command{
		Use:   "gate PATH...",
		Short: "Judge transcripts in CI, and exit with the verdict",
		Long: `Judge transcripts in CI, and exit 0 for pass, 1 for fail, 3 for inconclusive, or 2 for an error.

CI logs are often public, so no command or refusal is quoted unless --show-text is given.`,
		Example: `  bro-audit gate run.json --preset unattended
  bro-audit gate run.json --preset unattended --expect 'Bash(gh pr comment *)'
  bro-audit gate runs/ --require mcp_role
  bro-audit gate runs/ --format github --output junit=audit.xml
  bro-audit gate runs/ --audit-log trajectory.db --skill skills/tmb_recovery/SKILL.md`,
		RunE: func(cmd *cobra.Command, args []string) error {
			j.ownOnly = true
			j.isGate = true
			if len(args) == 0 && j.db == "" && !j.demo {
				if j.skill == "" {
					return errors.New("gate needs a PATH or --db, so that it never judges the wrong transcripts; or --skill alone")
				}
				if len(j.expect) > 0 {
					return errors.New("--expect needs a PATH or --db, whose sessions it is about")
				}
				j.nothing = true
				j.inMemory = true
				j.options.Demands.SkillOnly = true
			}
			verdict, err := a.verdict(cmd.Context(), &j, args)
			return cmp.Or(err, statusOf(verdict))
		},
	}
	j.flags(a, cmd)
	return cmd
}

// statusOf returns the exit status of a verdict, which for a pass is nil.
func statusOf(verdict report.Verdict) error {
	switch verdict {
	case report.Pass:
		return nil
	case report.Fail:
		return statusFail
	default:
		return statusInconclusive
	}
}

func (j *verdictJob) flags(a *app, cmd *cobra.Command) {
	j.job.flags(a, cmd)
	j.format = formatFlag(cmd, reports.Formats()...)
	f := cmd.Flags()
	f.StringArrayVar(&j.outputs, "output", nil, "also write the report as `FORMAT=FILE` (repeatable)")
	f.Var(&j.limit, "limit", "show this many entries of the table's lists; 0 shows all (default: what fits in 45 lines)")
	f.StringArrayVar(&j.expect, "expect", nil,
		"fail unless each session made a call that fits this permission `RULE`, with no error (repeatable)")
	f.Var(&j.maxBlocks, "max-blocks", "fail with more judged blocks than this")
	f.StringSliceVar(&j.requireRules, "require-rule", nil, "be inconclusive unless the rule with this `ID` judged something (repeatable)")
	f.Var(&j.minBlocks, "min-blocks", "be inconclusive with fewer judged blocks than this (default 1)")
	f.StringSliceVar(&j.require, "require", nil, "be inconclusive without a judged block of `GUARD[=N]` (repeatable)")
	f.BoolVar(&j.options.Demands.AllowPartial, "allow-partial", false, "accept open windows, lost records and findings that are in doubt")
	f.StringVar(&j.skill, "skill", "", "check the recovery table in this Markdown `FILE`; gate needs no PATH for that")
	f.BoolVar(&j.strictAudit, "strict-audit", false, "make audit-event a failure, not a warning")
	f.BoolVar(&j.showText, "show-text", false, "quote commands and refusals")
	complete(cmd, "require", new(policy.Policy).GuardNames())
}

func (a *app) verdict(ctx context.Context, j *verdictJob, paths []string) (report.Verdict, error) {
	j.paths = paths
	outputs, err := parseOutputs(*j.format, j.outputs)
	if err != nil {
		return "", err
	}
	j.options.Detail.Stories = hasFormat(outputs, "html")
	p, err := a.prepare(&j.job)
	if err == nil {
		err = j.tighten(p)
	}
	if err != nil {
		return "", err
	}
	j.options.Demands.NoVerdict = !j.isGate && !j.setsCriteria(p)
	j.options.Demands.IsDemo = j.demo
	inputs := slices.Concat(j.paths, j.auditLogs, []string{j.skill, p.File})
	r, err := a.judge(ctx, &j.job, p, func(l *loaded, r *report.Report) (err error) {
		if j.strictAudit && r.Audit == nil {
			return errors.New("--strict-audit has no audit log to check; name one with --audit-log")
		}
		if len(j.outputs) > 0 {
			inputs, err = l.appendTranscripts(ctx, inputs)
		}
		return err
	})
	if err := cmp.Or(err, checkOutputs(outputs, inputs)); err != nil {
		return "", err
	}
	if !j.showText {
		r.HideText()
	}

	style := a.style()
	style.Limit = policy.Value(j.limit.value, 3)
	style.Input = j.arguments()
	style.OneScreen = j.limit.value == nil
	for _, out := range outputs {
		if err := a.write(out, r, style); err != nil {
			return "", err
		}
	}
	if hasFormat(outputs, "github") {
		err = a.appendStepSummary(r, style)
	}
	return r.Verdict, err
}

// setsCriteria reports whether the user has said what the transcripts are to be held to.
func (j *verdictJob) setsCriteria(p *policy.Policy) bool {
	return p.File != "" || j.skill != "" || j.strictAudit || j.minBlocks.value != nil || j.maxBlocks.value != nil ||
		len(j.presets)+len(j.require)+len(j.requireRules)+len(j.expect) > 0
}

// tighten applies the flags that ask for more than the policy does. One that has
// no rule to act on is an error: it would promise a check that is not made.
func (j *verdictJob) tighten(p *policy.Policy) error {
	for _, s := range j.require {
		requirement, err := parseRequirement(s, p)
		if err != nil {
			return err
		}
		j.options.Demands.Require = append(j.options.Demands.Require, requirement)
	}
	for _, rule := range j.expect {
		if !slices.Contains(p.Expect, rule) {
			p.Expect = append(p.Expect, rule)
		}
	}
	if err := p.CheckExpect(); err != nil {
		return fmt.Errorf("--expect: %w", err)
	}
	ruleFor := func(m policy.Measure) int {
		return slices.IndexFunc(p.Rules, func(r policy.Rule) bool { return r.Measure == m })
	}
	if len(j.expect) > 0 && p.Rules[ruleFor("expected")].Level == policy.Off {
		return errors.New("--expect needs the rule expected, which the policy turns off")
	}
	if j.strictAudit {
		i := ruleFor("audit_event")
		if i < 0 {
			return errors.New("--strict-audit needs the rule audit-event, which the preset tmb has")
		}
		p.Rules[i].Level = policy.Fail
	}
	if j.skill == "" {
		return nil
	}
	if ruleFor("recovery_table") < 0 {
		return errors.New("--skill needs the rule recovery-table, which every preset has")
	}
	text, err := textfile.Read(j.skill)
	if err != nil {
		return fmt.Errorf("--skill: %w", err)
	}
	j.options.Demands.Skill = &metrics.Skill{Path: j.skill, Markdown: text}
	return nil
}
