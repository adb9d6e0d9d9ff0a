package advice

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"bro-audit/internal/lazy"
	"bro-audit/internal/permission"
	"bro-audit/internal/shell"
	"bro-audit/metrics/internal/cause"
)

// This file decides which rules are safe for one part of a shell command.

var (
	// A rule cannot quote its own syntax, and the CLI compares a command as it was typed.
	quotable      = lazy.Regexp(`^[\pL\pN_@%+=:,./~"' -]{1,300}$`)
	messageOption = lazy.Regexp(`^(-a?m|-[bt]|--(message|body|title|notes|description))(=|$)`)
	number        = lazy.Regexp(`^#?\d+$`)
	standardInput = lazy.Regexp(`(^|[=@]|^-[a-zA-Z])(-|/dev/stdin|/dev/fd/0|/proc/self/fd/0)$|^--stdin`)
	verbForm      = lazy.Regexp(`^[a-zA-Z][a-zA-Z_:-]*$`)
)

// commandNeed returns the need of a part that no rule allows. c is the shell's account of that part.
func (p prompt) commandNeed(part permission.Part, c shell.Command) need {
	n := need{family: familyOf(part.Words), action: actionOf(c)}
	if !quotable().MatchString(n.family.String()) || mayBeSecret(n.family.String()) {
		n.family = family{}
	}
	files := filesIn(part.Words[1:], c.Dir)
	for _, file := range files {
		n.marks = append(n.marks, p.marksAbove(file)...)
	}
	for _, host := range hostsIn(part.Words) {
		n.marks = append(n.marks, mark{hostMark, host})
	}

	switch {
	case isForcing(part.Words, n.family):
		n.obstacle = forces
	case slices.ContainsFunc(files, p.isGuarded):
		n.obstacle = opensCredentials
	case !n.family.isNarrow():
		n.obstacle = obstacleToExact(part, c)
	}
	if n.obstacle != "" || n.family.isNarrow() && hasMessage(part) {
		return n
	}
	if isRepeatable(part) {
		n.exact = permission.Rule{Tool: "Bash", Content: part.Text}
		n.public = part.Text == n.family.String() || part.Text == cause.Command(c)
		n.varies = slices.ContainsFunc(part.Words, number().MatchString)
	}
	return n
}

// isRepeatable reports whether a rule can quote a part, and a later run might type it again.
func isRepeatable(part permission.Part) bool {
	isSentence := func(word string) bool { return strings.ContainsAny(word, " \t") }
	return quotable().MatchString(part.Text) && !mayBeSecret(part.Text) && !slices.ContainsFunc(part.Words, isSentence)
}

func hasMessage(part permission.Part) bool {
	const runnerWords = 2 // The -m of python -m is no message.
	return slices.ContainsFunc(part.Words[min(len(part.Words), runnerWords):], messageOption().MatchString)
}

// obstacleToExact returns why not even an exact rule is safe for a program that is not known to be narrow, or "".
func obstacleToExact(part permission.Part, c shell.Command) obstacle {
	words := plainWords(part.Words)
	interpreter := slices.IndexFunc(words, shell.RunsScripts)
	switch {
	case mayBeSecret(part.Text):
		return holdsSecret
	case known().Consoles.hits(words), slices.Contains(known().ConsolePrograms, c.Words[0]):
		return takesInput
	case slices.ContainsFunc(part.Words, standardInput().MatchString):
		return takesInput
	case known().Credentials.hits(words), known().Credentials.hits(verbsIn(part.Words)), printsVariables(words):
		return opensCredentials
	case interpreter >= 0:
		return obstacleToScript(part.Words[interpreter+1:])
	case slices.Contains(known().Filters, words[0]):
	case c.Fed, lacksInput(part.Words):
		return takesInput
	case mayBeConsole(c):
		return mayTakeInput
	}
	return ""
}

// lacksInput reports whether a program such as tar is not told which file to read.
func lacksInput(words []string) bool {
	start, needsOne := known().InputFrom[words[0]]
	return needsOne && !slices.ContainsFunc(words[1:], regexp.MustCompile(start).MatchString)
}

// mayBeConsole reports whether a command starts an unknown program with nothing to work on. A script of the project is no such program.
func mayBeConsole(c shell.Command) bool {
	program, _, _ := strings.Cut(c.Text, " ")
	isScript := strings.Contains(program, "/") && !path.IsAbs(program) && !strings.HasPrefix(program, "~")
	hasWork := func(arg string) bool { return !strings.HasPrefix(arg, "-") || arg == "--version" || arg == "--help" }
	return !isScript && !slices.Contains(known().SelfStarting, path.Base(c.Words[0])) && !slices.ContainsFunc(c.Words[1:], hasWork)
}

// obstacleToScript returns "" if the arguments of an interpreter name the script or the module that it runs.
func obstacleToScript(args []string) obstacle {
	for _, arg := range args {
		switch {
		case slices.Contains(known().InterpreterOptions, arg):
		case shell.RunsScripts(arg):
		case slices.Contains(known().InterpreterActions, arg), !strings.HasPrefix(arg, "-"):
			return ""
		case len(args) > 1 && arg != "-s" && arg != "-i":
			return runsInlineCode
		default:
			return takesInput
		}
	}
	return takesInput
}

func printsVariables(words []string) bool {
	onlyOptions := !slices.ContainsFunc(words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") })
	return slices.Contains(known().Environment, words[0]) && onlyOptions
}

// isForcing reports whether a command has a word that forces something, in general or for its family.
func isForcing(words []string, f family) bool {
	isExcepted := func(word string) bool {
		return slices.ContainsFunc(f.except, func(option string) bool { return hasOption(word, option) })
	}
	return known().Forcing.hits(plainWords(words)) || slices.ContainsFunc(words, isExcepted)
}

// hasOption reports whether a word gives an option: alone, with a value, or among other letters as in -uf.
func hasOption(word, option string) bool {
	isLetter := len(option) == 2 && option[0] == '-'
	if isLetter && strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") {
		return strings.Contains(word, option[1:])
	}
	return strings.HasPrefix(word, option) || strings.HasPrefix(word, "-"+option)
}

// plainWords returns words as known.toml lists them: in lower case, a program without its folder, an option without its value.
func plainWords(words []string) []string {
	plain := make([]string, len(words))
	for i, word := range words {
		if strings.HasPrefix(word, "-") {
			plain[i], _, _ = strings.Cut(word, "=")
			continue
		}
		if i == 0 || strings.HasSuffix(path.Dir(word), "bin") {
			word = path.Base(word)
		}
		plain[i] = strings.TrimSuffix(strings.ToLower(word), ".exe")
	}
	return plain
}

// verbsIn returns the pieces of the words that may be subcommands: get, secret and value for get-secret-value.
func verbsIn(words []string) (verbs []string) {
	for _, word := range words {
		if verbForm().MatchString(word) {
			verbs = append(verbs, wordBreak().Split(strings.ToLower(word), -1)...)
		}
	}
	return verbs
}

// filesIn returns the full paths of whatever may be a file among some arguments, as in @file, --key=file and file:/mount.
func filesIn(args []string, dir string) (files []string) {
	isSeparator := func(r rune) bool { return strings.ContainsRune("=@:,", r) }
	for _, arg := range args {
		arg = strings.TrimPrefix(arg, "file://")
		if strings.Contains(arg, "://") || strings.ContainsAny(arg, " \n") {
			continue
		}
		pieces := []string{arg}
		if !shell.HasDrive(arg) || arg[0] == '/' || arg[0] == '~' {
			pieces = strings.FieldsFunc(arg, isSeparator)
		}
		for _, piece := range pieces {
			if !strings.HasPrefix(piece, "-") && piece != "/dev/null" {
				files = append(files, shell.Resolve(dir, homeVariable().ReplaceAllString(piece, "~")))
			}
		}
	}
	return files
}

var homeVariable = lazy.Regexp(`^\$(HOME\b|\{HOME\})`)

// hostsIn returns the hosts of the URLs among some words.
func hostsIn(words []string) (hosts []string) {
	for _, word := range words {
		if strings.Contains(word, "://") && hostOf(word) != "" {
			hosts = append(hosts, hostOf(word))
		}
	}
	return hosts
}
