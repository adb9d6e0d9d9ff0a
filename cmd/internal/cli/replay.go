package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bro-audit/cmd/internal/replay"
	"bro-audit/internal/facts"
	"bro-audit/internal/hook"
	"bro-audit/internal/words"
	"bro-audit/metrics/report"
	"bro-audit/reports"
)

func (a *app) replayCommand() *cobra.Command {
	j := job{input: input{inMemory: true}}
	var trial replay.Trial
	jobs, limit := number{value: new(runtime.GOMAXPROCS(0)), low: 1, high: 256}, number{value: new(5)}
	cmd := &cobra.Command{
		Use:   "replay --hook COMMAND [PATH...]",
		Short: "Try a PreToolUse hook on past calls",
		Long: `Try a new or changed PreToolUse hook on past calls, and show what it would newly refuse, newly allow
and fail on.

This RUNS YOUR COMMAND, with sh in the current folder, once for each call in scope, with the call's event
on standard input. It never runs a recorded call. It reads transcripts, since the store lacks whole inputs.`,
		Example: `  bro-audit replay --hook .claude/hooks/guard.sh --matcher 'Write|Edit|Bash'
  bro-audit replay --hook 'python3 guard.py' --cause guard.py --all --since 30d`,
	}
	j.policyFlags.flags(cmd)
	j.filters.flags(a, cmd)
	f := cmd.Flags()
	f.BoolVar(&j.demo, "demo", false, "use a small built-in story in place of transcripts")
	f.StringVar(&trial.Hook.Command, "hook", "", "the hook's `COMMAND`, as in Claude Code's settings")
	matcher := f.String("matcher", "", "try only the tools that this `REGEX` matches, as a hook's matcher does")
	f.DurationVar(&trial.Hook.Timeout, "timeout", 10*time.Second, "how long one run of the hook may take")
	f.Var(&jobs, "jobs", "run so many at a time")
	f.Var(&limit, "limit", "show this many entries of each list; 0 shows all")
	f.Lookup("cause").Usage = "count as newly allowed only what the hook with this `NAME` refused (repeatable)"
	f.Lookup("guard").Usage = "count as newly allowed only what this `GUARD` refused (repeatable)"
	format := formatFlag(cmd, "table", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		switch trial.Jobs = *jobs.value; {
		case trial.Hook.Command == "":
			return errors.New("replay needs --hook COMMAND")
		case trial.Hook.Timeout <= 0:
			return errors.New("--timeout must be more than 0")
		case slices.Contains(args, "-"):
			return errors.New("replay reads its input twice, so it cannot take standard input; let tee write that to a file")
		}
		if trial.Matches, err = hook.Matcher(*matcher); err != nil {
			return fmt.Errorf("--matcher: %w", err)
		}
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		result, err := a.replay(ctx, &j, trial, args)
		if err != nil {
			return err
		}
		style := a.style()
		if style.Limit = *limit.value; result.Interrupted {
			err = fmt.Errorf("interrupted after %s", words.Count(result.Calls, "call"))
		}
		return errors.Join(reports.Replay(a.Out, *format, result, style), err)
	}
	return cmd
}

func (a *app) replay(ctx context.Context, j *job, trial replay.Trial, paths []string) (*report.Replay, error) {
	j.paths = paths
	p, err := a.prepare(j)
	if err != nil {
		return nil, err
	}
	j.options.Filter.Guards, j.options.Filter.Causes = nil, nil // every block is needed, to tell what ran
	trial.Report, err = a.judge(ctx, j, p, func(l *loaded, _ *report.Report) (err error) {
		trial.Threads, err = l.Threads(ctx)
		types := map[facts.ThreadID]string{}
		err = errors.Join(err, l.SubagentTypes(ctx, func(t *facts.ThreadCopy) { types[t.ID] = t.AgentType }))
		for i := range trial.Threads {
			trial.Threads[i].AgentType = types[trial.Threads[i].ID]
		}
		if trial.Sources = l.list.Sources; j.demo {
			trial.Sources = demoListing().Sources
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	a.noteScope(j, trial.Report)
	trial.Since, trial.Until, trial.Display = j.since.Time, j.until.Time, a.display
	trial.IsOwn = func(b *report.Block) bool {
		return (len(j.causes) == 0 || slices.Contains(j.causes, b.Cause)) &&
			(len(j.guards) == 0 || slices.Contains(j.guards, string(b.Guard)) || slices.Contains(j.guards, b.GuardName))
	}
	trial.Hook.Env = append(os.Environ(), "CLAUDE_PROJECT_DIR="+cmp.Or(a.getenv("CLAUDE_PROJECT_DIR"), a.dir))

	show, finish := a.meter(true)
	defer finish()
	trial.Progress = func(tried int) {
		show(func() string {
			return fmt.Sprintf("Tried %s of up to %s", words.Number(tried), words.Count(trial.Report.Inputs.Calls, "call"))
		})
	}
	return trial.Run(ctx)
}

// display returns a path below the working folder as seen from there.
func (a *app) display(path string) string { return strings.TrimPrefix(path, a.dir+"/") }
