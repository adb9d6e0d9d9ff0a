package call

import (
	"slices"
	"strings"

	"bro-audit/internal/shell"
)

// Weight is how likely an effect is to be what the whole call is for.
type Weight int

// The weights, lightest first.
const (
	Incidental Weight = iota // echo, cd
	Filter                   // it shapes another command's output
	Scratch                  // a file on the way: a log, or input for a later part
	Listing                  // it looks at the names of files
	Looking
	Working  // not known to look, nor to change something
	Changing // push, delete, deploy
)

// Vocabulary is what a policy says of programs and tools.
type Vocabulary struct {
	// Equivalent returns the entry that a call fits, or one of its commands if that is not nil.
	Equivalent func(c *Call, command *shell.Command) (Equivalence, bool)

	IsIncidental func(program string) bool
	IsLooking    func(verb string) bool
	IsChanging   func(verb string) bool
	IsGroup      func(programAndSubcommand string) bool // it has subcommands of its own
	IsLocal      func(program string) bool              // it works on the folder that it runs in
}

// Equivalence says that a call has the same effect as some others.
type Equivalence struct {
	Name  string
	Form  string   // what follows the program in the first command of the pattern that it fits, as "pr merge"
	Words []string // of the command that it fits, which name no target; none for a tool
}

// writeWeight tells a file that is the point of a command from the log of another program's output.
func (c *Call) writeWeight(v Vocabulary, w shell.Write) Weight {
	if !c.IsShell {
		return Working
	}
	source := w.By
	for source > 0 && c.Command(source).Piped {
		source--
	}
	producer := c.Command(source).Words
	isOutput := w.Redirected || source != w.By && !w.InPlace
	switch {
	case isOutput && !shell.IsFileTool(producer) && !v.IsIncidental(producer[0]):
		return Scratch
	case w.From != "" && c.Command(w.By).Words[0] == "mv":
		return Changing
	}
	return Working
}

func weightOf(v Vocabulary, command shell.Command, words []string) Weight {
	switch {
	case v.IsIncidental(words[0]):
		return Incidental
	case command.OnlyLooks():
		return Looking
	}
	const maxVerbs = 5
	for _, word := range words[1:min(len(words), 1+maxVerbs)] {
		verb, _, _ := strings.Cut(word, "-")
		switch {
		case verb == "":
			return Working
		case v.IsChanging(verb):
			return Changing
		case v.IsLooking(word), v.IsLooking(verb) && verb != "add":
			return Looking
		}
	}
	return Working
}

// equivalentWeight weighs an equivalent by the verbs in its name, such as git-push.
func equivalentWeight(v Vocabulary, name string, weight Weight) Weight {
	switch {
	case slices.ContainsFunc(strings.Split(name, "-"), v.IsChanging):
		return Changing
	case weight == Incidental:
		return Listing
	}
	return weight
}
