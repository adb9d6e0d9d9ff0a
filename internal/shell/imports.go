package shell

import (
	"path"
	"slices"

	"bro-audit/internal/shell/snippet"
)

// This file follows a program into the modules that the session wrote.

// moduleEndings are what the name of a module's file may have beyond the name under which it is imported.
var moduleEndings = []string{"", ".py", "/__init__.py", ".js", ".ts", ".mjs", ".cjs", "/index.js", "/index.ts", ".rb"}

// followImports notes the paths and the commands in some modules, and in those that they import in turn.
// Which of their functions get called is not known.
func (w *walker) followImports(modules []string, f *frame) {
	folders := []string{f.cwd}
	if len(w.running) > 0 {
		folders = append(folders, path.Dir(w.running[len(w.running)-1]))
	}
	files := w.withModules(nil, modules, folders)
	for i := 0; i < len(files); i++ { // The list grows.
		outline := w.session.runnable(files[i]).outline
		if !w.spend(len(outline)) {
			return
		}
		summary := snippet.Summarize(string(outline), snippet.Language(outline.language()))
		inner := w.within(f)
		inner.setParameters([]string{files[i]})
		w.command().Unknown = true
		for _, name := range summary.Mentions {
			w.mention(f, w.expandCode(name, inner)[0])
		}
		for _, effect := range summary.Effects {
			if effect.Kind == snippet.Runs {
				w.command().MayRun = append(w.command().MayRun, effect.Target)
			}
		}
		files = w.withModules(files, summary.Imports, append(slices.Clip(folders), path.Dir(files[i])))
	}
}

// withModules adds to a list the files that the session wrote, and that some modules may be in any of some folders.
func (w *walker) withModules(files, modules, folders []string) []string {
	for _, module := range modules {
		for _, folder := range folders {
			name := Resolve(folder, module)
			for _, ending := range moduleEndings {
				if file := name + ending; w.session.runnable(file).outline != "" && !slices.Contains(files, file) {
					files = append(files, file)
				}
			}
		}
	}
	return files
}
