package cause

import (
	"path"
	"slices"
	"strings"

	"bro-audit/internal/lazy"
	"bro-audit/internal/secret"
	"bro-audit/internal/shell"
)

// Unnamed is the name of a hook of which a transcript gives no command, as a stream does.
const Unnamed = "unnamed"

// hookCommandStart is how many bytes of a hook's command decide its name. A refusal quotes the whole
// command, and the record of a run keeps only a little more than this. Both must give the same name.
const hookCommandStart = 448

var (
	scriptSuffix = lazy.Regexp(`(?i)\w\.(sh|bash|zsh|py|[mc]?[jt]s|rb|pl|php|ps1|cmd|bat|go|lua)$`)
	// A URL need not have a scheme, so a path is known by its start.
	localPath   = lazy.Regexp(`^(/|\.\.?/|~/|[A-Za-z]:/|\$\{?(CLAUDE_\w+|HOME)\}?/|\.?[\w-]+(/|$))`)
	hooksFolder = lazy.Regexp(`(^|/)(hooks|\.claude|\$\{?CLAUDE_PLUGIN_ROOT\}?)/`)
	folders     = lazy.Regexp(`(^|[\s=])"?(/|\./|~/|\$\{?(CLAUDE_\w+|HOME)\}?"?/)([^\s"'/]+/)*`)
	// The shell, Python and Node each word a missing script in their own way.
	missingScript = lazy.Regexp(`(?:\b(?:ba|z|da)?sh: (?:(?:line )?\d+: )?(\S+): ` +
		`(?:command not found|not found|No such file or directory|Permission denied)` +
		`|can't open file '([^']+)'|Cannot find module '(/[^']+)')`)
)

var (
	// scaffolding is the programs that stand around a hook's real one.
	scaffolding = []string{"sh", "bash", "cd", "true", "exit", "[", "test", "export", "command", "echo", "printf"}
	// generalTools say nothing of what a hook is for, and many hooks share one.
	generalTools = []string{"curl", "wget", "http", "osascript", "notify-send", "terminal-notifier", "powershell", "pwsh"}
	// otherInterpreters run a script that they are given, though the shell's analysis cannot read their code.
	otherInterpreters = []string{"go", "powershell", "pwsh"}
)

// Hook returns the short name of a hook: its script's base name, or its program, or for an inline script
// a hash. A stream has no command, and then only the message of a failure can name the script.
func Hook(command, message string) string {
	command = strings.TrimSpace(command)
	command = command[:min(len(command), hookCommandStart)]
	_, address, hasURL := strings.Cut(command, "://")
	switch {
	case command == "":
		return missingIn(message)
	case promptHook().MatchString(command):
		return command
	case hasURL && !IsCommand(command):
		return "http-" + hash(address)
	case isProse(command):
		return inlineName(command)
	}

	var programs []shell.Command
	for _, c := range shell.Analyze(strings.ReplaceAll(command, `\`, "/"), "", nil).Commands {
		if script := scriptOf(c); script != "" {
			return asSpelled(script, command)
		}
		if !slices.Contains(scaffolding, c.Words[0]) {
			programs = append(programs, c)
		}
	}
	if len(programs) != 1 || !isOwnProgram(programs[0]) {
		return inlineName(command)
	}
	return asSpelled(Command(programs[0]), command)
}

// promptHook matches what the store has in the place of a prompt hook's words.
var promptHook = lazy.Regexp(`^prompt-[0-9a-f]{6}$`)

// IsCommand reports whether what a record has for a hook's command is one, and no prompt or address.
func IsCommand(command string) bool {
	isAddress := strings.Contains(command, "://") && !strings.ContainsAny(command, " \n")
	return !isAddress && !promptHook().MatchString(command)
}

// HookNames remembers the name and the label of each command, since it takes a parse to find a name.
type HookNames map[string]struct{ name, label string }

// Of returns the name and the label of a hook. An older extractor may have left a secret in its command.
func (n HookNames) Of(command string) (name, label string) {
	known, ok := n[command]
	if !ok {
		masked := secret.Mask(command)
		known.name, known.label = Hook(masked, ""), HookLabel(masked, "")
		n[command] = known
	}
	return known.name, known.label
}

// isProse reports whether the CLI has put a hook's statusMessage or its prompt in the place of its command.
func isProse(command string) bool {
	return sentenceStart().MatchString(command) || strings.HasSuffix(command, "...") || strings.HasSuffix(command, "…")
}

var sentenceStart = lazy.Regexp(`^[A-Z][a-z]*[,:]? [a-zA-Z]+[\s,.:]`)

// inlineName is the same whether or not a record has expanded the variables that stand for folders.
func inlineName(command string) string {
	return inlinePrefix + hash(folders().ReplaceAllString(command, "$1"))
}

const inlinePrefix = "inline-"

// isOwnProgram reports whether the name of c's program tells one hook from another.
func isOwnProgram(c shell.Command) bool {
	program := c.Words[0]
	isGeneral := slices.Contains(generalTools, program) || shell.RunsScripts(program) || shell.IsFileTool(c.Words)
	return !isGeneral && Command(c) != anyCommand
}

// scriptOf returns the base name of the script that c runs, or "". Of a launcher and the hook that it is
// given, that is the hook. Any other operand is no script, even if it is named like one.
func scriptOf(c shell.Command) (script string) {
	const maxWords = 8
	program := c.Words[0]
	isInterpreter := shell.RunsScripts(program) || slices.Contains(otherInterpreters, program)
	if !isInterpreter && (shell.IsFileTool(c.Words) || slices.Contains(scaffolding, program) || slices.Contains(generalTools, program)) {
		return ""
	}
	if scriptSuffix().MatchString(program) && Command(c) != anyCommand {
		script = program
	}
	for i, word := range c.Words[1:min(len(c.Words), maxWords)] {
		name := path.Base(word)
		hasSuffix := scriptSuffix().MatchString(name)
		isLocal := localPath().MatchString(word) || word == name || isInterpreter && hasSuffix
		if !isLocal || strings.Contains(word, "://") || strings.HasPrefix(word, "-") || !isName(name) {
			continue
		}
		isInterpreted := isInterpreter && script == "" && (hasSuffix || i == 0 && shell.RunsScripts(program))
		isAmongHooks := hooksFolder().MatchString(word) && (hasSuffix || i == 0 && strings.Contains(word, "hooks/"))
		if isInterpreted || isAmongHooks {
			script = name
		}
	}
	return script
}

// asSpelled returns a name, which the shell's analysis may have put in lower case, as the command has it.
func asSpelled(name, command string) string {
	lower := strings.ToLower(command)
	at := strings.Index(lower, name)
	if at < 0 || len(lower) != len(command) {
		return name
	}
	return command[at : at+len(name)]
}

// missingIn returns the name of the missing script that a failure's message is about, or Unnamed.
func missingIn(message string) string {
	match := missingScript().FindStringSubmatch(message)
	if match == nil {
		return Unnamed
	}
	script := strings.Join(match[1:], "")
	if strings.Contains(script, "://") || !isName(path.Base(script)) {
		return Unnamed
	}
	return path.Base(script)
}

// IsBrokenJSON reports whether a failed hook's message is the CLI's complaint about its output.
func IsBrokenJSON(message string) bool {
	return strings.HasPrefix(message, "Hook output looks like a JSON object") ||
		strings.Contains(message, "JSON validation failed") ||
		strings.HasPrefix(message, "Hook JSON output validation failed")
}
