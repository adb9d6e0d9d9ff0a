package cli_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
)

func TestTheActionsScript(t *testing.T) {
	h := newHome(t)
	name := "bro-audit_v1.0.0_" + runtime.GOOS + "_" + runtime.GOARCH
	// The archive's program hands over to this test's, which spares packing a large binary.
	Check(t, os.Chmod(WriteFile(t, h.path(name, "bro-audit"), "#!/bin/sh\nexec bro-audit \"$@\"\n"), 0o755))
	archive := WriteFile(t, h.path("releases/v1.0.0", name+".tar.gz"), "")
	Check(t, exec.CommandContext(t.Context(), "tar", "-C", h.dir, "-czf", archive, name).Run())
	packed, err := os.ReadFile(archive)
	Check(t, err)
	WriteFile(t, h.path("releases/v1.0.0/SHA256SUMS"), fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(packed), name))

	const odd = `-a "$(touch ran)" *.json`
	WriteFile(t, h.path(odd), NewStream("clean").Turn(Bash("ls")).Say("Done.").Finish().Bytes())
	WriteFile(t, h.path("stuck.json"), NewStream("stuck").Turn(Bash("npm test").Fails("This command requires approval")).Say("No.").Finish().Bytes())
	script, err := filepath.Abs("../../../action.sh")
	Check(t, err)
	run := func(status int, says string, inputs ...string) {
		t.Helper()
		cmd := h.command()
		cmd.Path, cmd.Args = script, []string{script}
		cmd.Env = append(append(cmd.Env, "RUNNER_TEMP="+t.TempDir(), "GITHUB_PATH="+h.path("path"), "ACTION_REF=v1.0.0",
			"INPUT_PRESET=unattended", "INPUT_RELEASES=file://"+h.path("releases"), "INPUT_PATH="+odd), inputs...)
		out, _ := cmd.CombinedOutput()
		Equal(t, fmt.Sprintf("%v: %s", inputs, out), fmt.Sprint(cmd.ProcessState.ExitCode(), strings.Contains(string(out), says)), fmt.Sprint(status, true))
	}
	run(0, "PASS")
	run(1, "allow Bash(npm test)", "INPUT_PATH="+odd+"\r\nstuck.json\n")
	run(3, "no-loop", "INPUT_ARGS=--require-rule\nno-loop")
	run(2, "path is empty", "INPUT_PATH=")
	run(2, "tag of a release", "INPUT_VERSION=v1; touch ran")
	run(2, "could not download", "INPUT_VERSION=v2.0.0")
	WriteFile(t, archive, append(packed, 0))
	run(2, "does not match")
	_, err = os.Stat(h.path("ran"))
	Equal(t, "an input ran", err == nil, false)
}
