package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"bro-audit/cmd/internal/enforce"
	"bro-audit/internal/hook"
	"bro-audit/internal/shell"
	"bro-audit/queries"
	"bro-audit/reports"
)

func (a *app) hookCommand() *cobra.Command {
	var j job
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Be a Claude Code hook: protect files, and tell of failures (to audit yours, see hooks)",
		Long: `Act as a Claude Code hook, reading its JSON on standard input.

PreToolUse  denies a call that would create a protected file
Stop        tells the person when a rule has failed since the last prompt
SessionEnd  archives the session, if the store is free

It always exits 0, so that its own failure cannot block the agent.
To see how your own hooks are doing, use ` + "`bro-audit hooks`.",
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
	e, err := hook.Read(a.In)
	if err != nil {
		return err
	}
	e.Cwd = cmp.Or(e.Cwd, a.dir)
	a.dir = e.PolicyDir(a.getenv("CLAUDE_PROJECT_DIR"))
	switch e.Name {
	case hook.PreToolUse:
		return a.guardWrite(j, e)
	case hook.Stop:
		return a.tellNews(ctx, j, e)
	case hook.SessionEnd:
		return a.archiveSession(ctx, j, e)
	}
	return nil
}

// tell gives the person a message, who would never see what a hook that exits 0 writes to stderr.
func (a *app) tell(format string, args ...any) error {
	return reports.JSONLine(a.Out, hook.Reply{SystemMessage: reports.Safe(fmt.Sprintf(format, args...))})
}

func (a *app) guardWrite(j *job, e hook.Event) error {
	p, err := j.policyIn(a.dir)
	if err != nil || len(p.Protects) == 0 {
		return err
	}
	if file, protect := enforce.WouldCreate(p, e.Call(), a.shellVariable); protect != nil {
		reason := fmt.Sprintf("Protected file: do not create %s directly. Use %s, then edit the file that it made.",
			file, protect.Advice())
		return reports.JSONLine(a.Out, hook.Deny(reason))
	}
	if limit := shell.LimitOf(e.Call().Command); limit != "" {
		return a.tell("bro-audit hook could not check this command, since %s", limit)
	}
	return nil
}

// shellVariable gives the variables of the agent's shell. Git Bash sets HOME on Windows too.
func (a *app) shellVariable(name string) string {
	if name == "HOME" {
		return a.home()
	}
	return a.getenv(name)
}

func (a *app) tellNews(ctx context.Context, j *job, e hook.Event) error {
	paths, err := e.SessionPaths()
	if err != nil {
		return err
	}
	j.inMemory, j.options.Detail.News, j.options.NoSums = true, true, true
	r, err := a.run(ctx, j, paths, nil)
	if err != nil || len(r.News) == 0 {
		return err
	}
	next := "bro-audit report --last 1"
	if failing := r.Failing(); len(failing) > 0 && len(r.Findings) == 0 {
		next = "bro-audit explain " + failing[0].ID
	}
	return a.tell("bro-audit: %s failed since your last prompt; see `%s`", strings.Join(r.News, ", "), next)
}

// archiveSession waits for nothing: the hook has 1.5 seconds, and the next sync will catch up.
func (a *app) archiveSession(ctx context.Context, j *job, e hook.Event) (err error) {
	paths, err := e.SessionPaths()
	if err != nil {
		return err
	}
	db, err := a.storePath(j.db)
	if err != nil {
		return err
	}
	in := input{paths: paths, db: db, hurried: true}
	l, err := a.load(ctx, &in)
	if errors.Is(err, queries.ErrOutdated) {
		return nil
	} else if err != nil {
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
	return reports.JSON(a.Out, hook.Install(shellLine(args)))
}
