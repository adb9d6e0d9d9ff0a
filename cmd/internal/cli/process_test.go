package cli_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	_ "github.com/duckdb/duckdb-go/v2" // to read the export as another program would

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

// home is a user's home folder, and the processes that run in it.
type home struct {
	*testing.T
	dir string
}

func newHome(t *testing.T) home {
	t.Parallel()
	return home{t, t.TempDir()}
}

func (h home) path(parts ...string) string {
	return filepath.Join(append([]string{h.dir}, parts...)...)
}
func (h home) store() string { return h.path(".local/share/bro-audit/audit.duckdb") }

// save puts sessions where Claude Code would.
func (h home) save(sessions ...*Session) {
	for _, s := range sessions {
		_, err := s.Save(h.path(".claude/projects/bakery"))
		Check(h, err)
	}
}

func (h home) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(h.Context(), "bro-audit", args...)
	cmd.Dir, cmd.Env = h.dir, []string{"HOME=" + h.dir, "TZ=UTC", "PATH=" + os.Getenv("PATH"), "GOCOVERDIR=" + os.Getenv("GOCOVERDIR")}
	return cmd
}

// run returns a command's output, and its errors if want is not 0.
func (h home) run(want int, args ...string) string {
	h.Helper()
	cmd := h.command(args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != want {
		h.Fatalf("%v: %v, want exit status %d\n%s%s", args, err, want, &stdout, &stderr)
	}
	if want == 2 {
		return stderr.String()
	}
	return stdout.String()
}

func (h home) report(args ...string) (r report.Report) {
	h.Helper()
	Check(h, json.Unmarshal([]byte(h.run(0, append(args, "--format", "json")...)), &r))
	return r
}

// endSession tells the hook that session s has ended, and returns all that the hook said.
func (h home) endSession() string {
	h.Helper()
	hook := h.command("hook")
	hook.Stdin = strings.NewReader(`{"hook_event_name":"SessionEnd","transcript_path":".claude/projects/bakery/s.jsonl"}`)
	out, err := hook.CombinedOutput()
	Check(h, err)
	return string(out)
}

func (h home) files() (paths []string) {
	Check(h, filepath.WalkDir(h.dir, func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	}))
	return paths
}

// busy returns sessions of 1,000 turns.
func busy(name string, n int) (sessions []*Session) {
	for i := range n {
		s := NewSession(fmt.Sprint(name, i))
		for turn := range 997 {
			s.Turn(Bash(fmt.Sprint("make target-", i, "-", turn)))
		}
		sessions = append(sessions, s.Turn(Forbidden()).Turn(Read(Feedback)).Say("Done."))
	}
	return sessions
}

// findings returns the report on a store, without the store's own path.
func (h home) findings(args ...string) string {
	r := h.report(append([]string{"report"}, args...)...)
	r.Scope.Store = ""
	text, err := json.Marshal(r)
	Check(h, err)
	return string(text)
}

func TestAKillLosesNothing(t *testing.T) {
	h := newHome(t)
	h.save(busy("old", 4)...)
	killAll := func() {
		for delay, killed := time.Duration(0), true; killed; delay += 7*time.Millisecond + delay/8 {
			cmd := h.command("ingest")
			Check(t, cmd.Start())
			timer := time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
			_ = cmd.Wait()
			timer.Stop()
			killed = cmd.ProcessState.ExitCode() == -1
			if !killed {
				Equal(t, "exit status after kills", cmd.ProcessState.ExitCode(), 0)
			}
		}
	}
	killAll() // while the store is created
	Equal(t, "after the first kills", h.findings(), h.findings("--db", "undisturbed"))

	Check(t, os.Remove(h.path(".claude/projects/bakery/old0.jsonl"))) // the store has its only copy now
	h.save(busy("old", 2)[1].Turn(Classified()).Say("No."))
	h.save(busy("new", 4)...)
	killAll()
	Equal(t, "after more kills", h.findings(), h.findings("--db", "undisturbed"))
	Equal(t, "blocks", len(h.report("report").Blocks), 9)
}

func TestAFullDiskLosesNothing(t *testing.T) {
	h := newHome(t)
	h.save(busy("old", 1)...)
	before := h.findings()
	info, err := os.Stat(h.store())
	Check(t, err)
	Equal(t, "mode", info.Mode().Perm(), 0o600)

	h.save(busy("new", 12)...)
	cmd := h.command() // a limit on file size fails a write just as a full disk does
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", fmt.Sprintf("trap '' XFSZ; ulimit -f %d; exec bro-audit ingest", info.Size()/1024)}
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "keeps what it had") {
		t.Fatalf("exit status %d: %s", cmd.ProcessState.ExitCode(), out)
	}
	Equal(t, "blocks kept", len(h.report("report", "--no-sync").Blocks), strings.Count(before, "guard_name"))
	Equal(t, "with room again", h.findings(), h.findings("--db", "undisturbed"))
}

func TestEightReportsAtOnce(t *testing.T) {
	h := newHome(t)
	h.save(busy("s", 3)...)
	outputs, errs := make([][]byte, 8), make([]error, 8)
	var wg sync.WaitGroup
	for i := range outputs {
		wg.Go(func() { outputs[i], errs[i] = h.command("report", "--lock-wait", "10m").Output() })
	}
	wg.Wait()
	for i := range outputs {
		Check(t, errs[i])
		Equal(t, "report", string(outputs[i]), h.run(0, "report"))
	}
	Equal(t, "turns stored", h.run(0, "query", "SELECT count(*) AS n FROM turns", "--format", "csv"), "n\n3000\n")
}

func TestALockedStoreNamesItsHolder(t *testing.T) {
	h := newHome(t)
	h.save(NewSession("s").Turn(Forbidden()))
	store, err := queries.Open(t.Context(), h.store(), queries.Options{Create: true})
	Check(t, err)
	defer store.Close()
	Check(t, store.Acquire(t.Context()))
	Equal(t, "names the holder", strings.Contains(h.run(2, "report", "--lock-wait", "50ms"), fmt.Sprint("PID ", os.Getpid())), true)
	Equal(t, "the hook names the holder", strings.Contains(h.endSession(), fmt.Sprint("PID ", os.Getpid())), true)
}

func TestTheCacheOfAnEarlierReleaseIsRemoved(t *testing.T) {
	h := newHome(t)
	h.save(NewSession("s").Turn(Bash("deploy").Hooked()).Say("Done."))
	h.findings()
	cache := WriteFile(t, h.store()+".bro-audit-cache", "deploy HUSH")
	h.findings()
	_, err := os.Stat(cache)
	Equal(t, "the cache is gone", errors.Is(err, fs.ErrNotExist), true)
}

func TestExport(t *testing.T) {
	h := newHome(t)
	h.save(NewSession("s").Turn(Bash("deploy HUSH").Fails("Blocked by hook: HUSH")).Turn(Read(Feedback)).Say("Done."))
	h.run(0, "export", "public")
	h.run(0, "export", "private", "--show-text")
	Equal(t, "reads of blocks", Count(t, "duckdb", "", fmt.Sprintf("SELECT count(*) FROM '%s/blocks.parquet' b JOIN '%[1]s/reads.parquet' r ON b.id = r.block_id", h.path("public"))), 1)
	for folder, want := range map[string]string{"public": "", "private": "bill blocks calls causes episodes errors hooks "} {
		files, _ := filepath.Glob(h.path(folder, "*.parquet"))
		got := ""
		for _, file := range files {
			if Count(t, "duckdb", "", "SELECT count(*) FROM '"+file+"' t WHERE t::VARCHAR LIKE '%HUSH%'") > 0 {
				got += strings.TrimSuffix(filepath.Base(file), ".parquet") + " "
			}
		}
		Equal(t, "the tables with text in "+folder, got, want)
	}
}

func TestCompareGatesOnWorse(t *testing.T) {
	h := newHome(t)
	var good, bad []*Session
	for i := range 8 {
		good = append(good, NewSession(fmt.Sprint("good", i)).Turn(Forbidden()).Turn(Reviewer()).Say("Done."))
		bad = append(bad, NewSession(fmt.Sprint("bad", i)).Turn(Forbidden()).Turn(Read(Feedback)).Say("Done."))
	}
	Equal(t, "worse", strings.Contains(h.run(1, "compare", Save(t, good...), Save(t, bad...), "--fail-if-worse"), "Verdict: worse"), true)
	Equal(t, "better", strings.Contains(h.run(0, "compare", Save(t, bad...), Save(t, good...), "--fail-if-worse"), "Verdict: better"), true)
}
