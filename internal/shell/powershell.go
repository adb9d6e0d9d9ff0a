package shell

import (
	"path"
	"slices"
	"strings"

	"bro-audit/internal/lazy"
)

// AnalyzePowerShell is Analyze for PowerShell.
func AnalyzePowerShell(command, cwd string, env func(string) string) Script {
	return (&Session{Env: env}).AnalyzePowerShell(command, cwd)
}

var (
	powerShellToken    = lazy.Regexp(`'[^']*'|"[^"]*"|#[^\n]*|\d?>>?(&\d)?|[|;\n(){}=,]|&&|[^\s|;(){}=,>'"]+`)
	powerShellVariable = lazy.Regexp(`\$(env:)?\w+(\.(FullName|Path|PSPath))?`)
)

// cmdlets has the POSIX command for each name of a cmdlet.
var cmdlets = map[string]string{
	"get-content gc type cat import-csv readalltext readalllines":                              "cat",
	"select-string sls findstr":                                                                "grep",
	"get-childitem gci dir ls get-item gi resolve-path":                                        "ls",
	"set-location sl cd chdir push-location":                                                   "cd",
	"set-content sc add-content ac out-file new-item ni tee-object writealltext appendalltext": "tee",
	"copy-item cpi copy cp":                                                                    "cp",
	"move-item mi move mv":                                                                     "mv",
	"remove-item ri rm del erase rd":                                                           "rm",
	"out-null measure-object measure":                                                          "wc",
	"write-output write echo write-host":                                                       "echo",
}

func (w *walker) powerShell(text string, f *frame) []string {
	if len(text) > maxLength {
		w.Exceeded = TooLong
		return nil
	}
	var words []string
	variable, output := "", ""
	tokens := append(powerShellToken().FindAllString(strings.ReplaceAll(text, "`\n", " "), -1), ";")
	for i := 0; i < len(tokens) && w.spend(0); i++ {
		switch token := tokens[i]; {
		case token == "," || token == "&" || strings.HasPrefix(token, "#") || strings.Contains(token, ">&"):
		case token == "(" && len(words) == 1 && strings.Contains(words[0], "::"): // [IO.File]::ReadAllText(path)
			words[0] = words[0][strings.LastIndexByte(words[0], ':')+1:]
		case token == "(" && i+1 < len(tokens) && strings.EqualFold(tokens[i+1], "Join-Path") && i+4 < len(tokens):
			words = append(words, w.expand(tokens[i+2], f)+"/"+w.expand(tokens[i+3], f))
			i += 4
		case token == "=" && i > 0 && strings.HasPrefix(tokens[i-1], "$"):
			variable = strings.ToLower(tokens[i-1][1:])
			words = nil
		case strings.HasSuffix(token, ">") && token[0] != '2' && i+1 < len(tokens):
			i++
			output = w.expand(tokens[i], f)
		case token == "&&" || len(token) == 1 && strings.Contains("|;\n(){}", token):
			names := w.cmdlet(words, output, isSilentCmdlet(token, tokens[min(i+1, len(tokens)-1)]), f)
			if variable != "" && len(words) > 0 {
				f.set(variable, orElse(names, words[0])...)
			}
			if len(names) > 0 {
				f.set("_", names...)
			}
			f.names = names
			f.piped = token == "|"
			f.fed = f.piped
			words, variable, output = nil, "", ""
		default:
			words = append(words, w.expand(token, f))
		}
	}
	return nil
}

// expand returns a token without its quotes, with its variables filled in and with forward slashes.
func (w *walker) expand(token string, f *frame) string {
	if !strings.HasPrefix(token, "'") {
		token = powerShellVariable().ReplaceAllStringFunc(token, func(variable string) string {
			name, _, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(variable[1:]), "env:"), ".")
			if name == "home" || name == "userprofile" {
				name = "HOME"
			}
			if value := w.lookup(name, f)[0]; w.spend(len(value)) {
				return value
			}
			return ""
		})
	}
	return strings.ReplaceAll(strings.Trim(token, `"'`), `\`, "/")
}

func posixName(cmdlet string) string {
	for names, program := range cmdlets {
		if listed(names, strings.ToLower(cmdlet)) {
			return program
		}
	}
	return ""
}

func isSilentCmdlet(separator, next string) bool {
	return separator == "|" && listed("wc tee", posixName(next)) && !strings.EqualFold(next, "Tee-Object")
}

// cmdlet runs one command of a pipeline, whose output may go to a file or be swallowed by the next.
func (w *walker) cmdlet(words []string, output string, swallowed bool, f *frame) []string {
	if len(words) == 0 {
		return nil
	}
	defer func(shown bool) { f.shown = shown }(f.shown)
	f.shown = f.shown && output == "" && !swallowed
	defer func() {
		if output != "$null" && w.current >= 0 {
			w.write(f, Write{Path: output, Redirected: true})
		}
	}()

	program := posixName(words[0])
	if program == "" {
		return append(w.run(words, f), f.names...) // Where-Object and its like pass names on
	}
	named, positional := parameters(words[1:])
	files := slices.Concat(named["path"], named["literalpath"], named["filepath"])
	if program == "grep" && named["pattern"] == nil && len(positional) > 0 {
		positional = positional[1:]
	}
	files = slices.Concat(files, positional, named["destination"])
	if len(files) == 0 && f.piped && program != "tee" {
		files = f.names
	}
	switch filter := slices.Concat(named["filter"], named["include"]); {
	case program == "grep" && named["quiet"] != nil:
		program = "wc"
	case program == "grep":
		program = "cat"
	case program == "tee":
		files = files[:min(1, len(files))]
	case program == "ls" && len(filter) > 0:
		files = []string{path.Join(orElse(files, ".")[0], filter[0])}
	}
	command := []string{program}
	if named["recurse"] != nil && listed("rm cp", program) {
		command = append(command, "-r")
	}
	if named["whatif"] != nil {
		command = append(command, "--dry-run")
	}
	return w.run(slices.Concat(command, []string{"--"}, files), f)
}

// parameters splits a cmdlet's arguments. A switch has one empty value.
func parameters(args []string) (named map[string][]string, positional []string) {
	const switches = "raw wait force recurse file directory name quiet list simplematch casesensitive allmatches " +
		"notmatch append nonewline whatif"
	named = map[string][]string{}
	for i := 0; i < len(args); i++ {
		switch name, isNamed := strings.CutPrefix(strings.ToLower(args[i]), "-"); {
		case !isNamed:
			positional = append(positional, args[i])
		case listed(switches, name) || i+1 == len(args):
			named[name] = []string{""}
		default:
			i++
			named[name] = append(named[name], args[i])
		}
	}
	return named, positional
}
