package shell

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"bro-audit/internal/lazy"
)

// recipeBook is the named commands of a Makefile, a justfile, a package.json or git's configuration.
// The outline of each is a small Makefile.
type recipeBook struct {
	variables []string // as NAME=value
	recipes   []recipe // of two with one name, the later counts
}

type recipe struct {
	name     string
	needs    []string // the recipes that run first
	commands []string
}

// unnamedRecipe has the commands at the start of a fragment, which belong to a recipe that the fragment does not name.
const unnamedRecipe = "_unnamed"

var (
	makeVariable  = lazy.Regexp(`^(?:export\s+)?(\w+)\s*[:?+]*=\s*(.*)$`)
	makeRule      = lazy.Regexp(`^@?([\w./%-][^=#]*?)::?(?:\s+([^#;]*)|$|([\w./ -]+)$)(?:;(.*))?`)
	makeReference = lazy.Regexp(`\$\$\(|\$\((\w+)\)|\{\{\s*(\w+)\s*\}\}`)
	jsonPair      = lazy.Regexp(`"([\w:./@-]+)"\s*:\s*("(?:[^"\\]|\\.)*")|[{}]`)
)

// readRecipes reads a Makefile or a justfile.
func readRecipes(text string) (book recipeBook) {
	var open []int // the recipes that the next commands belong to
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		trimmed := strings.TrimSpace(line)
		switch {
		case trimmed == "" || trimmed[0] == '#':
		case line[0] == '\t' || line[0] == ' ':
			if len(book.recipes) == 0 {
				open = book.add([]string{unnamedRecipe}, nil)
			}
			book.addCommand(open, trimmed)
		case makeVariable().MatchString(trimmed):
			match := makeVariable().FindStringSubmatch(trimmed)
			book.variables = append(book.variables, match[1]+"="+inShellSyntax(strings.Trim(match[2], `"'`)))
		default:
			if match := makeRule().FindStringSubmatch(trimmed); match != nil {
				open = book.add(strings.Fields(match[1]), strings.Fields(match[2]+match[3]))
				book.addCommand(open, match[4])
			}
		}
	}
	return book
}

// add adds a rule's recipes, and returns their indexes.
func (b *recipeBook) add(names, needs []string) (indexes []int) {
	const most = 16
	for _, name := range names[:min(len(names), most)] {
		indexes = append(indexes, len(b.recipes))
		b.recipes = append(b.recipes, recipe{name: name, needs: needs[:min(len(needs), most)]})
	}
	return indexes
}

func (b *recipeBook) addCommand(indexes []int, line string) {
	command := inShellSyntax(strings.TrimLeft(line, "@-+ "))
	for _, i := range indexes {
		if command != "" {
			b.recipes[i].commands = append(b.recipes[i].commands, command)
		}
	}
}

// inShellSyntax rewrites the variables of make and just as the shell's.
func inShellSyntax(text string) string {
	text = makeReference().ReplaceAllStringFunc(text, func(reference string) string {
		switch name := strings.Trim(reference, "$(){} "); name {
		case "":
			return reference
		case "MAKE":
			return "make"
		case "CURDIR":
			return "${PWD}"
		default:
			return "${" + name + "}"
		}
	})
	return strings.ReplaceAll(text, "$$", "$")
}

// readPackageScripts reads the scripts of a package.json. In a fragment without that key, a script is any
// value that starts with a known program.
func readPackageScripts(text string) (book recipeBook) {
	_, scripts, hasKey := strings.Cut(text, `"scripts"`)
	if hasKey {
		text = scripts
	}
	for _, match := range jsonPair().FindAllStringSubmatch(text, -1) {
		if hasKey && match[0] == "}" {
			break
		}
		var command string
		if json.Unmarshal([]byte(match[2]), &command) == nil && (hasKey || looksLikeCommands(command)) {
			book.recipes = append(book.recipes, recipe{name: match[1], commands: []string{command}})
		}
	}
	return book
}

func isGitConfig(name string) bool {
	return path.Base(name) == ".gitconfig" || strings.HasSuffix(name, "git/config")
}

// readGitAliases reads the aliases of git's configuration. A fragment may start inside their section.
func readGitAliases(text string) (book recipeBook) {
	section := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			section, line, _ = strings.Cut(line[1:], "]")
		}
		name, value, found := strings.Cut(line, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if strings.HasPrefix(value, `"`) {
			value = unescape(strings.TrimSuffix(value[1:], `"`), true)
		}
		alias := aliasRecipe(name, value)
		if found && isVerb(name) && (section == "alias" || section == "" && looksLikeCommands(alias.commands[0])) {
			book.recipes = append(book.recipes, alias)
		}
	}
	return book
}

// outline returns the book as a Makefile whose commands are outlines.
func (b recipeBook) outline() Outline {
	var rules strings.Builder
	for _, r := range b.recipes {
		if rules.Len() > maxOutline {
			break
		}
		rules.WriteString(strings.TrimSpace(r.name+": "+strings.Join(r.needs, " ")) + "\n")
		for _, command := range r.commands {
			if reduced := strings.TrimSpace(outlineOfLine(command)); reduced != "" {
				rules.WriteString("  " + strings.ReplaceAll(reduced, "$(", "$$(") + "\n")
			}
		}
	}
	text := rules.String()
	for _, variable := range slices.Backward(b.variables) {
		name, value, _ := strings.Cut(variable, "=")
		if len(text) < maxOutline && strings.Contains(text, "${"+name+"}") && isWorthKeeping(value) {
			text = name + " = " + value + "\n" + text
		}
	}
	return newOutline(recipesLanguage, text)
}

// find returns the last recipe with a name. One without commands counts only if there is no other.
func (b recipeBook) find(name string) (found recipe, ok bool) {
	for _, r := range b.recipes {
		if r.name == name && (len(r.commands) > 0 || !ok) {
			found, ok = r, true
		}
	}
	return found, ok
}

// runRecipes takes a subcommand that is not the program's own, and so may name a recipe or an alias.
func (w *walker) runRecipes(use usage, args arguments, f *frame) []string {
	if strings.HasPrefix(use.name, "git ") {
		w.runAlias(use, f)
		return nil
	}
	name := w.recipeFile(use, args, f)
	known := w.session.runnable(name)
	if known.outline == "" || f.remote != "" || !w.spend(len(known.outline)) {
		w.command().Unknown = true
		return nil
	}
	book := readRecipes(string(known.outline))
	targets := args.operands
	if programs()[use.name] == nil {
		targets = slices.Concat([]string{use.verb()}, targets)
	}
	if use.Recipes == "package.json" {
		w.runPackageScript(book, targets, f)
	} else {
		w.runTargets(book, targets, name, f)
	}
	if unnamed, found := book.find(unnamedRecipe); found { // These commands may be a part of any recipe.
		w.command().Unknown = true
		w.mentionInside(f, strings.Join(unnamed.commands, " "))
	}
	return nil
}

// recipeFile returns the file of the session in which a program finds its recipes, or "".
func (w *walker) recipeFile(use usage, args arguments, f *frame) string {
	candidates := arguments{options: slices.Concat(use.globals, args.options)}.values(use.Input)
	if len(candidates) == 0 {
		candidates = strings.Fields(use.Recipes)
	}
	for _, candidate := range candidates {
		if name := Resolve(f.cwd, candidate); w.session.runnable(name).outline != "" {
			return name
		}
	}
	return ""
}

// runPackageScript runs the script that the first word names, with the other words, and its pre and post scripts.
func (w *walker) runPackageScript(book recipeBook, words []string, f *frame) {
	if len(words) == 0 {
		return
	}
	for _, name := range []string{"pre" + words[0], words[0], "post" + words[0]} {
		if name == words[0] {
			w.runRecipe(book, name, "package.json "+name, words[1:], f)
		} else if _, found := book.find(name); found {
			w.runRecipe(book, name, "package.json "+name, nil, f)
		}
	}
}

// runTargets runs the recipes of a Makefile that the words name, or else its first.
func (w *walker) runTargets(book recipeBook, words []string, makefile string, f *frame) {
	f = f.subshell()
	targets := slices.DeleteFunc(slices.Clone(words), isSetting)
	for _, setting := range slices.Concat(book.variables, words) {
		if name, value, found := strings.Cut(setting, "="); found {
			f.set(name, w.expandCode(value, f)...)
		}
	}
	if len(targets) == 0 {
		first := slices.IndexFunc(book.recipes, func(r recipe) bool { return r.name[0] != '.' })
		if first < 0 || !w.session.runnable(makefile).whole {
			w.command().Unknown = true
			return
		}
		targets = []string{book.recipes[first].name}
	}
	for _, target := range targets {
		w.runRecipe(book, target, makefile+" "+target, nil, f)
	}
}

// runRecipe runs a recipe after those that it needs. The arguments go after its last command.
func (w *walker) runRecipe(book recipeBook, name, via string, args []string, f *frame) {
	found, _ := book.find(name)
	if len(found.commands)+len(found.needs) == 0 {
		w.command().Unknown = true
	}
	key := via + " " + name
	if slices.Contains(w.running, key) || !w.spend(len(book.recipes)+len(w.running)) {
		return
	}
	w.running = append(w.running, key)
	defer func() { w.running = w.running[:len(w.running)-1] }()
	for _, need := range found.needs {
		w.runRecipe(book, need, via, nil, f)
	}
	for i, command := range found.commands {
		inner := w.within(f)
		inner.via = via
		inner.setParameters(append([]string{name}, args...))
		if i == len(found.commands)-1 && len(args) > 0 {
			command += ` "$@"`
		}
		w.runShellText(command, inner)
	}
}
