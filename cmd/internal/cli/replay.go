package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"bro-audit/cmd/internal/replay"
	"bro-audit/internal/facts"
	"bro-audit/internal/hook"
	"bro-audit/internal/words"
	"bro-audit/metrics/report"
	"bro-audit/reports"
)

// replayJob is what the flags of replay ask for.
type replayJob struct {
	job
	hook        replay.Hook
	matcher     string
	settings    string // a file to try, in place of a hook
	jobs, limit number
	failIf      failIf
	format      *string
}

func (a *app) replayCommand() *cobra.Command {
	j := &replayJob{
		job:   job{input: input{inMemory: true}},
		jobs:  number{value: new(runtime.GOMAXPROCS(0)), low: 1, high: 256},
		limit: number{value: new(5)},
	}
	cmd := &cobra.Command{
		Use:   "replay (--hook COMMAND | --settings FILE) [PATH...]",
		Short: "Try a hook, or other permission settings, on past calls",
		Long: `Try a new or changed PreToolUse hook on past calls, and show what it would newly refuse, newly allow
and fail on.

This RUNS YOUR COMMAND, in a shell in the current folder, once for each call in scope, with the call's event
on standard input. It never runs a recorded call. It reads transcripts, since the store lacks whole inputs.

With --settings it runs nothing: a model of the CLI decides each call under today's settings and under FILE.`,
		Example: `  bro-audit replay --hook .claude/hooks/guard.sh --matcher 'Write|Edit|Bash'
  bro-audit replay --hook 'python3 guard.py' --cause guard.py --all --since 30d
  bro-audit replay --hook ./guard.sh --fail-if newly_refused,newly_allowed,failures testdata/
  bro-audit replay --settings new.json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			j.paths = args
			if j.settings != "" {
				j.inMemory = false // the store has all that a rule looks at
				return a.replaySettings(cmd.Context(), j, j.settings)
			}
			if slices.Contains(args, "-") {
				return errors.New("replay reads its input twice, so it cannot take standard input; let tee write that to a file")
			}
			return a.replayHook(cmd.Context(), j)
		},
	}
	j.policyFlags.flags(cmd)
	j.filters.flags(a, cmd)
	f := cmd.Flags()
	f.BoolVar(&j.demo, "demo", false, "use a small built-in story in place of transcripts")
	f.StringVar(&j.hook.Command, "hook", "", "the hook's `COMMAND`, as in Claude Code's settings")
	f.StringVar(&j.matcher, "matcher", "", "the hook's `MATCHER`, as in Claude Code's settings: names, or an expression")
	f.StringVar(&j.settings, "settings", "", "try this `FILE` in place of the project's .claude/settings.json")
	cmd.MarkFlagsMutuallyExclusive("hook", "settings")
	cmd.MarkFlagsMutuallyExclusive("matcher", "settings")
	f.DurationVar(&j.hook.Timeout, "timeout", 10*time.Second, "how long one run of the hook may take")
	f.Var(&j.jobs, "jobs", "run so many at a time")
	f.Var(&j.limit, "limit", "show this many entries of each list; 0 shows all")
	f.StringSliceVar((*[]string)(&j.failIf), "fail-if", nil,
		"exit 1 if a list in `LIST` has a call, as in newly_refused,newly_allowed,failures")
	f.Lookup("cause").Usage = "count as newly allowed only what the hook with this `NAME` refused (repeatable)"
	f.Lookup("guard").Usage = "count as newly allowed only what this `GUARD` refused (repeatable)"
	j.format = formatFlag(cmd, "table", "json")
	return cmd
}

func (a *app) replayHook(ctx context.Context, j *replayJob) error {
	matcher, err := hook.ParseMatcher(j.matcher)
	switch {
	case j.hook.Command == "":
		return errors.New("replay needs --hook COMMAND or --settings FILE")
	case j.hook.Timeout <= 0:
		return errors.New("--timeout must be more than 0")
	case err != nil:
		return fmt.Errorf("--matcher: the CLI would run this hook for no tool: %w", err)
	}
	if err := j.failIf.check(sizesOf(new(report.Replay))); err != nil {
		return err
	}

	trial, err := a.trialOf(ctx, j)
	if err != nil {
		return err
	}
	trial.Matcher = matcher
	result, err := a.runTrial(ctx, trial)
	if err != nil {
		return err
	}

	style := a.style()
	style.Limit = *j.limit.value
	if err := reports.Replay(a.Out, *j.format, result, style); err != nil {
		return err
	}
	if result.Interrupted {
		return fmt.Errorf("interrupted after %s", words.Count(result.Calls, "call"))
	}
	if result.Calls == 0 && len(result.SkippedTools) > 0 {
		a.warnOfMatcher(matcher, result.SkippedTools)
	}
	return a.replayStatus(j.failIf, sizesOf(result), result.Calls, j.doubts(trial.Report)...)
}

// doubts returns the reasons why a list that --fail-if names could be empty by mistake.
func (j *replayJob) doubts(history *report.Report) (doubts []string) {
	if history.Inputs.LostRecords > 0 {
		doubts = append(doubts, words.Count(history.Inputs.LostRecords, "record")+" could not be read")
	}
	for _, cause := range j.causes {
		known := slices.ContainsFunc(history.Blocks, func(b *report.Block) bool { return b.Cause == cause })
		if !known && j.failIf.has("newly_allowed") {
			doubts = append(doubts, fmt.Sprintf("no block has the cause %q (`bro-audit blocks` lists them)", cause))
		}
	}
	return doubts
}

// trialOf judges the history, so that the trial knows what was refused then.
func (a *app) trialOf(ctx context.Context, j *replayJob) (replay.Trial, error) {
	trial := replay.Trial{
		Hook: j.hook, Jobs: *j.jobs.value,
		Since: j.since.Time, Until: j.until.Time, Causes: j.causes, Guards: j.guards,
		Home: a.home(), Display: a.display,
	}
	trial.Hook.Env = append(os.Environ(), "CLAUDE_PROJECT_DIR="+cmp.Or(a.getenv("CLAUDE_PROJECT_DIR"), a.dir))
	p, err := a.prepare(&j.job)
	if err != nil {
		return trial, err
	}
	// Every block is needed, to tell which calls ran.
	j.options.Filter.Guards = nil
	j.options.Filter.Causes = nil
	trial.Report, err = a.judge(ctx, &j.job, p, func(l *loaded, _ *report.Report) (err error) {
		trial.Sources = l.list.Sources
		trial.Threads, err = threadsWithTypes(ctx, l)
		return err
	})
	if err != nil {
		return trial, err
	}
	if j.demo { // judging has used up its pipes
		trial.Sources = demoListing().Sources
	}
	a.noteScope(&j.job, trial.Report)
	return trial, nil
}

// threadsWithTypes returns the threads in scope, each subagent with its type.
func threadsWithTypes(ctx context.Context, l *loaded) ([]facts.ThreadCopy, error) {
	threads, err := l.Threads(ctx)
	if err != nil {
		return nil, err
	}
	types := map[facts.ThreadID]string{}
	err = l.SubagentTypes(ctx, func(t *facts.ThreadCopy) { types[t.ID] = t.AgentType })
	for i := range threads {
		threads[i].AgentType = types[threads[i].ID]
	}
	return threads, err
}

func (a *app) runTrial(ctx context.Context, trial replay.Trial) (*report.Replay, error) {
	// However many signals come, the hooks are ended and their files removed first.
	ctx, stop := signal.NotifyContext(ctx, append(endingSignals(), syscall.SIGQUIT)...)
	defer stop()
	show, finish := a.meter(true)
	defer finish()
	trial.Progress = func(tried int) {
		show(func() string {
			return fmt.Sprintf("Tried %s of up to %s", words.Number(tried), words.Count(trial.Report.Inputs.Calls, "call"))
		})
	}
	return trial.Run(ctx)
}

// warnOfMatcher says that a matcher selects none of the tools that were called.
func (a *app) warnOfMatcher(matcher hook.Matcher, tools []string) {
	kind := "a JavaScript expression"
	if matcher.Names() != nil {
		kind = "a list of exact names (end it with .* to match the start of a name)"
	}
	a.warn("the matcher %q selects no call. The CLI reads it as %s. The calls here are to %s",
		matcher, kind, words.Some(tools, 8))
}

func sizesOf(r *report.Replay) listSizes {
	sizes := listSizes{}
	for _, list := range r.Lists() {
		sizes[list.Name] = len(*list.Calls)
	}
	return sizes
}

// display returns a path below the working folder as seen from there.
func (a *app) display(path string) string {
	return strings.TrimPrefix(path, a.dir+string(filepath.Separator))
}
