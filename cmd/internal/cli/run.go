// Package cli is bro-audit's command line: flags, wiring and exit status.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"bro-audit/reports"
)

// Streams are a process's three streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// status is an error that only sets the exit status.
type status int

const (
	statusFail         status = 1
	statusError        status = 2
	statusInconclusive status = 3
)

func (s status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// app is what every command works with.
type app struct {
	Streams
	getenv   func(string) string
	dir      string // the working folder
	zone     *time.Location
	upgraded bool // a store was migrated
}

// Run runs one command and returns its exit status.
func Run(ctx context.Context, args []string, streams Streams, getenv func(string) string) int {
	a := &app{Streams: streams, getenv: getenv, zone: time.Local}
	a.dir, _ = os.Getwd() // without one, paths are shown in full
	root := a.rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if exit, ok := errors.AsType[status](err); ok || err == nil {
		return int(exit)
	}
	if cmd.Name() == "hook" { // exit 2 would block the agent
		a.warn("hook: %v", err)
		_ = a.tell("bro-audit hook did not run: %v", err)
		return 0
	}
	a.warn("%v", err)
	return int(statusError)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "bro-audit",
		Short: "Find which of a Claude Code agent's guards costs most, whether it holds, and what to change",
		Long: `bro-audit finds the tool calls that guards refused in Claude Code transcripts, measures what
the agent did next and what that cost, says what to change, and gives a verdict: pass, fail or inconclusive.`,
		Example: `  bro-audit report --demo       see a report without any transcripts
  bro-audit report              after a session
  bro-audit watch               during one
  bro-audit gate runs/          in CI`,
		SilenceUsage: true, SilenceErrors: true, Args: subcommandOnly,
	}
	showVersion := root.Flags().Bool("version", false, "print the version, the commit and DuckDB's version")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		if *showVersion {
			return a.version(cmd.Context())
		}
		return cmd.Help()
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nsee `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		a.reportCommand(), a.gateCommand(), a.watchCommand(),
		a.blocksCommand(), a.episodesCommand(), a.explainCommand(), a.hooksCommand(),
		a.adviseCommand(), a.permissionsCommand(), a.replayCommand(), a.compareCommand(),
		a.queryCommand(), a.exportCommand(), a.emitCommand(),
		a.ingestCommand(), a.importCommand(), a.forgetCommand(),
		a.doctorCommand(), a.policyCommand(), a.hookCommand(),
	)
	a.checkTexts(root)
	return root
}

// subcommandOnly refuses an argument that names no subcommand.
func subcommandOnly(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], similar[0])
	}
	return fmt.Errorf("unknown command %q; see `%s --help`", args[0], cmd.CommandPath())
}

// needs requires an argument, and names it when it is missing.
func needs(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("%s needs %s; see `%s --help`", cmd.Name(), what, cmd.CommandPath())
		}
		return nil
	}
}

// warn writes a message for the person. It may quote a transcript or a file's name.
func (a *app) warn(format string, args ...any) {
	fmt.Fprintln(a.Err, reports.SafeText("bro-audit: "+fmt.Sprintf(format, args...)))
}

// say writes a line of a command's result.
func (a *app) say(format string, args ...any) error {
	_, err := fmt.Fprintln(a.Out, reports.SafeText(fmt.Sprintf(format, args...)))
	return err
}

func (a *app) style() reports.Style {
	wantsColor := isTerminal(a.Out) && a.getenv("NO_COLOR") == "" && a.getenv("TERM") != "dumb"
	return reports.Style{Color: wantsColor && enableColor(a.Out), Zone: a.zone, Home: a.home()}
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// interruptible returns a context that a signal ends. A second signal ends the process at once.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, endingSignals()...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// endingSignals returns the signals that ask the process to end. On Windows, Ctrl-C and Ctrl-Break
// arrive as an interrupt, and closing the console or logging off as SIGTERM.
func endingSignals() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // listening for it would undo nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}
