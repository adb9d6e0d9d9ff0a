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
	// The archive's program shows its arguments and hands over to this test's, which spares packing a large binary.
	const program = "#!/bin/sh\nprintf '<%s>' \"$@\"\n[ -n \"$ONLY_SHOW\" ] || exec bro-audit \"$@\"\n"
	Check(t, os.Chmod(WriteFile(t, h.path(name, "bro-audit"), program), 0o755))
	archive := WriteFile(t, h.path("releases/v1.0.0", name+".tar.gz"), "")
	Check(t, exec.CommandContext(t.Context(), "tar", "-C", h.dir, "-czf", archive, name).Run())
	packed, err := os.ReadFile(archive)
	Check(t, err)
	WriteFile(t, h.path("releases/v1.0.0/SHA256SUMS"), fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(packed), name))

	// An emulator hides from the script which processor the test is for.
	machine := map[string]string{
		"linux/amd64": "Linux x86_64", "linux/arm64": "Linux aarch64", "darwin/amd64": "Darwin x86_64", "darwin/arm64": "Darwin arm64",
	}[runtime.GOOS+"/"+runtime.GOARCH]
	uname := "BASH_FUNC_uname%%=() { echo " + machine + "; }"

	const odd = `-a "$(touch ran)" *.json`
	WriteFile(t, h.path(odd), NewStream("clean").Turn(Bash("ls")).Say("Done.").Finish().Bytes())
	WriteFile(t, h.path("stuck.json"), NewStream("stuck").Turn(Bash("npm test").Fails("This command requires approval")).Say("No.").Finish().Bytes())
	script, err := filepath.Abs("../../../action.sh")
	Check(t, err)
	run := func(status int, says string, inputs ...string) {
		t.Helper()
		cmd := h.command()
		cmd.Path, cmd.Args = script, []string{script}
		cmd.Env = append(append(cmd.Env, uname, "RUNNER_TEMP="+t.TempDir(), "GITHUB_PATH="+h.path("path"), "ACTION_REF=v1.0.0",
			"INPUT_PRESET=unattended", "INPUT_RELEASES=file://"+h.path("releases"), "INPUT_PATH="+odd), inputs...)
		out, _ := cmd.CombinedOutput()
		Equal(t, fmt.Sprintf("%v: %s", inputs, out), fmt.Sprint(cmd.ProcessState.ExitCode(), strings.Contains(string(out), says)), fmt.Sprint(status, true))
	}
	run(0, "PASS")
	run(1, "Bash(npm test)", "INPUT_PATH="+odd+"\r\nstuck.json\n")
	run(3, "no-loop", "INPUT_ARGS=--require-rule\nno-loop")
	run(3, "no-loop", "INPUT_ARGS=--max-blocks 5 --require-rule no-loop")
	run(0, "<--cause><my hook><--cause=a b><--cause><c d><--last=1><--window=2><--cause><$(touch ran)><-->", "ONLY_SHOW=1",
		"INPUT_ARGS=--cause\nmy hook\n--cause=a b\n  --cause 'c d'\r\n--last=1 --window=2\n--cause \"$(touch ran)\"")
	run(2, "not closed", "INPUT_ARGS=--cause 'a b")
	run(0, "<--expect=Bash(gh pr comment:*)><--expect=Write><-->", "ONLY_SHOW=1", "INPUT_EXPECT=Bash(gh pr comment:*)\r\n\nWrite\n")

	WriteFile(t, h.path("my runs/a.json"), "")
	WriteFile(t, h.path("my runs/b.json"), "")
	WriteFile(t, h.path("my runs/[a].json"), "")
	run(0, "<--><my runs/a.json><my runs/b.json>", "ONLY_SHOW=1", "INPUT_PATH=my runs/?.json")
	run(0, "<--><my runs/[a].json>", "ONLY_SHOW=1", "INPUT_PATH=my runs/[a].json")
	run(1, "FAIL", "INPUT_PATH=st*.json")
	run(2, "none*.json: ", "INPUT_PATH="+odd+"\nnone*.json")

	tags := exec.CommandContext(t.Context(), "sh", "-ec", `git init -q owner/audit; cd owner/audit
		git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m release
		for tag in v1 v1.0.0 v1.1.0-rc.1 v10.0.0 v3.9.0 v3.10.0; do git tag $tag; done`)
	tags.Dir = h.dir
	tags.Env = h.command().Env
	Check(t, tags.Run())
	server, repository := "GITHUB_SERVER_URL=file://"+h.dir, "ACTION_REPOSITORY=owner/audit"
	run(0, "PASS", "ACTION_REF=v1", server, repository)
	run(0, "PASS", "ACTION_REF=v1.0", server, repository)
	run(2, "could not download bro-audit_v3.10.0_", "ACTION_REF=v3", server, repository)
	run(2, "no release in that series", "ACTION_REF=v2", server, repository)

	run(2, "path is empty", "INPUT_PATH=")
	run(2, "tag of a release", "INPUT_VERSION=v1; touch ran")
	run(2, "could not download", "INPUT_VERSION=v2.0.0")
	WriteFile(t, archive, append(packed, 0))
	run(2, "does not match")
	_, err = os.Stat(h.path("ran"))
	Equal(t, "an input ran", err == nil, false)
}
