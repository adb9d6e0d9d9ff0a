package shell

import (
	"path"
	"slices"

	"bro-audit/internal/shell/snippet"
)

// This file follows a program into the modules that the session wrote.

// Imported has those effects of a command's modules that are not among its Mentions.
type Imported struct {
	Reads    []string // resolved paths
	Commands []string
}

// MayRead returns the resolved paths that a command could read if its effects are unknown.
func (c Command) MayRead() []string { return slices.Concat(c.Mentions, c.Imported.Reads) }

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
		w.noteImported(files[i], summary, f)
		files = w.withModules(files, summary.Imports, append(slices.Clip(folders), path.Dir(files[i])))
	}
}

// noteImported notes what one module can do. If all of that is known, a file that it only reads is no mention.
func (w *walker) noteImported(file string, summary snippet.Summary, f *frame) {
	inner := w.within(f)
	inner.setParameters([]string{file})
	resolve := func(name string) string { return Resolve(f.cwd, w.expandCode(name, inner)[0]) }
	command := w.command()
	command.Unknown = true
	for _, effect := range summary.Effects {
		switch effect.Kind {
		case snippet.Runs:
			command.Imported.Commands = append(command.Imported.Commands, effect.Target)
		case snippet.Reads:
			command.Imported.Reads = append(command.Imported.Reads, resolve(effect.Target))
		default:
			w.mention(f, resolve(effect.Target))
		}
	}
	for _, name := range summary.Mentions {
		isRead := slices.Contains(summary.Effects, snippet.Effect{Kind: snippet.Reads, Target: name})
		if summary.Unknown || !isRead {
			w.mention(f, resolve(name))
		}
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
