package shell

import (
	"strings"

	"bro-audit/internal/lazy"
	"bro-audit/internal/shell/snippet"
)

// This file follows inline code into the modules that the session wrote.

// importStatement has in one of its groups the modules of Python's "from" or "import", or a relative path of JavaScript's.
var importStatement = lazy.Regexp(`(?m)(?:^|;)[ \t]*(?:from +([\w.]+) +import\b|import +((?:[\w.]+(?: as \w+)?, *)*[\w.]+))` +
	`|\b(?:require|import|from)[ (]+['"](\.\.?/[\w./-]+)['"]`)

// importsIn returns the modules that code imports. Those of JavaScript have a slash.
func importsIn(code string) (modules []string) {
	const most = 32
	for _, match := range importStatement().FindAllStringSubmatch(code, most) {
		for item := range strings.SplitSeq(strings.Join(match[1:], ""), ",") {
			module, _, _ := strings.Cut(strings.TrimSpace(item), " ") // An alias may follow.
			modules = append(modules, module)
		}
	}
	return modules
}

// outlineOfImports returns code that imports the same modules, and does nothing else.
func outlineOfImports(code string) string {
	var out strings.Builder
	for _, module := range importsIn(code) {
		if strings.Contains(module, "/") {
			module = "'" + module + "'"
		}
		out.WriteString("import " + module + "\n")
	}
	return out.String()
}

// mentionImported notes the paths that the imported modules work on. Which of their functions get called is not known.
func (w *walker) mentionImported(code string, f *frame) {
	for _, module := range importsIn(code) {
		files := []string{strings.ReplaceAll(module, ".", "/") + ".py"}
		if strings.Contains(module, "/") {
			files = []string{module, module + ".js", module + ".ts"}
		}
		for _, file := range files {
			outline := w.session.runnable(Resolve(f.cwd, file)).outline
			if outline == "" || !w.spend(len(outline)) {
				continue
			}
			w.command().Unknown = true
			summary := snippet.Summarize(string(outline), snippet.Language(outline.language()))
			for _, name := range summary.Mentions {
				w.mention(f, name)
			}
		}
	}
}
