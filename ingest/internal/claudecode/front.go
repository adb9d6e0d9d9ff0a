package claudecode

import (
	"bytes"
	"slices"
	"strings"

	"bro-audit/internal/lazy"
)

// front is what an output shows of the front matter of files.
type front struct {
	types []string
	seen  bool // The output has enough of a file's start to tell its type, or that it has none.
}

const (
	frontReach    = 4 << 10 // how far into one file its front matter is looked for
	maxFrontLines = 40
	fence         = "---"
)

var (
	// Read, cat -n and grep -n put a line's number before it, grep a path, and a diff a plus.
	linePrefix = lazy.Regexp(`^(?:\+|(?:\S+\.md[:-])?(?:\s*\d+(?:\t|→|:|-))?)`)
	typeField  = lazy.Regexp(`^\s*type:\s*["']?([\w-]{1,32})["']?\s*(#.*)?$`)
	anyField   = lazy.Regexp(`^[\w-]+:( |$)`)
	firstLine  = lazy.Regexp(`^\s*1(\t|→)`)
)

func withoutPrefix(line string) string {
	return strings.TrimRight(strings.TrimLeft(line[len(linePrefix().FindString(line)):], "\uFEFF"), " \t\r\n")
}

func (f *front) addType(line string) {
	if m := typeField().FindStringSubmatch(line); m != nil && !slices.Contains(f.types, m[1]) {
		f.types = append(f.types, keep(m[1]))
		f.seen = true
	}
}

func (f *front) joined() string { return strings.Join(f.types, " ") }

// frontOfFile reads the text of one file, as Write takes it or Read shows it.
func frontOfFile(text string) (f front) {
	if _, rest, ok := strings.Cut(clip(text, 1024), "</system-reminder>"); ok { // 2.1 warns that a memory is old.
		text = strings.TrimLeft(text[len(clip(text, 1024))-len(rest):], "\r\n")
	}
	opening, rest, _ := strings.Cut(text, "\n")
	if len(opening) > 32 || withoutPrefix(opening) != fence {
		return front{seen: firstLine().MatchString(clip(opening, 32))}
	}
	lines := 0
	for line := range strings.Lines(rest) {
		line = withoutPrefix(line)
		lines++
		if line == fence || lines > maxFrontLines {
			f.seen = f.seen || firstLine().MatchString(opening)
			break
		}
		f.addType(line)
	}
	return f
}

// startOfFile returns as much of a file's text as frontOfFile needs. That is little, unless it opens with a fence or a reminder.
func startOfFile(text raw) raw {
	opening := text.Start(96)
	if bytes.Contains(opening, []byte(fence)) || bytes.Contains(opening, []byte("system-reminder")) {
		return text.Start(frontReach)
	}
	return opening
}

// jsonLines opens up the files in an MCP tool's JSON.
var jsonLines = strings.NewReplacer(`"`+fence, "\n"+fence, `\r`, "", `\n`, "\n", `\"`, `"`)

// frontOfOutput reads an output that can hold several files, and other text between them.
func frontOfOutput(text string) (f front) {
	if strings.Contains(text, fence+`\`) {
		text = jsonLines.Replace(text)
	}
	for {
		_, rest, found := strings.Cut(text, fence)
		if !found {
			return f
		}
		tail, rest, _ := strings.Cut(rest, "\n")
		if strings.TrimSpace(strings.TrimPrefix(tail, "-")) == "" { // grep puts a dash before a line of context.
			rest = f.readFields(rest)
		}
		text = rest
	}
}

// readFields reads the lines after a fence, if they are front matter, and returns the text after them.
func (f *front) readFields(text string) string {
	for n := range maxFrontLines {
		line, rest, _ := strings.Cut(text, "\n")
		line = withoutPrefix(clip(line, 512))
		switch {
		case n == 0 && !anyField().MatchString(line):
			return text
		case line == fence:
			f.seen = true
			return text // This fence may also open the next file, if the one before was only a rule.
		}
		f.addType(line)
		text = rest
	}
	return text
}
