package cli_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
)

func gzipped(t *testing.T, content []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write(content)
	Check(t, errors.Join(err, w.Close()))
	return out.Bytes()
}

func zipped(t *testing.T, content []byte) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	member, err := w.Create("../run.jsonl")
	Check(t, err)
	_, err = member.Write(content)
	Check(t, errors.Join(err, w.Close()))
	return out.Bytes()
}

func tarred(t *testing.T, content []byte) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	Check(t, w.WriteHeader(&tar.Header{Name: "runs/run.jsonl", Size: int64(len(content))}))
	_, err := w.Write(content)
	Check(t, errors.Join(err, w.Close()))
	return out.Bytes()
}

func TestAFailingRunBesideAGoodOneNeverPasses(t *testing.T) {
	h := newHome(t)
	bad := NewStream("bad").Turn(Forbidden()).Turn(Read(Feedback)).Say("Done.").Finish().Bytes()
	array := []byte("[" + strings.ReplaceAll(strings.TrimSpace(string(bad)), "\n", ",") + "]")
	var indented bytes.Buffer
	Check(t, json.Indent(&indented, array, "", "  "))
	packed, nested := gzipped(t, bad), bad
	for range 6 {
		nested = gzipped(t, nested)
	}
	for name, c := range map[string]struct {
		content []byte
		status  int
	}{
		"array.json": {array, 1}, "indented.json": {indented.Bytes(), 1}, "run.log": {bad, 1},
		"run.jsonl.gz": {packed, 1}, "runs.zip": {zipped(t, bad), 1}, "runs.tgz": {gzipped(t, tarred(t, bad)), 1}, "artifact": {zipped(t, tarred(t, packed)), 1},

		"result.json":  {[]byte(`{"type":"result","session_id":"bad","permission_denials":[{"tool_name":"Bash","tool_use_id":"t"}]}`), 3},
		"cut.jsonl.gz": {packed[:40], 3}, "deep.gz": {nested, 3},
	} {
		dir := Save(t, NewSession("good").Turn(Forbidden()).Turn(Reviewer()).Say("Done."))
		WriteFile(t, dir+"/"+name, c.content)
		h.run(c.status, "gate", dir)
	}
	Equal(t, "files in the home folder", len(h.files()), 1)
}

// releasedStore puts in place a store that the release with schema 1 wrote. It holds the demo of that
// release, whose transcript is gone.
func (h home) releasedStore() {
	packed, err := os.ReadFile("testdata/schema1.duckdb.gz")
	Check(h, err)
	r, err := gzip.NewReader(bytes.NewReader(packed))
	Check(h, err)
	store, err := io.ReadAll(r)
	Check(h, err)
	WriteFile(h, h.store(), store)
}

func (h home) wantReleasedHistory(args ...string) {
	h.Helper()
	r := h.report(append([]string{"report", "--all", "--no-sync"}, args...)...)
	last := r.Episodes[len(r.Episodes)-1]
	Equal(h, "the history", fmt.Sprint(r.Verdict, " ", r.Inputs.Turns, len(r.Blocks), len(r.Findings), " ", last.ID, " ", *r.Blocks[2].RereadTokens), "fail 14 3 1 e109327f22 5760")
	Equal(h, "turns, and whether seconds, tokens and dollars are known", fmt.Sprint(last.Turns, last.Seconds != nil, last.Tokens != nil, last.USD != nil), "3 true false false")
}

func TestAReleasedStoreSurvivesItsUpgrade(t *testing.T) {
	h := newHome(t)
	for delay, killed := time.Duration(0), true; killed; delay += 12*time.Millisecond + delay/4 {
		h.releasedStore()
		cmd := h.command("ingest")
		Check(t, cmd.Start())
		timer := time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait()
		timer.Stop()
		killed = cmd.ProcessState.ExitCode() == -1
		h.wantReleasedHistory()
	}

	h.releasedStore()
	cmd := h.command() // a limit on file size fails a write just as a full disk does
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", "trap '' XFSZ; ulimit -f 1; exec bro-audit report --no-sync"}
	out, _ := cmd.CombinedOutput()
	Equal(t, string(out), cmd.ProcessState.ExitCode(), 2)
	h.wantReleasedHistory()
}

func TestTheHookLeavesAnUpgradeToTheNextSync(t *testing.T) {
	h := newHome(t)
	h.save(NewSession("s").Turn(Forbidden()))
	h.releasedStore()
	Equal(t, "what the hook said", h.endSession(), "")
	out, err := h.command("ingest").CombinedOutput()
	Check(t, err)
	Equal(t, string(out), strings.Contains(string(out), "upgrading the store"), true)
}

func TestAReleasedStoreIsImportedAndLeftAsItIs(t *testing.T) {
	h := newHome(t)
	h.releasedStore()
	before, err := os.ReadFile(h.store())
	Check(t, err)
	h.run(0, "import", h.store(), "--db", "team.duckdb")
	h.wantReleasedHistory("--db", "team.duckdb")
	after, err := os.ReadFile(h.store())
	Check(t, err)
	Equal(t, "unchanged", bytes.Equal(before, after), true)
}

func TestACutOrNewerStoreIsNotImported(t *testing.T) {
	h := newHome(t)
	h.save(busy("s", 1)...)
	h.run(0, "ingest", "--db", "newer.duckdb")
	whole, err := os.ReadFile(h.path("newer.duckdb"))
	Check(t, err)
	WriteFile(t, h.path("cut.duckdb"), whole[:len(whole)/2])
	Count(t, "duckdb", h.path("newer.duckdb"), "UPDATE bro_audit SET schema_version = 99")
	for _, name := range []string{"cut.duckdb", "newer.duckdb"} {
		message := h.run(2, "import", name)
		Equal(t, message, strings.Contains(message, name), true)
	}
}

func TestForgetRemovesTheCopyThatAKilledOneLeft(t *testing.T) {
	h := newHome(t)
	h.save(NewSession("s").Turn(Bash("deploy HUSH")))
	h.run(0, "ingest")
	WriteFile(t, filepath.Join(filepath.Dir(h.store()), ".bro-audit-audit.duckdb-123", "rest"), "HUSH")
	h.run(0, "forget", "--session", "s")
	left, err := os.ReadDir(filepath.Dir(h.store()))
	Check(t, err)
	Equal(t, "beside the store", fmt.Sprint(left), "[- audit.duckdb]")
}
