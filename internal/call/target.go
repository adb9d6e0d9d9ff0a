package call

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
)

// target is what a command or a tool is aimed at, as far as its arguments tell.
type target struct {
	names  []name // the arguments that surely name it
	others []name // those that may, such as an option's value
	code   string // a digest of the code or the query that it carries, or ""
	folder string // in which it runs, if the program works on its folder
}

// name is an argument that names something.
type name struct {
	text string
	file string // the text resolved against the call's folder, if that is known
	// isPath says that the text is surely a path, so that in another folder it names something else.
	isPath bool
}

func (a name) is(b name) bool {
	if a.file != "" && b.file != "" && (a.isPath || b.isPath) {
		return a.file == b.file
	}
	return a.text == b.text
}

// has reports whether an argument of t may name the same thing as n.
func (t target) has(n name) bool {
	return slices.ContainsFunc(t.names, n.is) || slices.ContainsFunc(t.others, n.is)
}

// covers reports whether t has all that surely names another target.
func (t target) covers(other target) bool {
	return !slices.ContainsFunc(other.names, func(n name) bool { return !t.has(n) })
}

// shares reports whether something that surely names one of two targets is in the other.
func (t target) shares(other target) bool {
	return slices.ContainsFunc(t.names, other.has) || slices.ContainsFunc(other.names, t.has)
}

// Likeness is how alike two effects are.
type Likeness int

// The degrees of likeness.
const (
	Unlike    Likeness = iota
	OtherCode          // one action on one target, but with other code or another query
	Alike              // one action on one target
)

// Compare says whether a later effect has the action and the target of e. The wording, the tool and the
// launcher do not matter. One may name more of the target than the other, as git push origin does beside git push.
func (e Effect) Compare(later Effect) Likeness {
	switch {
	case e.File != "" || later.File != "":
		if e.Action == later.Action && e.isOnFileOf(later) {
			return Alike
		}
		return Unlike
	case e.Action != later.Action && !isToolFor(e, later) && !isToolFor(later, e):
		return Unlike
	}
	a, b := e.target, later.target
	switch shares := a.shares(b); {
	case !a.covers(b) && !b.covers(a):
		return Unlike
	case !shares && e.Means != later.Means && len(a.names)+len(b.names) > 0 && (e.Part < 0 || later.Part < 0 || len(a.names) > 0):
		return Unlike // nothing shows that the other means has the same target
	case a.folder != "" && b.folder != "" && !Holds(a.folder, b.folder) && !Holds(b.folder, a.folder) && !a.sharesPath(b):
		return Unlike
	case later.Part >= 0 && e.Means == later.Means && !b.covers(a) && !a.covers(target{names: b.others}):
		return Unlike // it names less of the target, and something else besides
	case a.code == b.code:
		return Alike
	case shares, e.Means != InlineScript && e.Weight > Incidental:
		return OtherCode
	}
	return Unlike
}

func (t target) sharesPath(other target) bool {
	return slices.ContainsFunc(t.names, func(n name) bool { return n.isPath && other.has(n) })
}

// isOnFileOf reports whether a later effect is sure to be on the file of e.
func (e Effect) isOnFileOf(later Effect) bool {
	switch {
	case later.File == "" || e.File == "":
		return false
	case e.File == later.File:
		return true
	case later.Deep && later.Action != Read, shell.IsComputed(later.File), shell.IsComputed(e.File):
		return false
	}
	return shell.Fits(later.File, e.File) || shell.Fits(e.File, later.File) ||
		later.Recursive && Holds(later.File, e.File) || e.Recursive && Holds(e.File, later.File) && strings.HasSuffix(later.File, "*")
}

// isToolFor reports whether an MCP tool is named after a command, as kubectl_apply is after kubectl apply.
func isToolFor(tool, command Effect) bool {
	return tool.Part < 0 && command.Part >= 0 && IsMCP(tool.Action) && strings.Contains(command.Action, " ") &&
		strings.HasSuffix(strings.NewReplacer("__", " ", "_", " ", "-", " ").Replace(tool.Action), " "+command.Action)
}

// Holds reports whether a folder is, or is above, a file or another folder.
func Holds(folder, file string) bool {
	return shell.SameFile(folder, file) || strings.HasPrefix(file, strings.TrimSuffix(folder, "/")+"/")
}

// Keys returns texts of which two effects that are alike share at least one, unless one has a glob or names no target.
func (e Effect) Keys() (keys []string) {
	if e.File != "" {
		return []string{path.Base(e.File)}
	}
	for _, n := range e.target.names {
		keys = append(keys, path.Base(n.text))
	}
	if len(keys) == 0 {
		return []string{e.Action}
	}
	return keys
}

// Names reports whether an argument of the effect's command or tool names a file.
func (e Effect) Names(file string) bool {
	return e.target.has(name{text: file, file: file, isPath: true})
}

// SharesTarget reports whether two effects have a target in common, whatever they do to it.
func (e Effect) SharesTarget(other Effect) bool {
	if e.File != "" && other.File != "" {
		return shell.SameFile(e.File, other.File)
	}
	return e.target.shares(other.target) || e.File != "" && other.Names(e.File) || other.File != "" && e.Names(other.File)
}

var (
	// codeOption matches the options whose value is code to run.
	codeOption = lazy.Regexp(`^(-c|-e|-lc|command|eval|execute|sql)$`)
	// namingOption matches the options and inputs whose value says what a call is aimed at.
	namingOption = lazy.Regexp(`(?i:(^|[-_])(id|i?name|number|num|path|file(name)?|ur[li]|repo|branch|ref|key|slug|host|user|skill)s?|` +
		`^-*[nf]|subagent_type)$|(Id|Number|Name|Path)$`)
	pathForm = lazy.Regexp(`^(\.\.?$|\.\.?/|/|~/|[A-Za-z]:[/\\])|/$|^[^:@=]*\.[A-Za-z]\w{0,4}$`)
)

// commandTarget sorts the arguments of a command. What follows an option may be its value, and a sentence is a message.
func (c *Call) commandTarget(v Vocabulary, part int, args []string) target {
	command := c.Commands[part]
	t := target{code: command.Code}
	for _, remote := range c.remoteCommands(part) {
		t.code += remote.Code
	}
	if t.code == "" && command.Fed && !command.Piped && slices.ContainsFunc(args, shell.RunsScripts) {
		t.code = strconv.FormatInt(c.stored.InputHash, 36) // an unknown launcher's script, which is not kept
	}
	if v.IsLocal(command.Words[0]) {
		t.folder = command.Dir
	}
	option := ""
	for _, arg := range args {
		before := option
		option = ""
		if strings.HasPrefix(arg, "-") {
			flag, value, joined := strings.Cut(arg, "=")
			if !joined {
				option = strings.TrimPrefix(flag, "--") // which leaves nothing of the mark that ends the options
				continue
			}
			before, arg = strings.TrimPrefix(flag, "--"), value
		}
		switch isSentence := strings.ContainsAny(arg, " \n"); {
		case isSentence && codeOption().MatchString(before) && t.code == "":
			t.code = digest(arg)
		case isSentence, arg == "", strings.HasPrefix(arg, "/dev/"):
		case arg == "HEAD", strings.Contains(arg, "$") && !strings.Contains(arg, "/"): // it can stand for anything
		default:
			isSure := before == "" || namingOption().MatchString(before) || before != "-m" && before != "-H" && strings.Contains(arg, "/")
			isField := before != "" && strings.Contains(arg, "=") // as in gh api -f sha=abc
			t.add(arg, command.Dir, isSure && !isField)
		}
	}
	return t
}

// add notes an argument, and the parts of it that can name the same thing on their own.
func (t *target) add(arg, folder string, isSure bool) {
	n := name{text: arg}
	if _, address, isURL := strings.Cut(arg, "://"); isURL {
		address, _, _ = strings.Cut(address, "?")
		n.text = strings.TrimSuffix(address, "/")
	} else if _, branch, isRef := strings.Cut(arg, "/git/refs/heads/"); isRef { // in GitHub's API
		n.text = branch
	} else if !strings.ContainsAny(arg, "*?") {
		n.isPath = pathForm().MatchString(arg)
		if folder != "" {
			n.file = shell.Resolve(folder, arg)
			n.text = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(arg, folder+"/"), "./"), "/")
		}
	}
	if isSure {
		t.names = append(t.names, n)
	} else {
		t.others = append(t.others, n)
	}
	// A refspec ends in the branch that it moves, and an API's address has the number of what it acts on.
	if branch := strings.TrimPrefix(arg[strings.LastIndexAny(arg, ":+")+1:], "refs/heads/"); branch != arg {
		t.others = append(t.others, name{text: branch})
	}
	for segment := range strings.SplitSeq(arg, "/") {
		if segment != arg && segment != "" && strings.Trim(segment, "0123456789") == "" {
			t.others = append(t.others, name{text: segment})
		}
	}
}

// toolTarget sorts the inputs of a tool. Where the tool stands for a command, only those count that the command would name too.
func (c *Call) toolTarget(isEquivalent bool) (t target) {
	folder := c.stored.Cwd
	if c.stored.Path != "" {
		t.add(c.resolve(c.stored.Path), folder, true)
	}
	for _, input := range c.InputNames() {
		value := c.Input(input)
		isNaming := namingOption().MatchString(input) && !strings.Contains(input, "session") && !strings.HasPrefix(input, "agent")
		switch {
		case value == "":
		case c.Kind == Lister && input == "pattern":
			t.names = []name{{text: path.Base(value)}}
			t.add(path.Dir(strings.ReplaceAll(path.Join(cmp.Or(c.stored.Path, "."), value), "**/", "")), folder, false)
		case c.Kind == Searcher && input == "pattern":
			t.code = digest(value)
		case isEquivalent && isNaming:
			t.add(value, folder, input == "url" || strings.HasSuffix(strings.ToLower(input), "number"))
		case isNaming:
			t.add(value, folder, true)
		}
	}
	if c.Kind == Spawner || c.IsShell { // a subagent is known by its task
		t.names = append(t.names, name{text: strconv.FormatInt(cmp.Or(c.stored.LabelHash, c.stored.InputHash), 36)})
	}
	return t
}

// digest stands for a text, whatever its spacing.
func digest(text string) string {
	return strconv.FormatUint(xxh3.HashString(strings.Join(strings.Fields(text), " ")), 36)
}
