package claudecode

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"bro-audit/internal/lazy"
	"bro-audit/internal/secret"
	"bro-audit/internal/shell"
)

// This file reads what an output reveals of the files that its call touched. It keeps their names, and no other text.

// witnessed returns the files whose text an output shows under their name, and those that it says were changed.
func witnessed(output string) (shown, changed pathList) {
	previous := ""
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "\t") || strings.HasPrefix(line, "  ") { // No report is indented so, and most code is.
			previous = ""
			continue
		}
		line = strings.TrimRight(line, "\r\n")
		if file, inGit := diffed(previous, line); file != "" {
			shown.add(file)
			if inGit { // Plain diff only compares two files.
				changed.add(file)
			}
		} else if file := shownIn(previous, line); file != "" {
			shown.add(file)
		} else {
			changed.add(changedIn(line)...)
		}
		previous = line
	}
	return shown, changed
}

// diffed returns the file that the two header lines of a diff name, and whether they are in git's form.
func diffed(previous, line string) (file string, inGit bool) {
	file, isHeader := strings.CutPrefix(line, "+++ ")
	if !isHeader || !strings.HasPrefix(previous, "--- ") {
		return "", false
	}
	side := "b/"
	if strings.HasPrefix(file, "/dev/null") {
		file, side = previous[len("--- "):], "a/"
	}
	file, _, _ = strings.Cut(file, "\t")
	return strings.CutPrefix(strings.Trim(file, `"`), side)
}

// shownIn returns the file whose text a line shows or announces, as grep and head do.
func shownIn(previous, line string) string {
	header, isHeader := strings.CutPrefix(line, "==> ")
	if isHeader && strings.HasSuffix(header, " <==") && !strings.Contains(header, ": ") {
		return strings.TrimSuffix(header, " <==")
	}
	if text, numbered := cutNumber(line); numbered { // ripgrep can put the name on a line of its own.
		if text != "" && isFileName(previous) && !strings.Contains(previous, ":") {
			return previous
		}
		return ""
	}
	drive := 0
	if len(line) > 2 && line[1] == ':' && (line[2] == '\\' || line[2] == '/') {
		drive = len("C:")
	}
	colon := strings.IndexByte(line[drive:], ':')
	if colon <= 0 {
		return ""
	}
	file, text := line[:drive+colon], line[drive+colon+1:]
	if text, numbered := cutNumber(text); numbered {
		hasSpaces := strings.ContainsAny(file, `/\`) && hasExtension(file) && isWord(strings.ReplaceAll(file, " ", "_"))
		if (isWord(file) || hasSpaces && file[0] != ' ') && !isDiagnostic(text) {
			return file
		}
		return ""
	}
	// These are a count, a place in a stack trace, a URL, a test's name, and a message about the file.
	if text == "" || isDigit(text[0]) || strings.HasPrefix(text, "//") || text[0] == ':' || startsMessage(text) {
		return ""
	}
	if isFileName(file) {
		return file
	}
	return ""
}

// cutNumber removes the "12:" that a text starts with.
func cutNumber(text string) (rest string, found bool) {
	digits := 0
	for digits < len(text) && isDigit(text[digits]) {
		digits++
	}
	if digits == 0 || digits == len(text) || text[digits] != ':' {
		return text, false
	}
	return text[digits+1:], true
}

// isDiagnostic reports whether what follows "file:12:" is a compiler's message, and not the text of that line.
func isDiagnostic(text string) bool {
	text, hasColumn := cutNumber(text)
	if hasColumn || strings.Trim(text, "0123456789") == "" {
		return text == "" || !hasColumn || startsMessage(text)
	}
	return startsMessage(text) && !strings.HasPrefix(text, " *")
}

// startsMessage reports whether a text starts with exactly one space. Few lines of a file are indented so.
func startsMessage(text string) bool { return len(text) > 1 && text[0] == ' ' && text[1] != ' ' }

// changeVerbs are the words with which programs report a file that they changed or removed.
var changeVerbs = map[string]bool{
	"patching": true, "Applied": true, "Removing": true, "removed": true, "Removed": true, "rm": true,
	"deleting": true, "Deleting": true, "deleted": true, "Deleted": true, "renamed": true, "Renaming": true,
	"reformatted": true, "Reformatted": true, "Formatted": true, "Fixing": true, "Auto-merging": true,
	"wrote": true, "Wrote": true, "updated": true, "Updated": true, "patched": true, "Patched": true,
	"Modified": true, "Rewrote": true, "Restored": true,
}

var (
	changeReport = lazy.Regexp(`^\S+ (?:file |directory |patch to |patch |\d+ \w+ to )?(?:'([^']+)'|(\S+))(?: -> '([^']+)')?`)
	copyReport   = lazy.Regexp(`^'[^']+' -> '([^']+)'$`)
	diffStat     = lazy.Regexp(`^ (\.?[^\s.]\S*) +\| +(?:\d+ [+-]+$|Bin )`)
)

// changedIn returns the files that a line reports as changed.
func changedIn(line string) []string {
	verb, _, _ := strings.Cut(line, " ")
	switch {
	case changeVerbs[verb]:
		m := changeReport().FindStringSubmatch(line)
		if m == nil {
			return nil
		}
		if file := strings.TrimRight(m[2], ".,:"); isFileName(file) || verb == "patching" {
			return []string{m[1], file, m[3]}
		}
		return []string{m[1], m[3]}
	case strings.HasPrefix(line, "'"):
		return groups(copyReport().FindStringSubmatch(line))
	case startsMessage(line) && strings.Contains(line, " | "):
		return groups(diffStat().FindStringSubmatch(line))
	}
	return nil
}

func groups(match []string) []string { return match[min(1, len(match)):] }

var staleHint = lazy.Regexp(`\[This command modified \d+ files? you've previously read: (.+?)(?: and \d+ more)?\. Call Read`)

// noticed returns the files that the CLI, from 2.1.177, says a command has modified.
func noticed(hint string) (files pathList) {
	for _, list := range groups(staleHint().FindStringSubmatch(hint)) {
		files.add(strings.Split(list, ", ")...)
	}
	return files
}

// echo is the way in which a program prints the commands of a recipe as it runs them.
type echo string

const (
	echoesNothing echo = ""
	echoesBare    echo = "bare"   // as make does
	echoesMarked  echo = "marked" // after "> " or "$ ", as package managers do
)

// echoOf returns how the recipes that a command runs show in its output. A dry run prints them without running them.
func echoOf(command string) echo {
	for _, runner := range recipeRunners {
		for rest := command; ; {
			before, after, found := strings.Cut(rest, runner.program)
			if !found {
				break
			}
			rest = after
			if before != "" && !isBoundary(before[len(before)-1]) || after != "" && !isBoundary(after[0]) {
				continue
			}
			arguments := strings.Fields(after[:strings.IndexAny(after+";", ";&|\n")])
			if !slices.ContainsFunc(arguments, isDryRun) {
				return runner.echo
			}
		}
	}
	return echoesNothing
}

var recipeRunners = []struct {
	program string
	echo    echo
}{{"make", echoesBare}, {"npm", echoesMarked}, {"pnpm", echoesMarked}, {"yarn", echoesMarked}, {"bun", echoesMarked}}

func isBoundary(c byte) bool { return strings.IndexByte(" \t\n;&|()/", c) >= 0 }

func isDryRun(flag string) bool { return flag == "-n" || flag == "--dry-run" || flag == "--just-print" }

var (
	// A line that has an arrow, or a colon after its first word, is a program's message.
	commandLine = lazy.Regexp(`^(?:[a-z.][\w./-]*|[A-Z_]+=\S*) `)
	arrow       = lazy.Regexp(`[-=]>`)
)

// echoed returns the outline of the commands that an output echoes.
func echoed(output string, how echo) string {
	const maxCommands, maxLine = 40, 2 << 10
	var commands []string
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\r\n")
		if how == echoesMarked {
			if !strings.HasPrefix(line, "> ") && !strings.HasPrefix(line, "$ ") {
				continue
			}
			line = line[len("> "):]
		}
		if len(line) > maxLine || !commandLine().MatchString(line) || arrow().MatchString(line) {
			continue
		}
		if _, err := syntax.NewParser().Parse(strings.NewReader(line), ""); err == nil {
			commands = append(commands, line)
		}
		if len(commands) == maxCommands {
			break
		}
	}
	return outlineOf("recipe.sh", strings.Join(commands, "\n"))
}

func outlineOf(path, text string) string {
	if text == "" {
		return ""
	}
	return keep(secret.Mask(string(shell.OutlineOf(path, text))))
}
