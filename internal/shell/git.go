package shell

import (
	"path"
	"slices"
	"strings"

	"bro-audit/internal/shell/snippet"
)

// git takes the subcommands of git that change the working files, list them, run a hook, or define an alias.
func (w *walker) git(use usage, args arguments, f *frame) []string {
	w.runHooks(use, args, f)
	switch use.name {
	case "git rev-parse":
		if args.has("show-toplevel") {
			return []string{w.root}
		}
	case "git ls-files":
		return each(orElse(args.operands, "."), func(pathspec string) string { return tracked(pathspec, f) })
	case "git checkout":
		w.restore(checkedOut(use.args, args), f)
	case "git restore":
		if !args.has("S staged") || args.has("W worktree") {
			w.restore(args.operands, f)
		}
	case "git reset":
		if args.has("hard merge keep") {
			w.write(f, Write{Path: w.repository(f), Deep: true})
		}
	case "git stash", "git stash push":
		w.restore(orElse(args.operands, w.repository(f)+"/"), f)
	case "git stash save", "git stash pop", "git stash apply":
		w.write(f, Write{Path: w.repository(f), Deep: true})
	case "git rebase":
		w.command().Unknown = args.has("x exec")
	case "git clean":
		w.clean(args, f)
	case "git config":
		w.defineAlias(args, f)
	}
	return nil
}

// runHooks runs those of a git command's hooks that the session wrote.
func (w *walker) runHooks(use usage, args arguments, f *frame) {
	git := w.current
	for hook := range strings.FieldsSeq(use.Hooks) {
		script, found := w.scriptAt(path.Join(w.repository(f), ".git/hooks", hook), f)
		if found && (strings.HasPrefix(hook, "post-") || !args.has("n no-verify")) {
			inner := w.within(f).withoutInput()
			inner.inHook = true
			inner.enter(w.repository(f))
			w.run([]string{script}, inner)
			w.current = git
		}
	}
}

// repository returns the best guess at the root of the repository that a command works in.
func (w *walker) repository(f *frame) string {
	if f.cwd == "" || strings.HasPrefix(f.cwd, w.root+"/") {
		return w.root
	}
	return f.cwd
}

// tracked returns the files that a pathspec covers. A glob in one fits at any depth.
func tracked(pathspec string, f *frame) string {
	switch {
	case IsGlob(pathspec) && !strings.Contains(pathspec, "/"):
		return Resolve(f.cwd, "**/"+pathspec)
	case mayBeFolder(pathspec):
		return someOf(Resolve(f.cwd, pathspec), "")
	}
	return Resolve(f.cwd, pathspec)
}

// checkedOut returns the paths among the operands of git checkout. One operand alone is usually a branch.
func checkedOut(words []string, args arguments) []string {
	if dashes := slices.Index(words, "--"); dashes >= 0 {
		return words[dashes+1:]
	}
	if len(args.operands) == 0 || args.has("b B orphan t track") {
		return nil
	}
	first := args.operands[0]
	isFile := snippet.LooksLikePath(path.Base(first)) // unlike the branch release/1.2
	if isSurelyFolder(first) || isFile || args.has("ours theirs") {
		return args.operands
	}
	return args.from(1)
}

func (w *walker) restore(pathspecs []string, f *frame) {
	for _, pathspec := range pathspecs {
		if pathspec == ":/" {
			pathspec = w.repository(f) + "/"
		}
		w.writeTree(f, Write{Path: pathspec})
	}
}

// clean takes git clean, which removes those files of a folder that git does not track.
func (w *walker) clean(args arguments, f *frame) {
	for _, pathspec := range orElse(args.operands, ".") {
		if !isSurelyFolder(pathspec) {
			w.remove(f, Removal{Path: pathspec})
		}
		if mayBeFolder(pathspec) {
			w.remove(f, Removal{Path: pathspec, Deep: true})
		}
	}
}

func (w *walker) defineAlias(args arguments, f *frame) {
	operands := args.operands
	if len(operands) > 0 && operands[0] == "set" {
		operands = operands[1:]
	}
	if len(operands) < 2 || f.remote != "" {
		return
	}
	if name, found := strings.CutPrefix(operands[0], "alias."); found {
		defined := recipeBook{recipes: []recipe{aliasRecipe(name, operands[1])}}
		w.session.set(gitAliases, w.session.file(gitAliases).with(defined.outline()))
	}
}

// aliasRecipe returns the command that a git alias stands for.
func aliasRecipe(name, value string) recipe {
	command, isShell := strings.CutPrefix(value, "!")
	if !isShell {
		command = "git " + command
	}
	return recipe{name: name, commands: []string{command}}
}

// runAlias takes a subcommand of git that is not known, which may be an alias of the session or of git -c.
func (w *walker) runAlias(use usage, f *frame) {
	book := readRecipes(string(w.session.file(gitAliases).outline))
	for _, setting := range after("alias.", arguments{options: use.globals}.values("c")) {
		name, value, _ := strings.Cut(setting, "=")
		book.recipes = append(book.recipes, aliasRecipe(name, value))
	}
	w.runRecipe(book, use.verb(), "git "+use.verb(), use.args, f)
}
