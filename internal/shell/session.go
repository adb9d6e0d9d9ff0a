package shell

// Outline is what a text would do if it were run or applied. It holds effects, and none of the text's other words.
type Outline string

// OutlineOf returns the outline of a text that is written to path, or "" if the text cannot be run or has no effects.
// The text may be a fragment of the file.
func OutlineOf(path, text string) Outline { return "" }

// Session is what the calls of a session have left behind: scripts, recipes, aliases, copies and links.
// The zero value is a session in which nothing has happened.
type Session struct {
	Env func(string) string // gives the variables that are known, and may be nil
}

// Wrote records that a file tool wrote to a resolved path. If whole is false, the outline is that of a fragment:
// it adds to what is known, and the rest of a file that was never seen stays unknown.
func (s *Session) Wrote(path string, outline Outline, whole bool) {}

// Analyze reads a POSIX command that starts in cwd. It does not change the session.
func (s *Session) Analyze(command, cwd string) Script { return Analyze(command, cwd, s.Env) }

// AnalyzePowerShell is Analyze for PowerShell.
func (s *Session) AnalyzePowerShell(command, cwd string) Script {
	return AnalyzePowerShell(command, cwd, s.Env)
}

// Remember records what a command that ran has left behind.
func (s *Session) Remember(script Script) {}

// Sources returns the files that a resolved path is a copy of, or a link to.
func (s *Session) Sources(path string) []Read { return nil }

// LinkTargets returns the files that a write to a resolved path changes through links.
func (s *Session) LinkTargets(path string) []string { return nil }

// Invocation is a command's words, sorted by what they mean.
type Invocation struct {
	Program     string
	Subcommands []string // empty unless the program is known to have them
	Flags       []Flag   // in the order given, with those before the subcommand
	Operands    []string
}

// Flag is one option. Bundled options are split, and options that mean the same have one name.
type Flag struct {
	Name  string // without dashes: the long name where one is known, such as "force" for rm -f
	Value string
}

// Parse sorts the command's words by what they mean.
func (c Command) Parse() Invocation { return Invocation{Program: c.Words[0], Operands: c.Words[1:]} }

// OnlyLooks reports whether the command's program or verb is known to change nothing.
// A redirection of its output is not considered: that is among the Script's writes.
func (c Command) OnlyLooks() bool { return false }

// IsComputed reports whether a path has a part that only running the command would give.
func IsComputed(path string) bool { return false }

// Fits reports whether a resolved operand, which may be a glob or what find gives, is or covers a file.
// A folder does not cover the files in it.
func Fits(pattern, file string) bool { return SameFile(pattern, file) }
