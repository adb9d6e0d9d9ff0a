package shell

import (
	"path"
	"strings"

	"bro-audit/internal/lazy"
	"bro-audit/internal/shell/snippet"
)

// Outline is what a text would do if it were run or applied. It holds effects, and none of the text's other words.
//
// It is itself a text with those effects: a first line such as #!sh names its language, and the rest is a script,
// the headers of a patch, or a Makefile. So the outline of an outline says the same.
type Outline string

const maxOutline = 16 << 10

// language is one of these, or a [snippet.Language].
type language string

const (
	shellLanguage   language = "sh"
	patchLanguage   language = "patch"
	sqlLanguage     language = "sql"
	recipesLanguage language = "make"
)

// extensions has the extensions of each language's files.
var extensions = map[language]string{
	shellLanguage:                ".sh .bash .zsh .ksh .command",
	patchLanguage:                ".patch .diff",
	sqlLanguage:                  ".sql",
	recipesLanguage:              ".mk .just",
	language(snippet.Python):     ".py",
	language(snippet.JavaScript): ".js .mjs .cjs .ts .mts .cts",
	language(snippet.Ruby):       ".rb",
	language(snippet.Perl):       ".pl",
	language(snippet.PHP):        ".php",
}

// OutlineOf returns the outline of a text that is written to path, or "" if the text cannot be run or has no effects.
// The text may be a fragment of the file.
func OutlineOf(path, text string) Outline {
	path = Resolve("", path)
	text = strings.TrimPrefix(text, "\ufeff")
	switch {
	case strings.HasPrefix(text, "#!"):
		return outlineIn(Outline(text).language(), text)
	case isGitConfig(path):
		return readGitAliases(text).outline()
	case strings.HasSuffix("/"+path, "/package.json"):
		return readPackageScripts(text).outline()
	}
	return outlineIn(languageOf(path, text), text)
}

var pythonStart = lazy.Regexp(`\A\s*(import [a-z_][\w., ]*\r?\n|from [a-z_][\w.]* import \w)`)

// languageOf returns the language of a text that does not name it, or "".
func languageOf(name, text string) language {
	base := strings.ToLower(path.Base(name))
	extension := path.Ext(base)
	for language, known := range extensions {
		if listed(known, extension) {
			return language
		}
	}
	switch {
	case listed("makefile gnumakefile justfile .justfile", strings.TrimSuffix(base, extension)) || base == ".justfile":
		return recipesLanguage
	case extension == ".go" && strings.Contains(text, "func main()"):
		return language(snippet.Go)
	case extension != "" && !listed(". .txt .tmp", extension) && !strings.HasPrefix(base, "tmp."):
		return ""
	case strings.HasPrefix(text, "diff --git ") || strings.HasPrefix(text, "--- "):
		return patchLanguage
	case pythonStart().MatchString(text):
		return language(snippet.Python)
	case looksLikeCommands(text):
		return shellLanguage
	}
	return ""
}

// language returns the language that the first line names, or "".
func (o Outline) language() language {
	line, _, _ := strings.Cut(string(o), "\n")
	line, found := strings.CutPrefix(line, "#!")
	words := unwrapped(strings.Fields(strings.Replace(line, " -S", "", 1)))
	switch {
	case !found:
		return ""
	case len(words) == 0 && strings.Contains(line, "uv run"):
		return language(snippet.Python)
	case len(words) == 0:
		return ""
	}
	switch use := lookUp(words); {
	case use.role == posixShell:
		return shellLanguage
	case use.role == interpreter:
		return language(use.Language)
	case listed("patch sql make go", words[0]):
		return language(words[0])
	}
	return ""
}

// outlineIn returns the outline of a text in a language.
func outlineIn(in language, text string) Outline {
	if in == recipesLanguage {
		return readRecipes(text).outline()
	}
	return newOutline(in, reduce(in, text, 0))
}

func newOutline(in language, body string) Outline {
	if body == "" {
		return ""
	}
	return Outline("#!" + string(in) + "\n" + body)
}

// reduce returns the body of the outline of a text, which stands inside so many others.
func reduce(in language, text string, depth int) string {
	const deepest = 8
	switch {
	case in == "" || in == recipesLanguage:
		return ""
	case in == sqlLanguage:
		return outlineOfSQL(text)
	case in == patchLanguage:
		return bounded(outlineOfPatch(text), "")
	case depth > deepest && in == shellLanguage:
		return unknownCommand
	case in == shellLanguage:
		return outlineOfShell(strings.ReplaceAll(text, "\r\n", "\n"), depth)
	}
	summary := snippet.Summarize(text, snippet.Language(in))
	if summary.IsIdle() {
		summary.Mentions = nil
	}
	for i, effect := range summary.Effects {
		if effect.Kind == snippet.Runs {
			summary.Effects[i].Target = strings.TrimSpace(reduce(shellLanguage, effect.Target, depth+1))
		}
	}
	return bounded(summary.Outline(), snippet.Summary{Unknown: true}.Outline())
}

// bounded cuts an outline that is too long at the end of a line, and ends it with a line that says so.
func bounded(outline, rest string) string {
	if len(outline) <= maxOutline {
		return outline
	}
	return outline[:strings.LastIndexByte(outline[:maxOutline], '\n')+1] + rest
}
