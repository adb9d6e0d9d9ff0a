package cause

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
)

// anyCommand stands in for a program whose name may not be shown.
const anyCommand = "command"

var (
	nameForm       = lazy.Regexp(`^[\w.+@-]{1,48}$`)
	subcommandForm = lazy.Regexp(`^[a-z][a-z:_-]{0,21}[a-z0-9]$`)
	// An id is a long number, or a run in which letters and digits keep taking turns.
	idForm = lazy.Regexp(`\d{6}|(\d+[A-Za-z]+){3}\d|^tmp\.\w{6}`)
)

// isName reports whether a word is plainly the name of a program or a script, and holds no id.
func isName(word string) bool {
	return nameForm().MatchString(word) && !idForm().MatchString(word)
}

// Program returns a program's name, or a stand-in for what is no name.
func Program(name string) string {
	if !isName(name) {
		return anyCommand
	}
	return name
}

// Command returns what a public log may have of a command: its program, and its first subcommand
// if the program is known to have them.
func Command(c shell.Command) string {
	if runsURL(c) {
		return anyCommand
	}
	name := Program(c.Words[0])
	subcommands := c.Parse().Subcommands
	if len(subcommands) == 0 || !subcommandForm().MatchString(subcommands[0]) {
		return name
	}
	return name + " " + subcommands[0]
}

// runsURL reports whether a URL stands where the program should, so that its name is the end of that URL.
func runsURL(c shell.Command) bool {
	return slices.ContainsFunc(strings.Fields(strings.ToLower(c.Text)), func(word string) bool {
		return strings.Contains(word, "://") && strings.HasSuffix(strings.Trim(word, `"'`), "/"+c.Words[0])
	})
}

func hash(s string) string {
	h := fnv.New32a()
	h.Write([]byte(s))
	return fmt.Sprintf("%06x", h.Sum32()>>8)
}
