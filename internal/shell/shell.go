// Package shell works out, without running it, what a shell command does: which programs it runs, and which files
// it prints, writes and removes. A command line goes in, and a [Script] comes out. programs.toml has its facts.
//
// It follows cd, pipes, subshells, variables, loops, functions, nested shells and inline code. A [Session] also
// follows the scripts, recipes, patches, copies and links that earlier calls left behind. Of a written text it needs
// only the [Outline], which is safe to store. A value that only running would give stays in a path as $name.
package shell

// Script is what a command line does.
type Script struct {
	Commands []Command
	Reads    []Read
	Writes   []Write
	Removes  []Removal
	Copies   []Copy
	Dir      string // the working folder afterwards
	Exceeded Limit  // if it is not "", the rest is incomplete

	left map[string]file // what it leaves behind, for Session.Remember
}

// Command is one simple command.
type Command struct {
	Words     []string // never empty, and without launchers; the first is the program's base name
	Launchers []string // the wrappers that were taken off, outermost first: sudo, env, uv run
	Text      string   // as it was typed, without redirections; "" if another command runs it
	Settings  []string // NAME=value, set for it
	Dir       string
	Fed       bool // its input comes from a pipe, a file or a here-document
	Piped     bool // its input comes from a pipe
	Guarded   bool // whether it runs depends on an earlier command

	Parent int    // the index of the command that ran it, or -1
	Via    string // the written script, recipe or alias that ran it, or ""
	Remote string // the host or container that it runs on, or "". Such a command touches no local file.
	InHook bool   // a git hook that the session wrote runs it, or it is that hook

	// Unknown says that the Script may lack some of its effects: it is an unknown program, a script or recipe that
	// the session did not write, a computed command, or code that computes a path.
	Unknown bool
	// Mentions has the resolved paths that it names: its operands, and the texts in its code that look like paths.
	Mentions []string
	// Scripts has the resolved paths of the files that it runs, as far as that is known.
	Scripts []string
	// Imported is what the written modules that it imports can do. Whether their functions get called is not known.
	Imported Imported
	// Code is a digest of its inline code, or "". Spacing, quoting and the launcher do not change it.
	Code       string
	CodeInFile bool // it is a database's client, and takes its SQL from a file
	DryRun     bool // it only says what it would do or how it is used, so it has no writes or removals

	harmless bool // its input or its code shows that it changes nothing itself
}

// Read is a file, or a glob of files, whose text reaches the command's output.
type Read struct {
	Path     string
	Search   bool   // Path may be a folder, searched at any depth
	Only     string // a glob of the names that such a search looks at
	Nameless bool   // the search does not print the names of the files, as with grep -rh
	Indirect bool   // the command names a copy of Path, or a link to it
	By       int    // the index of its Command
}

// Write is a file that the command writes.
type Write struct {
	Path       string
	From       string // the source of a copy, which may be a folder
	Moved      bool   // the source is gone afterwards
	InPlace    bool   // it changes the file only if it exists
	Redirected bool   // the shell makes the file, whether or not the program works
	Appends    bool   // it adds to the end of the file
	Mode       bool   // it changes the file's permissions or owner, and not its text
	Enables    bool   // with Mode, it lets the file be run, as chmod +x does
	Deep       bool   // Path is a folder, and any file below it may be changed
	Only       string // with Deep, a glob of the only names that may be changed
	Indirect   bool   // the command names a link to Path
	By         int
}

// Removal is a file or a folder that the command removes.
type Removal struct {
	Path      string
	Recursive bool   // if Path is a folder, all that is below it goes too
	Deep      bool   // Path is a folder that stays, and any file below it may be removed
	Only      string // with Deep, a glob of the only names that may be removed
	Indirect  bool   // the command names Path through a link
	By        int
}

// Copy is text that goes into a file, so that to print the file is to read it.
type Copy struct {
	From Read
	To   string
}

// Limit words a limit of the analysis. Each is far above what real commands need.
type Limit string

// The limits.
const (
	TooLong      Limit = "it is longer than 256 KiB"
	TooDeep      Limit = "it is nested more than 500 deep"
	TooManyWords Limit = "one of its words has more than 1,024 values"
	TooMuchWork  Limit = "it expands to more than 16 MiB"
)

const (
	maxLength = 256 << 10
	maxDepth  = 500
	maxValues = 1024
	maxWork   = 16 << 20 // bytes of words, and stepWork for each word and statement
	stepWork  = 64
)

// Analyze reads a POSIX command that starts in cwd, with nothing known of its session.
// env gives the variables that are known, and may be nil.
func Analyze(command, cwd string, env func(string) string) Script {
	return (&Session{Env: env}).Analyze(command, cwd)
}

// LimitOf returns the limit that a command is past, or "".
func LimitOf(command string) Limit { return Analyze(WithoutHeredocs(command), "", nil).Exceeded }
