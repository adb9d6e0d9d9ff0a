package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"bro-audit/internal/hook"
	"bro-audit/internal/permission"
	"bro-audit/internal/textfile"
	"bro-audit/internal/words"
	"bro-audit/metrics/permissions"
	"bro-audit/metrics/report"
	"bro-audit/reports"
)

const settingsUsage = "use this `FILE` in place of the project's .claude/settings.json"

// settingsPlaces says where the settings are. projectFile, unless it is "", takes the place of the project's.
func (a *app) settingsPlaces(projectFile string) permission.Places {
	config, _ := a.userDir("CLAUDE_CONFIG_DIR", ".claude") // without one, there are no user's settings
	return permission.Places{Home: a.home(), Config: config, Project: a.dir, ProjectFile: projectFile}
}

// settings returns the settings for a command that can do without them. A broken file gets a message.
func (a *app) settings() permission.Settings {
	settings, _ := permission.Load(a.settingsPlaces("")) // each file that fails is among the dropped
	a.warnOfDropped(settings)
	return settings
}

func (a *app) warnOfDropped(settings permission.Settings) {
	for _, d := range permissions.Dropped(settings) {
		a.warn("%s:%d: %s; Claude Code ignores all the rules of this file", a.display(d.File), d.Line, d.Message)
	}
}

func (a *app) permissionsCommand() *cobra.Command {
	var j job
	var file string
	limit := number{value: new(5)}
	cmd := &cobra.Command{
		Use:   "permissions [PATH...]",
		Short: "Show what each permission rule decided, and which rules and hooks do nothing",
		Long: `Hold the permission rules of Claude Code's settings against past calls. Show how many calls each rule decided,
the rules that can never match, are shadowed, allow any code or go unused, and the hooks that can never run.
The decisions come from a model of the CLI, so it also shows how often that agrees with the recorded ones.

It reads the user's settings, and the project's and the local ones of the current folder. It runs nothing in them.`,
		Example: `  bro-audit permissions
  bro-audit permissions runs/ --settings ci/settings.json
  bro-audit permissions check 'Bash(git push -f)'`,
		Args: cobra.ArbitraryArgs,
	}
	j.input.flags(cmd)
	j.filters.flags(a, cmd)
	_ = errors.Join(cmd.Flags().MarkHidden("guard"), cmd.Flags().MarkHidden("cause")) // they choose blocks, and this counts calls
	cmd.Flags().StringVar(&file, "settings", "", settingsUsage)
	cmd.Flags().Var(&limit, "limit", "show this many of the calls that the model decides otherwise; 0 shows all")
	format := formatFlag(cmd, "table", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := permission.Load(a.settingsPlaces(file))
		if err != nil {
			return err
		}
		var audit *report.Permissions
		r, err := a.run(cmd.Context(), &j, args, func(l *loaded, _ *report.Report) (err error) {
			audit, err = permissions.History{Store: l.Store, Display: a.display}.Audit(cmd.Context(), settings)
			return err
		})
		if err != nil {
			return err
		}
		a.noteScope(&j, r)
		style := a.style()
		style.Limit = *limit.value
		return reports.Permissions(a.Out, *format, audit, style)
	}
	cmd.AddCommand(a.permissionsCheckCommand())
	return cmd
}

func (a *app) permissionsCheckCommand() *cobra.Command {
	var file, modeName string
	cmd := &cobra.Command{
		Use:   "check CALL",
		Short: "Say whether Claude Code would allow a call, ask about it or deny it",
		Long: `Say whether Claude Code would allow a call, ask about it or deny it, and by which rule or for what other reason.
The answer is unknown where the model cannot tell. The call is never run.

Write the call as a rule is written. With - it reads a PreToolUse event from each line of standard input,
and prints a line of JSON for each.`,
		Example: `  bro-audit permissions check 'Bash(npm test && git push -f)'
  bro-audit permissions check 'Edit(.github/workflows/ci.yml)' --mode acceptEdits
  bro-audit permissions check - < events.jsonl`,
		Args: cobra.MatchAll(needs("a call, such as 'Bash(git push)'"), cobra.MaximumNArgs(1)),
	}
	cmd.Flags().StringVar(&file, "settings", "", settingsUsage)
	cmd.Flags().StringVar(&modeName, "mode", "", "the permission `MODE` (default: the event's, or the settings' defaultMode)")
	format := formatFlag(cmd, "table", "json")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		mode, err := permission.ParseMode(modeName)
		if err != nil && modeName != "" {
			return fmt.Errorf("--mode: %w", err)
		}
		settings, err := permission.Load(a.settingsPlaces(file))
		if err != nil {
			return err
		}
		a.warnOfDropped(settings)
		if args[0] == "-" {
			return a.checkEvents(settings, mode)
		}
		written, err := permission.Written(args[0], a.dir)
		if err != nil {
			return err
		}
		return reports.Decision(a.Out, *format, permissions.Check(settings, written, mode), a.style())
	}
	return cmd
}

// checkEvents answers each line of standard input as it comes. A line that is no event is answered
// with unknown, so that the answers stay in step, and makes the command fail in the end.
func (a *app) checkEvents(settings permission.Settings, mode permission.Mode) error {
	var failure error
	in := bufio.NewReader(textfile.NewReader(a.In))
	for n := 1; ; n++ {
		line, err := in.ReadBytes('\n')
		if errors.Is(err, io.EOF) && len(line) == 0 {
			return failure
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		decision, err := checkEvent(settings, mode, line)
		if err != nil {
			a.warn("line %d of standard input: %v", n, err)
			decision = report.Decision{Outcome: permission.Unknown, Reason: permission.Unmodeled, Why: err.Error()}
			failure = statusError
		}
		if err := reports.JSONLine(a.Out, decision); err != nil {
			return err
		}
	}
}

func checkEvent(settings permission.Settings, mode permission.Mode, line []byte) (report.Decision, error) {
	var event hook.Event
	if err := json.Unmarshal(line, &event); err != nil {
		return report.Decision{}, fmt.Errorf("it is no PreToolUse event: %w", err)
	}
	if event.Tool == "" {
		return report.Decision{}, errors.New("it has no tool_name")
	}
	var input struct{ Command string }
	_ = json.Unmarshal(event.Input, &input) // another tool can have another kind of command
	made := event.Call()
	made.Command = input.Command // with its here-documents, which can run commands too
	return permissions.Check(settings, made, cmp.Or(mode, permission.Mode(event.PermissionMode))), nil
}

// replaySettings is replay --settings.
func (a *app) replaySettings(ctx context.Context, j *replayJob, file string) error {
	if err := j.failIf.check(changeSizes(new(report.SettingsReplay))); err != nil {
		return err
	}
	proposed, err := permission.Load(a.settingsPlaces(file))
	if err != nil {
		return err
	}
	today := a.settings() // the file that is replaced may be the broken one
	a.warnOfDropped(proposed)
	for _, rule := range permissions.IdleDenies(proposed) {
		a.warn("%s:%d: the deny rule %s does nothing: %s", a.display(rule.File), rule.Line, rule.Rule, rule.Why)
	}

	var result *report.SettingsReplay
	history, err := a.run(ctx, &j.job, j.paths, func(l *loaded, r *report.Report) (err error) {
		result, err = permissions.History{Store: l.Store, Display: a.display}.Replay(ctx, today, proposed, r.Episodes)
		return err
	})
	if err != nil {
		return err
	}
	a.noteScope(&j.job, history)
	style := a.style()
	style.Limit = *j.limit.value
	if err := reports.SettingsReplay(a.Out, *j.format, result, style); err != nil {
		return err
	}
	doubts := j.doubts(history)
	if len(result.Unknown) > 0 {
		doubts = append(doubts, "the model cannot tell for "+words.Count(len(result.Unknown), "call"))
	}
	return a.replayStatus(j.failIf, changeSizes(result), result.Calls, doubts...)
}

func changeSizes(r *report.SettingsReplay) listSizes {
	return listSizes{
		"newly_refused": len(r.NewlyRefused), "newly_asked": len(r.NewlyAsked),
		"newly_allowed": len(r.NewlyAllowed), "unknown": len(r.Unknown),
	}
}
