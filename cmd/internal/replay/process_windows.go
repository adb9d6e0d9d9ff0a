package replay

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// shellCommand returns a hook's command in the shell that the CLI would give it to: Git Bash, or else PowerShell.
func shellCommand(ctx context.Context, command string) *exec.Cmd {
	if bash := gitBash(); bash != "" {
		return exec.CommandContext(ctx, bash, "-c", command)
	}
	return exec.CommandContext(ctx, "powershell", "-NoProfile", "-NonInteractive", "-Command", command)
}

// gitBash returns the path of Git's bash, or "". The bash on the PATH is often that of WSL, which has other files.
func gitBash() string {
	candidates := []string{
		os.Getenv("CLAUDE_CODE_GIT_BASH_PATH"),
		filepath.Join(os.Getenv("ProgramFiles"), `Git\bin\bash.exe`),
	}
	if git, err := exec.LookPath("git"); err == nil {
		candidates = append(candidates, filepath.Join(git, `..\..\bin\bash.exe`))
	}
	for _, path := range candidates {
		if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}

// processGroup is a hook and its children, in a job object. Windows ends them when the job's handle is closed,
// even if that is because bro-audit was killed.
type processGroup struct {
	cmd *exec.Cmd
	job windows.Handle
}

func newProcessGroup(cmd *exec.Cmd) (processGroup, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return processGroup{}, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return processGroup{}, errors.Join(err, windows.CloseHandle(job))
	}
	// The hook starts suspended, so that it is in the job before it can have a child. Ctrl-C does not reach it.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP}
	return processGroup{cmd, job}, nil
}

func (g processGroup) start() error {
	if err := g.cmd.Start(); err != nil {
		return err
	}
	if err := g.admit(); err != nil {
		return errors.Join(err, g.cmd.Process.Kill(), g.cmd.Wait())
	}
	return nil
}

// resumeProcess stands in for ResumeThread, which needs a handle that os/exec does not give out.
var resumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// admit puts the suspended hook into the job, and lets it run.
func (g processGroup) admit() error {
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE | windows.PROCESS_SUSPEND_RESUME
	process, err := windows.OpenProcess(access, false, uint32(g.cmd.Process.Pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(process)
	if err := windows.AssignProcessToJobObject(g.job, process); err != nil {
		return err
	}
	if status, _, _ := resumeProcess.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

func (g processGroup) kill() error { return windows.TerminateJobObject(g.job, 1) }

func (g processGroup) close() { _ = windows.CloseHandle(g.job) }

// endMarked has nothing to do, since no process can leave its job.
func endMarked(string) {}
