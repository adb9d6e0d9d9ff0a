package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"bro-audit/internal/facts"
	"bro-audit/metrics"
	"bro-audit/reports"
)

// hookEvent is what Claude Code gives a hook.
type hookEvent struct {
	Name       string `json:"hook_event_name"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`
	Tool       string `json:"tool_name"`
	Input      struct {
		FilePath     string `json:"file_path"`
		NotebookPath string `json:"notebook_path"`
		Command      string `json:"command"`
	} `json:"tool_input"`
}

// hookReply is a hook's answer. It has no additionalContext: an audit must add
// nothing to the context that it measures.
type hookReply struct {
	SystemMessage string        `json:"systemMessage,omitempty"`
	Decision      *hookDecision `json:"hookSpecificOutput,omitempty"`
}

type hookDecision struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision"`
	Reason   string `json:"permissionDecisionReason"`
}

func (a *app) hookCommand() *cobra.Command {
	var j job
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Act as a Claude Code hook",
		Long: `Act as a Claude Code hook, reading its JSON on standard input.

PreToolUse  denies a call that would create a protected file
Stop        tells the person when a rule has failed since the last prompt
SessionEnd  archives the session, if the store is free

It always exits 0, so that its own failure cannot block the agent.`,
		Example: `  bro-audit hook config --preset blue      print the settings that install it`,
		Args:    subcommandOnly,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("internal error: %v", cause)
				}
			}()
			return a.hook(cmd.Context(), &j)
		},
	}
	config := &cobra.Command{
		Use:     "config",
		Short:   "Print the settings that install the hook",
		Long:    "Print the settings that install the hook. Merge them into .claude/settings.json.",
		Example: "  bro-audit hook config --preset blue",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.hookConfig(&j) },
	}
	for _, c := range []*cobra.Command{cmd, config} {
		j.policyFlags.flags(c)
		c.Flags().StringVar(&j.db, "db", "", "archive into the store in this `FILE`")
	}
	cmd.AddCommand(config)
	return cmd
}

func (a *app) hook(ctx context.Context, j *job) error {
	var e hookEvent
	err := json.NewDecoder(a.In).Decode(&e)
	if e.Name == "" { // otherwise at worst another tool's input has a field of the same name
		return fmt.Errorf("standard input is no hook event: %w", cmp.Or(err, errors.New("it has no hook_event_name")))
	}
	a.dir = cmp.Or(e.Cwd, a.dir)
	switch e.Name {
	case "PreToolUse":
		return a.guardWrite(j, e)
	case "Stop":
		return a.tellNews(ctx, j, e)
	case "SessionEnd":
		return a.archiveSession(ctx, j, e)
	}
	return nil
}

// hookFailed tells the person, who would never see what a hook that exits 0 writes to stderr.
func (a *app) hookFailed(err error) {
	a.warn("hook: %v", err)
	_ = reports.JSONLine(a.Out, hookReply{SystemMessage: "bro-audit hook did not run: " + reports.Safe(err.Error())})
}

// hookPolicyDir returns where the search for a policy starts. The agent can cd
// out of the project, and must not leave the policy behind.
func (a *app) hookPolicyDir() string {
	if project := a.getenv("CLAUDE_PROJECT_DIR"); project != "" && !strings.HasPrefix(a.dir+"/", project+"/") {
		return project
	}
	return a.dir
}

func (a *app) guardWrite(j *job, e hookEvent) error {
	p, err := j.policyIn(a.hookPolicyDir())
	if err != nil {
		return err
	}
	call := &facts.Call{Tool: e.Tool, Cwd: a.dir, Path: cmp.Or(e.Input.FilePath, e.Input.NotebookPath), Command: e.Input.Command}
	file, protect := metrics.WouldCreate(p, call, a.getenv)
	if protect == nil {
		return nil
	}
	return reports.JSONLine(a.Out, hookReply{Decision: &hookDecision{
		Event: e.Name, Decision: "deny",
		Reason: fmt.Sprintf("Protected file: do not create %s directly. Use %s, then edit the file that it made.", file, protect.Advice()),
	}})
}

// sessionPaths returns a session's transcript, and the folder of its subagents if it has one.
func sessionPaths(e hookEvent) ([]string, error) {
	if e.Transcript == "" {
		return nil, errors.New("the event has no transcript_path")
	}
	folder := strings.TrimSuffix(e.Transcript, ".jsonl")
	if info, err := os.Stat(folder); err == nil && info.IsDir() {
		return []string{e.Transcript, folder}, nil
	}
	return []string{e.Transcript}, nil
}

func (a *app) tellNews(ctx context.Context, j *job, e hookEvent) error {
	paths, err := sessionPaths(e)
	if err != nil {
		return err
	}
	a.dir, j.inMemory, j.options.News = a.hookPolicyDir(), true, true
	r, err := a.run(ctx, j, paths, nil)
	if err != nil || len(r.News) == 0 {
		return err
	}
	next := "bro-audit report --last 1"
	if failing := r.Failing(); len(failing) > 0 && len(r.Findings) == 0 {
		next = "bro-audit explain " + failing[0].ID
	}
	return reports.JSONLine(a.Out, hookReply{
		SystemMessage: reports.Safe(fmt.Sprintf("bro-audit: %s failed since your last prompt; see `%s`", strings.Join(r.News, ", "), next)),
	})
}

func (a *app) archiveSession(ctx context.Context, j *job, e hookEvent) (err error) {
	in := input{} // no waiting: the hook has 1.5 seconds, and the next sync will catch up
	if in.paths, err = sessionPaths(e); err != nil {
		return err
	}
	if in.db, err = a.storePath(j.db); err != nil {
		return err
	}
	l, err := a.load(ctx, &in)
	if err != nil {
		return err
	}
	return l.Close()
}

func (a *app) hookConfig(j *job) error {
	if _, err := j.policyIn(a.dir); err != nil {
		return err
	}
	// With "|| true", a command that is not found would go unnoticed.
	args := []string{"bro-audit", "hook"}
	if _, err := exec.LookPath(args[0]); err != nil {
		self, _ := os.Executable()
		args[0] = cmp.Or(self, args[0])
	}
	for _, preset := range j.presets {
		args = append(args, "--preset", preset)
	}
	for _, flag := range [][2]string{{"--policy", j.file}, {"--db", j.db}} {
		if abs, err := filepath.Abs(flag[1]); err == nil && flag[1] != "" {
			args = append(args, flag[0], abs)
		}
	}

	type hook struct {
		Type    string `json:"type"`
		Command string `json:"command"`
	}
	type entry struct {
		Matcher string `json:"matcher,omitempty"`
		Hooks   []hook `json:"hooks"`
	}
	var settings struct {
		Hooks struct{ PreToolUse, Stop, SessionEnd []entry } `json:"hooks"`
	}
	run := []hook{{"command", shellLine(args) + " || true"}}
	settings.Hooks.PreToolUse = []entry{{"Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell", run}}
	settings.Hooks.Stop, settings.Hooks.SessionEnd = []entry{{Hooks: run}}, []entry{{Hooks: run}}
	return reports.JSON(a.Out, settings)
}
