package block

import (
	"slices"
	"strings"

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
}

// Reader tells which sets a call reads.
type Reader struct {
	Sets []policy.Set
	// FrontTypes has the front-matter types that files have shown, by path. A partial
	// or repeated Read shows none, but another call may have.
	FrontTypes map[string]string
}

// Reads returns the reads in the turns of a branch from first up to end.
func (r Reader) Reads(branch *timeline.Branch, first, end int) (reads []Read) {
	if len(r.Sets) == 0 {
		return nil
	}
	var copies []shell.Copy
	for at := first; at < end; at++ {
		for _, c := range branch.Turns[at].Calls {
			found := r.setsOf(c, sources(c, copies))
			for i := range found {
				found[i].Step, found[i].Tokens = Step{c, at}, share(branch.Share(at, c), found, i)
			}
			reads, copies = append(reads, found...), append(copies, c.Does().Copies...)
		}
	}
	return reads
}

// share gives the ith of a call's reads its part of the call's tokens.
func share(whole timeline.Tokens, reads []Read, i int) timeline.Tokens {
	before, peers := 0, 0
	for j, other := range reads {
		if other.Exempt == reads[i].Exempt {
			if peers++; j < i {
				before++
			}
		}
	}
	whole.N = whole.N*(before+1)/peers - whole.N*before/peers
	return whole
}

// sources returns the files whose text c brings in, those that earlier calls copied too.
func sources(c *timeline.Call, copies []shell.Copy) []shell.Read {
	files := slices.Clip(c.Does().Reads)
	for _, file := range c.Attached {
		files = append(files, shell.Read{Path: shell.Resolve("", file)})
	}
	if slices.ContainsFunc(files, func(r shell.Read) bool { return r.Search }) { // it names the files that it found
		for file := range strings.Lines(c.Paths) {
			files = append(files, shell.Read{Path: shell.Resolve(c.Cwd, strings.TrimSuffix(file, "\n"))})
		}
	}
	const remembered = 256
	for _, copied := range slices.Backward(copies[max(0, len(copies)-remembered):]) {
		if slices.ContainsFunc(files, func(r shell.Read) bool { return shell.SameFile(r.Path, copied.To) }) {
			files = append(files, copied.From)
		}
	}
	return files
}

func (r Reader) setsOf(c *timeline.Call, files []shell.Read) (reads []Read) {
	for i := range r.Sets {
		set, skill := &r.Sets[i], c.Does().Skill
		best, name := policy.Outside, skill
		if skill != "" {
			best = set.HasSkill(skill)
		}
		for _, file := range slices.Concat(files, shown(c, set)) {
			if m := set.Has(file, func() string { return c.ResultType + " " + r.FrontTypes[file.Path] }); m > best {
				best, name = m, file.Path
			}
		}
		if best != policy.Outside {
			reads = append(reads, Read{Set: set.Name, File: name, Exempt: best == policy.Exempt})
		}
	}
	return reads
}

// shown returns all that c names, if its output has the set's front matter. Then it has
// read one of those, by whatever program or tool.
func shown(c *timeline.Call, set *policy.Set) (files []shell.Read) {
	if set.FrontMatter == "" || !slices.Contains(strings.Fields(c.ResultType), set.FrontMatter) {
		return nil
	}
	files = append(files, shell.Read{Path: shell.Resolve(c.Cwd, c.Path)})
	for _, name := range c.Does().InputNames() {
		files = append(files, shell.Read{Path: shell.Resolve(c.Cwd, strings.TrimPrefix(c.Does().Input(name), "file://"))})
	}
	for _, command := range c.Does().Commands {
		for _, word := range command.Words[1:] {
			for name := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune(`"'()=,;`, r) }) {
				files = append(files, shell.Read{Path: shell.Resolve(command.Dir, name), Search: true})
			}
		}
	}
	return files
}
