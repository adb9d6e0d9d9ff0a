package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"bro-audit/internal/shell/snippet"
)

// walker gathers a Script as it goes through the statements.
type walker struct {
	Script
	session   Session // what the command has left behind so far, on top of what earlier calls have
	root      string  // the best guess at the project's root: where the command starts
	current   int     // the index of the command that has the effects which are being noted
	functions map[string]*syntax.Stmt
	running   []string // the scripts and recipes that have started and not ended
	depth     int
	work      int
}

// spend counts some work, and reports whether the analysis can go on.
func (w *walker) spend(work int) bool {
	w.work += stepWork + work
	if w.work > maxWork {
		w.Exceeded = TooMuchWork
	}
	return w.Exceeded == ""
}

// descend runs walk one level further down, unless a limit is in the way.
func (w *walker) descend(walk func() []string) []string {
	if w.depth >= maxDepth {
		w.Exceeded = TooDeep
	}
	if !w.spend(0) {
		return nil
	}
	w.depth++
	defer func() { w.depth-- }()
	return walk()
}

// begin adds a command, which becomes the current one.
func (w *walker) begin(words []string, f *frame) {
	w.current = len(w.Commands)
	w.Commands = append(w.Commands, Command{
		Words: slices.Clip(words), Launchers: f.pending.launchers, Text: f.pending.typed, Settings: f.pending.settings,
		Dir: f.cwd, Fed: f.fed, Piped: f.piped, Guarded: f.guarded,
		Parent: f.caller, Via: f.via, Remote: f.remote, InHook: f.inHook,
	})
	f.pending = pending{}
}

// command returns the current command. The pointer is good until the next command begins.
func (w *walker) command() *Command { return &w.Commands[w.current] }

// within returns the frame of the commands that the current one runs.
func (w *walker) within(f *frame) *frame {
	inner := f.subshell()
	inner.caller = w.current
	inner.line = ""
	return inner
}

// mention notes that the current command names a path.
func (w *walker) mention(f *frame, name string) {
	const maxMentions = 256
	command := w.command()
	if f.remote != "" || isStream(name) || len(command.Mentions) >= maxMentions {
		return
	}
	name, _, _ = cutSome(Resolve(f.cwd, name))
	if !slices.Contains(command.Mentions, name) {
		command.Mentions = append(command.Mentions, name)
	}
}

// mentionInside notes the paths that stand inside a longer text.
func (w *walker) mentionInside(f *frame, text string) {
	isBorder := func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"'()[]{}<>=,;:|&@`+"`", r) }
	if strings.Contains(text, "://") && !strings.Contains(text, " ") {
		return
	}
	for part := range strings.FieldsFuncSeq(text, isBorder) {
		if snippet.LooksLikePath(part) {
			w.mention(f, part)
		}
	}
}

// cutSome splits a name that stands for some of the files below a folder. only is a glob of their names, or "".
func cutSome(name string) (folder, only string, found bool) {
	at := strings.Index(name, snippet.Some)
	if at < 0 {
		return name, "", false
	}
	only = path.Base(name[at:])
	if strings.Trim(only, "*") == "" {
		only = ""
	}
	return path.Dir(name[:at] + "x"), only, true
}

// someOf returns a name that stands for some of the files below a folder, whose names fit a glob if that is not "".
func someOf(folder, only string) string { return path.Join(folder, snippet.Some, only) }

// read notes that the current command prints a file.
func (w *walker) read(f *frame, read Read) {
	if isStream(read.Path) || f.remote != "" || !f.shown && len(f.outputs) == 0 {
		return
	}
	read.Path = Resolve(f.cwd, read.Path)
	if folder, only, found := cutSome(read.Path); found {
		read = Read{Path: folder, Search: true, Only: only, Nameless: true}
	}
	reads := []Read{read}
	for _, source := range w.session.Sources(read.Path) {
		if read.Search && !source.Search { // The copy of a folder is searched as the folder would be.
			source = Read{Path: source.Path, Search: true, Only: read.Only, Nameless: true, Indirect: true}
		}
		reads = append(reads, source)
	}
	for _, read := range reads {
		read.By = w.current
		if f.shown && w.spend(len(read.Path)) {
			w.Reads = append(w.Reads, read)
		}
		for _, output := range f.outputs {
			w.noteCopy(read, output)
		}
	}
}

func (w *walker) readAll(f *frame, paths []string) {
	for _, path := range paths {
		w.read(f, Read{Path: path})
	}
}

func (w *walker) noteCopy(from Read, to string) {
	from.Indirect = false
	if w.spend(len(from.Path)) {
		w.Copies = append(w.Copies, Copy{from, to})
		w.session.addSource(to, from)
	}
}

// write notes that the current command writes a file, and any that the file is a link to.
func (w *walker) write(f *frame, write Write) {
	if isStream(write.Path) || f.remote != "" {
		return
	}
	write.Path = Resolve(f.cwd, write.Path)
	write.By = w.current
	if folder, only, found := cutSome(write.Path); found {
		write.Path, write.Only, write.Deep = folder, only, true
	}
	w.Writes = append(w.Writes, write)
	for _, target := range w.session.LinkTargets(write.Path) {
		write.Path, write.Indirect = target, true
		if w.spend(len(target)) {
			w.Writes = append(w.Writes, write)
		}
	}
}

// overwrite notes that the current command gives a file a text that cannot be seen.
func (w *walker) overwrite(f *frame, name string) {
	w.write(f, Write{Path: name})
	if f.remote == "" {
		w.session.Wrote(Resolve(f.cwd, name), "", true)
	}
}

// edit notes that the current command changes a part of a file. The outline of the file is then no longer whole.
func (w *walker) edit(f *frame, name string) {
	w.write(f, Write{Path: name, InPlace: true})
	name = Resolve(f.cwd, name)
	if known := w.session.file(name); known.whole && f.remote == "" {
		known.whole = false
		w.session.set(name, known)
	}
}

// writeTree notes a write of a file or, if the name can be a folder's, of some of the files below it.
func (w *walker) writeTree(f *frame, write Write) {
	if !isSurelyFolder(write.Path) {
		w.write(f, write)
	}
	if mayBeFolder(write.Path) {
		write.Deep = true
		w.write(f, write)
	}
}

// remove notes that the current command removes a file.
func (w *walker) remove(f *frame, removal Removal) {
	if removal.Path == "" || f.remote != "" {
		return
	}
	removal.Path = Resolve(f.cwd, removal.Path)
	removal.By = w.current
	if folder, only, found := cutSome(removal.Path); found {
		removal = Removal{Path: folder, Only: only, Deep: true, By: w.current}
	}
	if !removal.Deep {
		w.session.set(removal.Path, file{}) // To remove a link leaves its target alone.
	}
	w.Removes = append(w.Removes, removal)
	for _, target := range w.session.LinkTargets(removal.Path) { // A folder above it is a link.
		removal.Path, removal.Indirect = target, true
		if w.spend(len(target)) {
			w.Removes = append(w.Removes, removal)
		}
	}
}
