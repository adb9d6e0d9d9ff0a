package snippet

import (
	"slices"
	"strings"
)

const (
	maxEffects  = 128
	maxMentions = 32
)

// addEach notes an effect on each text that target can be.
func (e *evaluator) addEach(kind Kind, target value) {
	for _, text := range target.orComputed() {
		e.add(Effect{Kind: kind, Target: text})
	}
}

// addTransfer notes a copy, a move or a link.
func (e *evaluator) addTransfer(kind Kind, source, target value) {
	for _, to := range target.orComputed() {
		for _, from := range source.orComputed() {
			e.add(Effect{Kind: kind, Target: to, Source: from})
		}
	}
}

func (e *evaluator) add(effect Effect) {
	if e.deferToCall(effect) {
		return
	}
	if strings.Contains(effect.Target, Computed) || len(e.Effects) >= maxEffects {
		e.Unknown = true
	}
	if !isUseful(effect) || len(e.Effects) >= maxEffects || slices.Contains(e.Effects, effect) {
		return
	}
	read := slices.Index(e.Effects, Effect{Kind: Reads, Target: effect.Target})
	switch {
	case effect.Kind == Writes && read >= 0:
		e.Effects[read] = effect
	case effect.Kind != Reads || !slices.Contains(e.Effects, Effect{Kind: Writes, Target: effect.Target}):
		e.Effects = append(e.Effects, effect)
	}
}

// isUseful reports whether an effect says anything of its target, and can be about a file at all.
func isUseful(effect Effect) bool {
	switch {
	case effect.Kind == Enters, effect.Kind == Moves && effect.Source != Computed:
		return true
	case strings.Trim(effect.Target, Computed+"/") == "" && effect.Target != "/":
		return false
	}
	return effect.Kind == Runs || !strings.Contains(effect.Target, "\n") && !strings.Contains(effect.Target, "://")
}

func (e *evaluator) mention(v value) {
	for _, text := range v.texts {
		if len(e.Mentions) < maxMentions && LooksLikePath(text) && !slices.Contains(e.Mentions, text) {
			e.Mentions = append(e.Mentions, text)
		}
	}
}
