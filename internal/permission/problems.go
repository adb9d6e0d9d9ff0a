package permission

import (
	"fmt"
	"slices"
	"strings"

	"bro-audit/internal/lazy"
)

var parameterRule = lazy.Regexp(`^(\w+):(.+)$`)

// parameter reads a rule such as Bash(run_in_background:true).
func (r Rule) parameter() (name, value string, ok bool) {
	m := parameterRule().FindStringSubmatch(r.Content)
	if m == nil || slices.Contains(cli().MainInputs, m[1]) {
		return "", "", false
	}
	return m[1], m[2], true
}

var regularExpression = lazy.Regexp(`^\^|(^| )\.[*+]$|\([\w -]+(\|[\w -]+)+\)|\\[sdw][*+]`)

// whyNever returns why a rule that parses can match no call, or "".
func (e *Entry) whyNever() string {
	kind := kindOf(currentName(e.Tool))
	_, _, isParameter := e.parameter()
	isWild := strings.Contains(e.Tool, "*")
	switch {
	case isWild && !e.namesTool(strings.ReplaceAll(e.Tool, "*", "x"), e.List):
		return "an allow rule can have a wildcard only after an MCP server's name"
	case (isWild || kind == mcpTool) && e.Content != "":
		return "a rule for MCP tools, or with a wildcard in the tool's name, takes no parentheses"
	case isWild:
		return ""
	case kind == unknownTool:
		return whyNoTool(e.Tool)
	case e.Content == "":
		return ""
	case kind == shellTool:
		return whyNoCommand(e.Content)
	case e.Tool == "Read" || e.Tool == "Edit":
		return e.whyNoPath()
	case isParameter && e.List != Allow && kind != agentTool:
		return ""
	case kind == readTool:
		return fmt.Sprintf("paths are checked only against Read rules; write Read(%s)", e.Content)
	case kind == editTool:
		return fmt.Sprintf("paths are checked only against Edit rules; write Edit(%s)", e.Content)
	case kind == fetchTool && (!strings.HasPrefix(e.Content, "domain:") || strings.Contains(e.Content, "/")):
		return "it must name a host, as in WebFetch(domain:example.com)"
	case kind == agentTool && strings.Contains(e.Content, "*") && (!isParameter || strings.HasSuffix(e.Content, ":*")):
		return "an agent's name takes no wildcard"
	case kind == agentTool && e.List == Ask && !isParameter:
		return "an agent can be denied by name, but not asked about"
	}
	return ""
}

// whyNoTool is about a name that the model does not know. It may be a new tool's.
func whyNoTool(name string) string {
	if known := ToolLike(name); known != "" {
		return fmt.Sprintf("no tool is called %s; write %s", name, known)
	}
	if name[0] < 'A' || name[0] > 'Z' {
		return "no tool is called " + name
	}
	return ""
}

func whyNoCommand(content string) string {
	prefix, isPrefix := strings.CutSuffix(content, ":*")
	switch {
	case strings.HasPrefix(content, "command:") && prefix != "command":
		return "the command goes in the parentheses without command:"
	case prefix == "":
		return "nothing comes before :*"
	case strings.Contains(prefix, ":* ") && !isPrefix:
		return ":* works only at the end; use * alone"
	case isPrefix && strings.Contains(prefix, "*"):
		return "before :* a * is no wildcard; end the rule in a space and *"
	case prefix != strings.TrimSpace(prefix) && (isPrefix || !strings.Contains(content, "*")):
		return "its command starts or ends with a space"
	case regularExpression().MatchString(content) && !strings.ContainsAny(content, `"'`):
		return "a rule is no regular expression; only * is special"
	}
	return ""
}

func (e *Entry) whyNoPath() string {
	switch {
	case strings.HasSuffix(e.Content, ":*"):
		return ":* is for commands; a folder's files are folder/**"
	case strings.HasPrefix(e.Content, "$"):
		return "variables are not expanded; the home folder is ~/"
	case strings.HasPrefix(e.Content, "../"):
		return "../ is not followed; start the path with // or ~/"
	case strings.Contains(e.Content, "{") && strings.Contains(e.Content, ","):
		return "{a,b} is not expanded; write a rule for each"
	case e.path.negated && e.List == Allow:
		return "! has no effect in allow"
	}
	return ""
}

// programVersion matches the 3.12 of python3.12.
var programVersion = lazy.Regexp(`\d+\.\d+$`)

// RunsAnyCode reports whether the entry allows a command that can be made to do anything.
func (e *Entry) RunsAnyCode() bool {
	start, isOpen := e.openStart()
	return isOpen && runsAnyCode(programVersion().ReplaceAllString(start, ""))
}

// runsAnyCode reports whether a command is nothing but runners, as "uv run python" is.
func runsAnyCode(command string) bool {
	words := strings.Fields(command)
	for n := 1; n <= len(words); n++ {
		start := strings.Join(append([]string{baseName(words[0])}, words[1:n]...), " ")
		_, isWrapper := cli().Wrappers[start]
		isRunner := isWrapper || isCodeRunner(start) || slices.Contains(cli().WideRunners, start)
		if isRunner && runsAnyCode(strings.Join(words[n:], " ")) {
			return true
		}
	}
	return len(words) == 0
}

func isCodeRunner(start string) bool { return start == "" || slices.Contains(cli().CodeRunners, start) }

// openStart returns what stands before the wildcard of an allow rule for commands. It is "" for the whole tool.
func (e *Entry) openStart() (start string, ok bool) {
	if e.List != Allow || e.Tool != "Bash" && e.Tool != "PowerShell" || e.Content != "" && e.command.isExact() {
		return "", false
	}
	return strings.TrimSuffix(strings.TrimSpace(e.command.pieces[0]), " -"), true
}
