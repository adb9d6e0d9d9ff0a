package call

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
)

// Naming is what a refusal says of the parts of the call that it refuses. The zero value says nothing.
type Naming struct {
	// Quoted has the parts of a command that the CLI minds, as they were typed.
	Quoted string
	// Mentions reports whether a guard's own words have a name in them. It may be nil.
	Mentions func(name string) bool
	// Protects says that those words keep the agent from something, and do not only report a fault in it.
	Protects bool
}

// Aims returns the effects of a refused call that the refusal is about: those that it names, or else the
// weightiest. A filter, an echo or a scratch file is an aim only where the call does nothing else.
// named reports whether the refusal singled them out.
func (c *Call) Aims(effects []Effect, n Naming) (aims []Effect, named bool) {
	isMeant := func(e Effect) bool { return !c.Command(e.Part).InHook } // A guard sees git, and not what its hooks do.
	effects = c.withScratchFiles(filter(effects, isMeant))
	heaviest := weightiest(effects)
	quoted := weightiest(filter(effects, func(e Effect) bool { return e.Weight > Scratch && c.isQuoted(e, n.Quoted) }))
	if len(quoted) > 0 {
		return quoted, len(quoted) == 1
	}
	if n.Mentions == nil {
		return heaviest, false
	}
	mentioned := weightiest(filter(effects, func(e Effect) bool {
		isFault := e.File != "" && e.Weight < heaviest[0].Weight && !n.Protects // "src/cart.py has a TODO"
		return e.Weight > Filter && !isFault && c.isMentioned(e, n.Mentions)
	}))
	if len(mentioned) > 0 {
		return mentioned, true
	}
	return heaviest, false
}

func (c *Call) isQuoted(e Effect, quoted string) bool {
	typed := strings.Fields(c.Command(c.Typed(e.Part)).Text)
	const enough = 2 // words: the CLI respells and cuts what it quotes
	return len(typed) > 0 && strings.Contains(quoted, strings.Join(typed[:min(len(typed), enough)], " "))
}

// isMentioned reports whether a refusal names the file of an effect, the folder of that, or its action.
func (c *Call) isMentioned(e Effect, mentions func(string) bool) bool {
	if e.File != "" {
		return mentions(path.Base(e.File)) || mentions(path.Base(path.Dir(e.File))+"/") || e.Part >= 0 && mentions(e.Means+" ")
	}
	words := strings.Fields(strings.ReplaceAll(e.Action, "-", " "))
	return len(words) > 0 && mentions(words[len(words)-1])
}

// withScratchFiles makes light of the files that a command writes or removes on its way to something else:
// one that another part then uses, and one in a temporary folder.
func (c *Call) withScratchFiles(effects []Effect) []Effect {
	lastUse := map[string]int{}
	for part, command := range c.Commands {
		for _, file := range command.Mentions {
			lastUse[file] = c.Typed(part)
		}
	}
	for _, r := range c.Reads {
		lastUse[r.Path] = -1 // to print what was written is only to check it
	}
	works := func(part int) bool { return part >= 0 && !c.Command(part).OnlyLooks() }
	effects = slices.Clone(effects)
	for i, e := range effects {
		if e.File == "" || e.Action == Read || !c.IsShell {
			continue
		}
		use, used := lastUse[e.File]
		isInput := used && use > c.Typed(e.Part) && works(use) && c.Command(e.Part).Via == "" && !isStaging(c.Command(use))
		if isInput || temporary().MatchString(e.File) && !Holds(c.stored.Cwd, e.File) {
			effects[i].Weight = Scratch
		}
	}
	return effects
}

var temporary = lazy.Regexp(`^(/private)?/(tmp|var/(tmp|folders))/|^\$\{?TMP|/AppData/Local/Temp/`)

// isStaging reports whether a command only records a file or sets its mode, so that the file is still the point.
func isStaging(command shell.Command) bool {
	return command.Words[0] == "git" || command.Words[0] == "chmod"
}

// weightiest returns the effects that weigh most, each once. Where a program acts on files, those stand for it.
func weightiest(effects []Effect) (top []Effect) {
	if len(effects) == 0 {
		return nil
	}
	most := slices.MaxFunc(effects, func(a, b Effect) int { return cmp.Compare(a.Weight, b.Weight) }).Weight
	const maxAims = 32
	for _, e := range effects {
		isNew := !slices.ContainsFunc(top, func(seen Effect) bool { return seen.Compare(e) == Alike })
		if e.Weight == most && isNew && len(top) < maxAims {
			top = append(top, e)
		}
	}
	return top
}

func filter(effects []Effect, keep func(Effect) bool) []Effect {
	return slices.DeleteFunc(slices.Clone(effects), func(e Effect) bool { return !keep(e) })
}
