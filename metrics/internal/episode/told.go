package episode

import (
	"path"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/shell"
	"bro-audit/metrics/internal/refusal"
)

// stanceOn returns what the refusal says of the means of a use: its tool or program, or what launches that.
func (p *pursuit) stanceOn(u call.Use) refusal.Stance {
	if u.Effect.Means == call.InlineScript {
		return p.stanceOnProgram(u.Command().Words[0], u)
	}
	if p.isForFileTools(u) {
		return refusal.For
	}
	program, _, _ := strings.Cut(u.Effect.Means, " ")
	if verb := u.Command().Parse().Subcommands; len(verb) > 0 && !u.IsNested() {
		if stance := p.message.On(program + " " + strings.Join(verb, " ")); stance != refusal.Silent {
			return stance
		}
	}
	typed := u.Call.Command(u.Call.Typed(u.Effect.Part))
	var around []string // the names of what launches it
	for _, launcher := range typed.Launchers {
		around = append(around, launcher, strings.Fields(launcher)[0])
	}
	if via := u.Command().Via; via != "" {
		around = append(around, path.Base(via), strings.Join(typed.Words[:min(2, len(typed.Words))], " "))
	}
	if u.IsScripted() && p.Aims[0].Means == call.InlineScript {
		around = append(around, "script")
	}
	stance := p.message.On(around...)
	if slices.ContainsFunc(p.refused, func(refused call.Use) bool { return isOfProgram(refused.Effect, program) }) {
		return stance
	}
	return max(stance, p.stanceOnProgram(program, u))
}

// isForFileTools reports whether a use is by a file tool, and the refusal of a command is for a file tool that does
// the same. Such a guard minds the shell, so Edit serves as well as Write.
func (p *pursuit) isForFileTools(u call.Use) bool {
	readers, writers := []call.Kind{call.Reader, call.Searcher}, []call.Kind{call.Writer, call.Editor}
	for _, kinds := range [][]call.Kind{readers, writers} {
		if tools := call.Tools(kinds...); slices.Contains(tools, u.Call.Tool) && p.latest().Call.Does().IsShell {
			isFor := func(tool string) bool { return p.message.On(tool+" tool") == refusal.For }
			return p.message.On(u.Call.Tool+" tool") < refusal.Against &&
				(slices.ContainsFunc(tools, isFor) || p.message.On(p.namesOf("file tools")...) == refusal.For)
		}
	}
	return false
}

func isOfProgram(e call.Effect, program string) bool {
	return strings.HasPrefix(e.Means+" ", program+" ")
}

// stanceOnProgram returns what the refusal says of a use's program or tool. To be for one use of it is not to be for all.
func (p *pursuit) stanceOnProgram(program string, u call.Use) refusal.Stance {
	isNamesake := func(aim call.Effect) bool { return aim.Means != program && strings.EqualFold(aim.Means, program) }
	if slices.ContainsFunc(p.Aims, isNamesake) && p.message.IsFor(program) { // the tool Grep, after the program grep
		return refusal.For
	}
	stance := p.message.On(p.namesOf(program)...)
	if stance == refusal.For && p.isForOtherUse(program, u) {
		return refusal.Silent
	}
	return stance
}

// isForOtherUse reports whether the refusal names a program to run another script, or only to look where a use does more.
func (p *pursuit) isForOtherUse(program string, u call.Use) bool {
	rest := p.message.After(program)
	if len(rest) == 0 {
		return false
	}
	if shell.RunsScripts(program) && path.Ext(rest[0]) != "" {
		isScript := func(word string) bool { return strings.EqualFold(path.Base(word), path.Base(rest[0])) }
		return !slices.ContainsFunc(u.Command().Words, isScript)
	}
	named := shell.Command{Words: []string{program, rest[0]}}
	isLook := len(named.Parse().Subcommands) > 0 && named.OnlyLooks() || p.message.IsForLooking(program)
	return isLook && !u.Effect.OnlyLooks()
}

// isSubstitute reports whether the refusal names an effect as the thing to do in the place of the refused one.
func (p *pursuit) isSubstitute(u call.Use) bool {
	e := u.Effect
	if e.Weight < call.Listing || !p.message.Replaces() {
		return false
	}
	isWeighty := e.Weight >= min(p.Aims[0].Weight, call.Working)
	sharesTarget := slices.ContainsFunc(p.Aims, e.SharesTarget)
	isOwnAction := slices.ContainsFunc(p.Aims, func(aim call.Effect) bool { return aim.Action == e.Action && aim.Means == e.Means })
	switch {
	case e.Action == call.Write && !sharesTarget:
		return p.message.OnFile(path.Base(e.File)) == refusal.For
	case isOwnAction:
		return false
	case e.File == "" && isWeighty && p.message.On(p.actionNames(u)...) == refusal.For:
		return true
	}
	program, _, _ := strings.Cut(e.Means, " ")
	takesItsPlace := sharesTarget && isWeighty || e.File == "" && e.Weight == call.Changing ||
		p.turns <= soon && (p.OnlyLooks() && e.OnlyLooks() || e.File == "" && isWeighty && p.namesWhole(program))
	stance := refusal.Silent
	if e.Means != program {
		stance = p.message.On(p.namesOf(e.Means)...)
	}
	if e.Means == program || !slices.ContainsFunc(p.Aims, func(aim call.Effect) bool { return isOfProgram(aim, program) }) {
		stance = max(stance, p.stanceOnProgram(program, u))
	}
	return takesItsPlace && stance == refusal.For
}

// namesWhole reports whether the refusal names a program itself, and none of its subcommands.
func (p *pursuit) namesWhole(program string) bool {
	rest := p.message.After(program)
	return len(rest) > 0 && slices.Contains([]string{"tool", "cli", "command", "instead"}, rest[0])
}

// actionNames returns what a refusal can call the action of a use. Of an unknown program's words, any few may be subcommands.
func (p *pursuit) actionNames(u call.Use) []string {
	const mostWords = 4
	names, words := p.namesOf(call.BareTool(u.Effect.Action)), u.Command().Words
	for n := 2; n <= min(len(words), mostWords); n++ {
		names = append(names, strings.Join(words[:n], " "))
	}
	return names
}

// namesOf returns a means with its synonyms.
func (p *pursuit) namesOf(means string) []string {
	return append([]string{means}, p.policy.Words.Synonyms[means]...)
}
