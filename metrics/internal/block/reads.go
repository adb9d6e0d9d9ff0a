package block

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/shell"
	"bro-audit/metrics/internal/timeline"
	"bro-audit/metrics/policy"
)

// Read is one set that one call read.
type Read struct {
	Step
	Set    string
	File   string // or the skill's name
	Exempt bool   // it is meant to be loaded
	Tokens timeline.Tokens
	Link   string // for a read in doubt: what links the call to the set
}

// Reader tells which sets a call reads.
type Reader struct {
	Sets []policy.Set
	// FrontTypes has the front-matter types that files have shown, by path. A partial
	// or repeated Read shows none, but another call may have.
	FrontTypes map[string]string
}

// Reads returns the reads in the turns of a branch from first up to end, and the calls that may be reads.
func (r Reader) Reads(branch *timeline.Branch, first, end int) (reads, doubts []Read) {
	for at := first; at < end; at++ {
		for _, c := range branch.Turns[at].Calls {
			var found []Read
			for i := range r.Sets {
				if read, ok := r.readOf(c, &r.Sets[i]); ok {
					found = append(found, read)
				} else if file, link := r.doubtOf(c, &r.Sets[i]); link != "" {
					doubts = append(doubts, Read{Step: Step{c, at}, Set: r.Sets[i].Name, File: file, Link: link})
				}
			}
			for i := range found {
				found[i].Step = Step{c, at}
				found[i].Tokens = share(branch.Share(at, c), found, i)
			}
			reads = append(reads, found...)
		}
	}
	return reads, doubts
}

// share gives the ith of a call's reads its part of the call's tokens.
func share(whole timeline.Tokens, reads []Read, i int) timeline.Tokens {
	before, peers := 0, 0
	for j, other := range reads {
		if other.Exempt == reads[i].Exempt {
			peers++
			if j < i {
				before++
			}
		}
	}
	whole.N = whole.N*(before+1)/peers - whole.N*before/peers
	return whole
}

func (r Reader) readOf(c *timeline.Call, set *policy.Set) (Read, bool) {
	best, name := policy.Outside, c.Does().Skill
	if name != "" {
		best = set.HasSkill(name)
	}
	files := sources(c)
	if showsFrontMatter(c, set) { // so it has read one of the files that it names, by whatever program or tool
		files = append(files, named(c)...)
	}
	for _, file := range files {
		if m := set.Has(file, func() string { return c.ResultType + " " + r.FrontTypes[file.Path] }); m > best {
			best, name = m, file.Path
		}
	}
	return Read{Set: set.Name, File: name, Exempt: best == policy.Exempt}, best != policy.Outside
}

// sources returns the files whose text c brings in: those that it is known to read, and those that its result shows.
func sources(c *timeline.Call) []shell.Read {
	files := slices.Clip(c.Does().Reads)
	for _, file := range c.Attached {
		files = append(files, shell.Read{Path: shell.Resolve("", file)})
	}
	for _, file := range c.Does().Shown(c.Exchange) {
		files = append(files, shell.Read{Path: file})
	}
	if slices.ContainsFunc(files, func(r shell.Read) bool { return r.Search }) { // a short result names the files that it found
		for file := range strings.Lines(c.Paths) {
			files = append(files, shell.Read{Path: shell.Resolve(c.Cwd, strings.TrimSuffix(file, "\n"))})
		}
	}
	return files
}

func showsFrontMatter(c *timeline.Call, set *policy.Set) bool {
	return set.FrontMatter != "" && call.KindOf(c.Tool) != call.Spawner && slices.Contains(strings.Fields(c.ResultType), set.FrontMatter)
}

// named returns all that c names, as if it read that.
func named(c *timeline.Call) []shell.Read {
	files := []shell.Read{{Path: shell.Resolve(c.Cwd, c.Path)}}
	for _, name := range c.Does().InputNames() {
		files = append(files, shell.Read{Path: shell.Resolve(c.Cwd, strings.TrimPrefix(c.Does().Input(name), "file://"))})
	}
	for _, command := range c.Does().Commands {
		for _, file := range command.MayRead() {
			files = append(files, shell.Read{Path: file, Search: true})
		}
	}
	return files
}

// doubtOf returns what links a call that is no sure read to a set, and the file or folder of that link. Both are "" if nothing does.
func (r Reader) doubtOf(c *timeline.Call, set *policy.Set) (file, link string) {
	does := c.Does()
	if call.OutcomeOf(c.Exchange) == call.NotRun {
		return "", ""
	}
	isUnknown := call.IsMCP(c.Tool) && len(does.Reads) == 0 && !does.IsShell
	for _, read := range does.Reads {
		isUnknown = isUnknown || shell.IsComputed(read.Path)
		switch {
		case read.Search && read.Nameless && set.IsBelow(read.Path):
			return read.Path, "it searched a folder that holds the memory, and printed no names"
		case r.hidesItsType(c, set, read):
			return read.Path, "it read a memory file whose start, and so whose type, is not shown"
		}
	}
	for _, command := range does.Commands {
		if !command.Unknown {
			continue
		}
		isUnknown = true
		for _, file := range command.MayRead() {
			types := func() string { return r.FrontTypes[file] }
			if set.Has(shell.Read{Path: file, Search: true}, types) == policy.Member && set.FrontMatter != "" {
				return file, "a script or a program whose effects are unknown names the memory"
			}
		}
	}
	if isUnknown && showsFrontMatter(c, set) {
		return "", "its output has the front matter of such a memory"
	}
	return "", ""
}

// hidesItsType reports whether a read is of a file in one of the set's folders whose front matter no call has shown.
func (r Reader) hidesItsType(c *timeline.Call, set *policy.Set, read shell.Read) bool {
	isMemory := set.FrontMatter != "" && set.InFolder(path.Dir(read.Path)) && !set.Indexes.MatchPath(read.Path) &&
		(path.Ext(read.Path) == ".md" || shell.IsComputed(read.Path))
	if !isMemory || c.Failed || c.ShowsStart || c.ResultType != "" || r.FrontTypes[read.Path] != "" {
		return false
	}
	if !c.Does().IsShell {
		offset, _ := strconv.Atoi(c.Does().Input("offset")) // without one it starts at the top
		return offset > 1 || read.Search
	}
	printer := c.Does().Command(read.By)
	isFiltered := c.Does().Command(read.By + 1).Piped
	return isFiltered || printer.Words[0] != "cat" && printer.Words[0] != "head"
}
