package call

import (
	"path"
	"slices"
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
)

// Outcome is how far a call got.
type Outcome int

// The outcomes.
const (
	NotRun    Outcome = iota // it was refused, failed before it did anything, or has no result
	Exited                   // its command ran, and exited with an error
	Succeeded                // it ran without an error
)

// OutcomeOf returns how far a call got.
func OutcomeOf(result *facts.Exchange) Outcome {
	switch {
	case result.Answered && !result.Failed:
		return Succeeded
	case result.Answered && result.ErrorText != "":
		return Exited
	}
	return NotRun
}

var complaint = lazy.Regexp(`(?i)no such file|permission denied|read-only|cannot|not a directory|not permitted`)

// complainsOf reports whether an error says that a file could not be reached.
func complainsOf(result *facts.Exchange, file string) bool {
	for line := range strings.Lines(result.ErrorText) {
		if strings.Contains(line, path.Base(file)) && complaint().MatchString(line) {
			return true
		}
	}
	return false
}

// Written returns the writes that took place. A command can write, and fail later.
func (c *Call) Written(result *facts.Exchange) []shell.Write {
	switch outcome := OutcomeOf(result); {
	case outcome == Succeeded:
		return c.Writes
	case outcome == NotRun || !c.IsShell:
		return nil
	}
	culprit := c.culprit()
	if culprit < 0 && len(c.Writes) == 1 { // only its redirection can have failed
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Writes), func(w shell.Write) bool {
		if complainsOf(result, w.Path) {
			return true
		}
		return w.By >= culprit && (!w.Redirected || c.Command(w.By).Guarded)
	})
}

// culprit returns the index of the command that an error is put down to: the last that can have one, or -1.
func (c *Call) culprit() int {
	for i, command := range slices.Backward(c.Commands) {
		if !slices.Contains([]string{"echo", "printf", "true", "pwd", ":"}, command.Words[0]) {
			return i
		}
	}
	return -1
}

// Certainty is how sure it is that something happened.
type Certainty int

// The degrees of certainty.
const (
	Never Certainty = iota
	Perhaps
	Surely
)

// TookPlace says whether one of the call's effects happened. An error does not say which part of a command failed.
func (c *Call) TookPlace(e Effect, result *facts.Exchange) Certainty {
	switch outcome := OutcomeOf(result); {
	case outcome == Succeeded:
		return Surely
	case outcome == NotRun, e.Part < 0, e.File != "" && complainsOf(result, e.File):
		return Never
	}
	command, culprit := c.Command(e.Part), c.culprit()
	isScript := e.File != "" && shell.RunsScripts(command.Words[0])
	isWritten := func(w shell.Write) bool { return w.Path == e.File }
	// With a && b, an error may be that of a. Only after a semicolon is it sure to be that of b.
	isPast := e.Part < culprit && !c.Command(culprit).Guarded && !c.Command(culprit).Piped
	switch {
	case e.Action == Write && slices.ContainsFunc(c.Written(result), isWritten),
		e.Action == Read && !command.Guarded && !isScript,
		e.Action == Remove && !command.Guarded && e.Part < culprit,
		isPast && !complaint().MatchString(result.ErrorText):
		return Surely
	case e.Part < culprit || isScript:
		return Perhaps
	}
	return Never
}

// Shown returns the files whose text the result shows under their name.
func (c *Call) Shown(result *facts.Exchange) []string { return c.witnessed(result.Shown) }

// Changed returns the files that the result or the CLI says the call has changed. A call that only
// looks changes nothing, and a diff that one part of a call prints may be of an earlier change, or of another's.
func (c *Call) Changed(result *facts.Exchange) []string {
	if !c.IsShell && !IsMCP(c.Tool) || result.Changed == "" && result.Noticed == "" || c.OnlyLooks() {
		return nil
	}
	printsDiff := slices.ContainsFunc(c.Commands, func(command shell.Command) bool {
		verbs := command.Parse().Subcommands
		return command.OnlyLooks() && slices.Contains([]string{"git", "diff", "gh", "cat"}, command.Words[0]) && !command.Fed ||
			command.Words[0] == "git" && (slices.Contains(verbs, "commit") || slices.Contains(verbs, "pull"))
	})
	if printsDiff || !c.IsShell {
		return c.witnessed(result.Noticed)
	}
	return append(c.witnessed(result.Noticed), c.witnessed(result.Changed)...)
}

// OnlyLooks reports whether the call runs commands, and all of them are known to change nothing.
func (c *Call) OnlyLooks() bool {
	changes := func(command shell.Command) bool { return !command.OnlyLooks() && !command.DryRun }
	return c.IsShell && len(c.Writes)+len(c.Removes) == 0 && !slices.ContainsFunc(c.Commands, changes)
}

// witnessed resolves paths, one a line, against each folder in which the call ran something.
func (c *Call) witnessed(paths string) (files []string) {
	if paths == "" {
		return nil
	}
	var folders []string
	for _, command := range c.Commands {
		if command.Words[0] != "cd" && command.Remote == "" && !slices.Contains(folders, command.Dir) {
			folders = append(folders, command.Dir)
		}
	}
	if len(c.Commands) == 0 {
		folders = []string{c.stored.Cwd}
	}
	const maxFolders = 8
	for name := range strings.SplitSeq(paths, "\n") {
		for _, folder := range folders[:min(len(folders), maxFolders)] {
			files = append(files, shell.Resolve(folder, name))
		}
	}
	return slices.Compact(files)
}

// Echoed returns the recipes that make or npm echoed, as a call of their own, or nil.
func (c *Call) Echoed(result *facts.Exchange) *Call {
	if result.Echoed == "" || !c.IsShell {
		return nil
	}
	return c.running(shell.Outline(result.Echoed), c.Dir)
}

// MayChange reports whether a file is among those below a folder that the call may write or remove.
func (c *Call) MayChange(file string) bool {
	return slices.ContainsFunc(c.Writes, func(w shell.Write) bool { return w.Deep && w.MayChange(file) }) ||
		slices.ContainsFunc(c.Removes, func(r shell.Removal) bool { return r.Deep && r.MayRemove(file) })
}
