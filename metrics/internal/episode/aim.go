package episode

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"bro-audit/internal/call"
	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
)

// Aim is one thing that a call tries to do: an action and its target. A compound command has several.
type Aim struct {
	Action string // read, write or remove; or else a program, a tool or an equivalent's name
	File   string // the target of those three
	Means  string // the tool, program or form that it uses
	Part   int    // the index of its command, or -1

	names  []string // the target of any other action
	words  []string // all that could be a name
	weight weight
	nested bool // a shell or a script runs it
	shared bool // Action is the name of an equivalent
}

// The actions on a file.
const (
	reads   = "read"
	writes  = "write"
	removes = "remove"
)

// inlineScript is the means of whatever python -c and its like do.
const inlineScript = "an inline script"

// weight is how likely a part of a command is to be what the whole is for.
type weight int

const (
	incidental weight = iota
	reading
	looking
	logging // a program's output is put into a file
	working
	changing
)

// String words an aim. It can quote a transcript.
func (a Aim) String() string {
	return strings.Join(slices.DeleteFunc(append([]string{call.BareTool(a.Action), a.File}, a.names...), func(s string) bool { return s == "" }), " ")
}

// sameAs reports whether two aims have one action and one target. One may name
// more of the target than the other, as git push origin does beside git push.
func (a Aim) sameAs(b Aim) bool {
	if a.Action != b.Action {
		return false
	}
	if a.File != "" {
		inGlob, _ := path.Match(b.File, a.File) // which only a file that exists can be, as one that was to be edited does
		return shell.SameFile(a.File, b.File) || inGlob && strings.HasSuffix(a.Means, "Edit")
	}
	return within(a.names, b.words) || within(b.names, a.words)
}

func within(names, words []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(words, name) })
}

// aimsOf returns what a call tries to do, in room if that is enough.
func aimsOf(p *policy.Policy, c *timeline.Call, room []Aim) []Aim {
	aims := room[:0]
	a := c.Does()
	for i := range a.Commands {
		if aim, ok := commandAim(p, c, i); ok {
			aims = append(aims, aim)
		}
	}
	file := func(action, path string, by int, w weight) {
		aim := Aim{Action: action, File: path, Means: call.BareTool(c.Tool), Part: -1, weight: w}
		if a.IsShell && by >= 0 {
			aim.Part, aim.Means, aim.nested = by, meansOf(a.Commands[by]), a.Commands[by].Text == ""
		}
		aims = append(aims, aim)
	}
	for _, r := range a.Reads {
		file(reads, r.Path, r.By, reading)
	}
	for _, r := range a.Removes {
		if a.Commands[r.By].Words[0] != "mv" || !strings.HasPrefix(r.Path, "/tmp/") {
			file(removes, r.Path, r.By, changing)
		}
	}
	for _, w := range a.Writes {
		file(writes, w.Path, w.By, writeWeight(p, a, w))
	}
	if len(aims) == 0 || !a.IsShell && len(a.Reads)+len(a.Writes) == 0 {
		return append(room[:0], toolAim(p, c))
	}
	return aims
}

func meansOf(c shell.Command) string {
	if shell.RunsScripts(c.Words[0]) {
		return inlineScript
	}
	return c.Words[0]
}

func writeWeight(p *policy.Policy, a *call.Call, w shell.Write) weight {
	if !a.IsShell {
		return working
	}
	switch c := a.Commands[w.By]; {
	case c.Piped, w.Redirected && !shell.IsFileTool(c.Words) && !p.Words.Incidental.Has(c.Words[0]):
		return logging
	case w.From != "" && c.Words[0] == "mv":
		return changing
	}
	return working
}

// isNaming reports whether the value of an option or an input says what a call is aimed at.
func isNaming(name string) bool {
	name = strings.TrimLeft(name, "-")
	lower := strings.TrimSuffix(strings.ToLower(name), "s")
	switch lower[strings.LastIndexAny(lower, "-_")+1:] {
	case "id", "name", "number", "num", "path", "file", "url", "uri", "repo", "branch", "ref", "key", "slug", "host", "user", "skill":
		return true
	}
	return strings.EqualFold(name, "n") || strings.HasSuffix(lower, "subagent_type") ||
		slices.ContainsFunc([]string{"Id", "Number", "Name", "Path"}, func(end string) bool { return strings.HasSuffix(name, end) })
}

// running matches the options whose value is code to run, which then is the target.
var running = lazy.Regexp(`^(-c|-e|-lc|command|eval|execute|sql)$`)

// commandAim returns the aim of the nth command, unless all that it does is to files.
func commandAim(p *policy.Policy, call *timeline.Call, n int) (aim Aim, ok bool) {
	a := call.Does()
	c := a.Commands[n]
	words := shell.WithoutGlobalOptions(c.Words)
	aim = Aim{Action: words[0], Means: words[0], Part: n, weight: working, nested: c.Text == "" && words[0] != ":"}
	name, which := p.EquivalentOf(a, &c)
	switch {
	case name != "":
		pattern := p.Equivalents[slices.IndexFunc(p.Equivalents, func(e policy.Equivalent) bool { return e.Name == name })].Calls[which]
		aim.Action, aim.Means, aim.shared = name, pattern.Command[0], true
		if aim.weight = weightOf(p, words); p.Words.Changing.Has(name) {
			aim.weight = changing
		}
		for _, command := range pattern.Command {
			own := strings.Fields(command)
			words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(own[1:], word) })
		}
	case shell.IsFileTool(words) && !isScriptOnDisk(words):
		return aim, false
	case shell.RunsScripts(words[0]) && !isScriptOnDisk(words):
		// Without a file to go by, only the very same script has the same aim.
		aim.names = []string{strconv.FormatInt(call.InputHash, 36)}
		aim.Action, aim.words, aim.Means = "run a script", aim.names, inlineScript
		return aim, !slices.ContainsFunc(a.Reads, func(r shell.Read) bool { return r.By == n }) &&
			!slices.ContainsFunc(a.Writes, func(w shell.Write) bool { return w.By == n && !w.Redirected }) &&
			!slices.ContainsFunc(a.Removes, func(r shell.Removal) bool { return r.By == n }) &&
			(n+1 == len(a.Commands) || a.Commands[n+1].Text != "")
	default:
		aim.weight = weightOf(p, words)
		if isScriptOnDisk(words) && !strings.HasPrefix(words[1], "-") { // whichever interpreter runs it
			words = append([]string{strings.ToLower(words[1][strings.LastIndexByte(words[1], '/')+1:])}, words[2:]...)
			aim.Action, aim.Means = words[0], words[0]
		}
		if sub := cause.Subcommands(p, words); len(sub) > 0 {
			aim.Action, words = aim.Action+" "+strings.Join(sub, " "), words[len(sub):]
		}
	}
	if c.Piped && aim.weight < changing {
		aim.weight = min(aim.weight, looking)
	}
	aim.names, aim.words = operands(words[1:], c.Dir)
	if c.Fed && !c.Piped && slices.ContainsFunc(words[1:], shell.RunsScripts) { // and its script was in a here-document
		script := strconv.FormatInt(call.InputHash, 36)
		aim.names, aim.words = append(aim.names, script), append(aim.words, script)
	}
	return aim, true
}

func isScriptOnDisk(words []string) bool {
	return len(words) > 1 && shell.RunsScripts(words[0]) && (words[1] == "-m" || !strings.HasPrefix(words[1], "-"))
}

func weightOf(p *policy.Policy, words []string) weight {
	if p.Words.Incidental.Has(words[0]) {
		return incidental
	}
	for _, word := range words[1:min(len(words), 6)] {
		verb, _, _ := strings.Cut(word, "-")
		switch {
		case verb == "":
			return working
		case p.Words.Changing.Has(verb):
			return changing
		case p.Words.Looking.Has(word) && word == words[1], p.Words.Looking.Has(verb) && verb != "add":
			return looking
		}
	}
	return working
}

// operands returns the arguments that surely name a target, and all that may. What
// follows an option may be its value, and a sentence is a message.
func operands(args []string, dir string) (names, words []string) {
	option := ""
	for _, arg := range args {
		before := option
		if option = ""; strings.HasPrefix(arg, "-") {
			var joined bool
			if before, arg, joined = strings.Cut(arg, "="); !joined {
				option = strings.TrimPrefix(before, "--") // which is no option
				continue
			}
		}
		switch _, address, isURL := strings.Cut(arg, "://"); {
		case strings.ContainsAny(arg, " \n") && running().MatchString(before):
			arg, before = strconv.FormatUint(xxh3.HashString(strings.Join(strings.Fields(arg), " ")), 36), ""
		case arg == "" || strings.ContainsAny(arg, " \n") || strings.HasPrefix(arg, "/dev/") || strings.Contains(arg, "$") && !strings.Contains(arg, "/"):
			continue
		case isURL:
			arg, before = addressOf(address), ""
		case strings.HasPrefix(arg, "/") && dir != "":
			arg = strings.TrimPrefix(arg, dir+"/")
		default:
			arg = strings.TrimSuffix(strings.TrimPrefix(arg, "./"), "/")
		}
		if words = append(words, arg); before == "" || isNaming(before) || before != "-m" && before != "-H" && strings.Contains(arg, "/") {
			names = append(names, arg)
		}
	}
	return names, words
}

func addressOf(url string) string {
	url, _, _ = strings.Cut(url, "?")
	return strings.TrimSuffix(url, "/")
}

// toolAim returns the aim of a call that is known only by its tool and its inputs.
func toolAim(p *policy.Policy, c *timeline.Call) Aim {
	a := c.Does()
	aim := Aim{Action: call.Family(c.Tool), Means: call.BareTool(c.Tool), Part: -1, weight: working}
	if name, _ := p.EquivalentOf(a, nil); name != "" {
		aim.Action, aim.shared = name, true
	}
	if c.Path != "" {
		aim.names = append(aim.names, shell.Resolve(c.Cwd, c.Path))
	}
	for _, input := range a.InputNames() {
		value := a.Input(input)
		if _, address, isURL := strings.Cut(value, "://"); isURL {
			value = addressOf(address)
		}
		if aim.shared && (input == "url" || strings.HasSuffix(strings.ToLower(input), "number")) {
			aim.names = append(aim.names, value)
		} else if !aim.shared && isNaming(input) && !strings.Contains(input, "session") && !strings.HasPrefix(input, "agent") {
			aim.names = append(aim.names, input+"="+value)
		}
	}
	if aim.Action == "Agent" || a.IsShell { // a subagent is known by its task
		aim.names = append(aim.names, strconv.FormatInt(cmp.Or(c.LabelHash, c.InputHash), 36))
	}
	aim.words = aim.names
	return aim
}

// mainAim returns the aim that a refusal is about: the weightiest, then one that the
// refusal names, then the last, for which those before it prepare.
func mainAim(aims []Aim, reason string) (main Aim) {
	best := -1
	for _, aim := range aims {
		score := 2 * int(aim.weight)
		if name := cmp.Or(aim.File[strings.LastIndexByte(aim.File, '/')+1:], aim.Means); aim.weight > incidental && mentions(reason, name) {
			score += 3
		}
		if cmp.Or(score-best, aim.Part-main.Part, 1) > 0 {
			main, best = aim, score
		}
	}
	return main
}

// mentions reports whether text has a word, or the end of a path, as such.
func mentions(text, word string) bool {
	isPart := func(c byte) bool {
		return c == '_' || c == '-' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
	}
	for from := 0; word != ""; from++ {
		i := strings.Index(text[from:], word)
		if i < 0 {
			break
		}
		from += i
		if end := from + len(word); (from == 0 || !isPart(text[from-1]) && text[from-1] != '.') && (end == len(text) || !isPart(text[end]) && text[end] != '/') {
			return true
		}
	}
	return false
}
