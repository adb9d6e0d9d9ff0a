// Package snippet finds what a program in Python, JavaScript, Ruby, Perl, PHP or Go does to files, and which
// commands it runs. Code goes in, and a [Summary] comes out.
//
// It follows texts through variables, joined paths, loops and the parameters of functions. It does not follow
// the order of control: every branch counts as taken. The code may be a fragment, or not valid at all.
//
// In a target, $1 is the program's first argument, $0 is its own file, and $NAME is a variable of the environment.
package snippet

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// Language decides how comments and quoted texts are read. The functions of all languages are known in each.
type Language string

// The languages.
const (
	Python     Language = "python"
	JavaScript Language = "node"
	Ruby       Language = "ruby"
	Perl       Language = "perl"
	PHP        Language = "php"
	Go         Language = "go"
)

const (
	// Computed stands for a part of a target that only running the program would give.
	Computed = "$?"
	// Some is a part of a path that stands for some of the files below a folder, at any depth.
	Some = "***"
)

// Kind is what a program does to a target.
type Kind int

// The kinds of effect. A file that is both read and written is being edited, and is only written.
const (
	Reads Kind = iota
	Writes
	Removes
	RemovesTree
	Copies // from Source
	Moves  // from Source
	Links  // to Source
	ChangesMode
	Enters // the target becomes the working folder
	Runs   // the target is a shell command
)

// Effect is one thing that a program does.
type Effect struct {
	Kind   Kind
	Target string
	Source string
}

// Summary is what is known of a program.
type Summary struct {
	Effects  []Effect // each once, in the order of the code
	Mentions []string // the texts that look like paths
	Imports  []string // the modules that may be files nearby, as relative paths that can lack an extension
	Unknown  bool     // it computes a path or a command, or gives a path to a function that is not known
}

// Summarize reads a program.
func Summarize(code string, language Language) Summary {
	e := evaluator{
		lexer:     lexer{code: code, language: language},
		variables: map[string]value{},
		filters:   strings.Contains(code, "if ") || strings.Contains(code, "filter"),
	}
	e.advance()
	e.advance()
	for e.token.kind != end {
		e.sequence("")
	}
	e.Unknown = e.Unknown || e.hasUncalledFunction()
	return e.Summary
}

// IsIdle reports whether nothing shows that the program itself acts on a file or runs a command.
func (s Summary) IsIdle() bool { return len(s.Effects) == 0 && !s.Unknown }

// forms has the code that stands for each kind of effect in an outline.
var forms = [...]string{
	Reads:       "open(TARGET)",
	Writes:      "open(TARGET, 'w')",
	Removes:     "os.remove(TARGET)",
	RemovesTree: "shutil.rmtree(TARGET)",
	Copies:      "shutil.copy(SOURCE, TARGET)",
	Moves:       "shutil.move(SOURCE, TARGET)",
	Links:       "os.symlink(SOURCE, TARGET)",
	ChangesMode: "os.chmod(TARGET)",
	Enters:      "os.chdir(TARGET)",
	Runs:        "os.system(TARGET)",
}

// Outline returns a program that has this summary in any language, and holds nothing else.
func (s Summary) Outline() string {
	var out strings.Builder
	for _, module := range s.Imports {
		out.WriteString("import " + quote(module) + "\n")
	}
	for _, effect := range s.Effects {
		head, tail, _ := strings.Cut(forms[effect.Kind], "TARGET")
		out.WriteString(strings.Replace(head, "SOURCE", quote(effect.Source), 1) + quote(effect.Target) + tail + "\n")
	}
	if s.Unknown {
		out.WriteString("open(unknown)\n")
	}
	for _, mention := range s.Mentions {
		if !slices.ContainsFunc(s.Effects, func(e Effect) bool { return e.Target == mention }) {
			out.WriteString(quote(mention) + "\n")
		}
	}
	return out.String()
}

var escapes = strings.NewReplacer(`\`, `\\`, "'", `\'`, "\n", `\n`)

func quote(text string) string { return "'" + escapes.Replace(text) + "'" }

// LooksLikePath reports whether a text has the shape of a file's name, rather than that of a word, a URL or a key.
func LooksLikePath(text string) bool {
	const longest, longestExtension = 300, 10
	isOdd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`/\._-~*$?:`, r)
	}
	if len(text) > longest || strings.ContainsFunc(text, isOdd) || strings.LastIndexByte(text, ':') > 1 {
		return false
	}
	if !strings.ContainsFunc(text, unicode.IsLetter) {
		return false
	}
	extension := path.Ext(text)
	if len(extension) > 1 && len(extension) <= longestExtension && unicode.IsLower(rune(extension[1])) {
		return true
	}
	return strings.Contains(text, "/") && (strings.ContainsRune("/.~$", rune(text[0])) || text == strings.ToLower(text))
}
