package cause

import (
	"path"
	"slices"
	"strings"
	"sync"

	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
)

// Unnamed is the name of a hook of which a transcript gives no command, as a stream does.
const Unnamed = "unnamed"

var (
	safeName   = lazy.Regexp(`^[\w.+@-]{1,48}$`)
	scriptName = lazy.Regexp(`(?i)\w\.(sh|bash|zsh|py|[mc]?[jt]s|rb|pl|php|ps1|cmd|bat|go|lua)$`)
	missing    = lazy.Regexp(`(\S+): (command not found|not found|No such file or directory|Permission denied)`)
)

// Hook returns the short name of a hook's command: its script's base name, or its
// program with any subcommands, or for an inline script a name that stays the same.
// A stream has no command, and then only a message can name a script.
func Hook(command, message string) string {
	if strings.TrimSpace(command) == "" {
		return missingIn(message)
	}
	name, known := hookNames.Load(command)
	if !known {
		name, _ = hookNames.LoadOrStore(command, hookName(command))
	}
	return name.(string)
}

// hookNames spares a parse for each block: a few hooks make them all.
var hookNames sync.Map

func hookName(command string) string {
	if _, address, ok := strings.Cut(command, "://"); ok && !strings.ContainsAny(command, " \n") {
		return "http-" + hash(address)
	}
	var programs [][]string
	for _, c := range shell.Analyze(strings.ReplaceAll(command, `\`, "/"), "", nil).Commands {
		if script := scriptIn(c.Words); script != "" {
			return spelled(script, command)
		}
		if !slices.Contains([]string{"sh", "bash", "cd", "true", "exit", "[", "test", "export"}, c.Words[0]) || len(c.Words) == 2 && shell.RunsScripts(c.Words[0]) {
			programs = append(programs, c.Words)
		}
	}
	if len(programs) == 2 && programs[0][0] == "printf" { // what it says when its program is not installed
		programs = programs[1:]
	}
	if len(programs) != 1 || strings.HasSuffix(command, "...") { // the CLI puts a hook's statusMessage in its place
		return "inline-" + hash(command)
	}
	words := programs[0]
	if shell.RunsScripts(words[0]) && len(words) > 1 && !strings.HasPrefix(words[1], "-") {
		words = append([]string{path.Base(words[1])}, words[2:]...)
	} else if !shell.TakesSubcommand(words[0]) || slices.Contains([]string{"echo", "printf"}, words[0]) {
		return "inline-" + hash(command)
	}
	end := 1
	for end < min(len(words), 4) && isSubcommand(words[end]) {
		end++
	}
	if !safeName().MatchString(words[0]) {
		return "inline-" + hash(command)
	}
	return strings.Join(append([]string{spelled(words[0], command)}, words[1:end]...), " ")
}

// scriptIn returns the base name of the script that a command runs, or "". Of a launcher and
// the script that it is given, that is the last.
func scriptIn(words []string) (script string) {
	if shell.IsFileTool(words) && !shell.RunsScripts(words[0]) || slices.Contains([]string{"[", "test", "echo", "printf"}, words[0]) {
		return ""
	}
	for i, word := range words[:min(len(words), 4)] {
		if name := path.Base(word); safeName().MatchString(name) && (scriptName().MatchString(name) || i == 1 && strings.Contains(word, "/hooks/")) {
			script = name
		}
	}
	return script
}

// spelled returns a name, which has been put in lower case, as the command has it.
func spelled(name, command string) string {
	if i := strings.Index(strings.ToLower(command), name); i >= 0 && len(strings.ToLower(command)) == len(command) {
		return command[i : i+len(name)]
	}
	return name
}

// missingIn returns the name of the missing script that a shell's message is about, or Unnamed.
func missingIn(message string) string {
	if m := missing().FindStringSubmatch(message); m != nil && safeName().MatchString(path.Base(m[1])) {
		return path.Base(m[1])
	}
	return Unnamed
}

// IsBrokenJSON reports whether a failed hook's message is the CLI's complaint about its output.
func IsBrokenJSON(message string) bool {
	return strings.HasPrefix(message, "Hook output looks like a JSON object") || strings.Contains(message, "JSON validation failed") ||
		strings.HasPrefix(message, "Hook JSON output validation failed")
}
