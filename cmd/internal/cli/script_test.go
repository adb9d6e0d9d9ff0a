package cli_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"bro-audit/cmd/internal/cli"
	. "bro-audit/fixtures"
)

// TestMain puts a bro-audit on the PATH, so that every test runs real processes.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"bro-audit": func() {
		os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, os.Getenv))
	}})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("TZ", "UTC")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"story": story, "status": status},
	})
}

// story writes a transcript: story FILE STEP... Its session is named after the file.
func story(ts *testscript.TestScript, _ bool, args []string) {
	s := NewSession(strings.TrimSuffix(filepath.Base(args[0]), ".jsonl"))
	calls := map[string]Call{
		"forbidden": Forbidden(), "reviewer": Reviewer(), "feedback": Read(Feedback).Costs(900), "ls": Bash("ls"),
		"classified": Classified(), "close": CloseIssue(), "rfc": Write(Project + "/.blue/docs/a.md"),
		"test": Bash("npm test").Fails("This command requires approval"), "menu": Write(Project + "/menu.csv").Hooked(), "around": Bash("touch ran; echo x > menu.csv"),
		"secret": Bash("deploy --token HUSH").Fails("Blocked by hook: HUSH"), "odd": Use("mcp__ship__deploy", nil).Fails("Deploy refused: frozen"),
	}
	for _, step := range args[1:] {
		switch key, value, _ := strings.Cut(step, "="); key {
		case "cwd":
			s.Cwd = value
		case "cli":
			s.Version = value
		case "at":
			var err error
			s.Clock, err = time.Parse("2006-01-02T15", value)
			ts.Check(err)
		case "prompt":
			s.Prompt("Go on.")
		case "say":
			s.Say("Done.")
		case "stream":
			s.Stream = true
		case "result":
			s.Finish()
		case "cut":
			s.Raw("{\"type\":\"user\",\n")
		default:
			if calls[step].Tool == "" {
				ts.Fatalf("unknown step %q", step)
			}
			s.Turn(calls[step])
		}
	}
	_, err := s.Save(filepath.Dir(ts.MkAbs(args[0])))
	ts.Check(err)
}

// status runs bro-audit and checks its exit status: status N ARG...
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("bro-audit", args[1:]...)); ok {
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}
