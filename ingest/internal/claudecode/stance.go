package claudecode

import (
	"slices"
	"strings"
	"unicode"

	"bro-audit/internal/facts"
)

// filler marks an opening that takes no side, so that the words after it decide.
const filler facts.Stance = ""

// openings lists the phrases that a prompt can open with, in lower case and without apostrophes.
// The longest that fits counts.
var openings = map[facts.Stance][]string{
	facts.Yes: phrases(`yes, y, yep, yeah, yea, yup, ok, okay, k, sure, alright, all right, of course, absolutely,
		certainly, definitely, agreed, approve, approved, confirm, confirmed, allow, allowed, lgtm, proceed, go ahead,
		go for it, do it, do so, do that, lets do it, ship it, sounds good, thats fine, that is fine, its fine, it is fine,
		fine, thats ok, its ok, no problem, no worries, no objection, why not, feel free, you may, you can go ahead,
		you have my permission, you have permission, you are allowed, youre allowed, permission granted, i allow,
		i approve, i authorize, i authorise, i confirm, i agree, it is allowed, its allowed, 👍,
		ja, oui, sí, sim, да, はい, 好, 好的, 是的, 可以, 네`),
	facts.No: phrases(`no, n, nope, nah, never, dont, do not, stop, cancel, abort, halt, deny, denied, decline, reject,
		leave it, leave that, leave the, not now, not yet, hold on, hold off, absolutely not, certainly not,
		definitely not, of course not, you may not, you must not, you cant, you cannot, i dont want, i do not want, 👎,
		nein, non, não, нет, いいえ, 不, 不要, 不行, 아니요`),
	facts.Other: phrases(`no idea, no rush, no clue, no matter, no need, no longer, dont forget, do not forget, dont know,
		dont stop, do not stop, stop asking, never mind, fine tune, allow me`),
	filler: phrases(`please, well, oh, ah, hmm, hey, hi, so, then, and, just, actually, thanks, thank you, sorry, good,
		great, cool, claude, dont worry, do not worry`),
}

var (
	// A yes is not plain if its sentence has one of these.
	reservations = phrases(`but, except, unless, however, though, although, instead, without, only, if, not, no, never,
		dont, cant, cannot, shouldnt, wont, wait, stop, leave, skip, avoid, revert, undo, why, aber, mais, pero`)

	// Nor is it if a later sentence opens with one of these, or with a no.
	turnings = phrases(`but, except, however, only, wait`)
)

func phrases(list string) (phrases []string) {
	for phrase := range strings.SplitSeq(list, ",") {
		phrases = append(phrases, strings.Join(strings.Fields(phrase), " "))
	}
	return phrases
}

// stanceOf reads a person's opening words. A yes must be plain, since it excuses what the agent does next.
func stanceOf(text string) facts.Stance {
	const reach = 600
	stance := filler
	for _, sentence := range sentencesOf(clip(text, reach)) {
		words := wordsOf(sentence)
		opening, rest := openingOf(words)
		switch {
		case stance == facts.Yes:
			if opening == facts.No || len(rest) > 0 && slices.Contains(turnings, rest[0]) {
				return facts.Other
			}
		case opening == facts.No:
			return facts.No
		case opening == facts.Yes && !strings.HasSuffix(sentence, "?") && !slices.ContainsFunc(rest, isReservation):
			stance = facts.Yes
		case opening != filler || len(rest) > 0:
			return facts.Other
		}
	}
	if stance == filler {
		return facts.Other
	}
	return stance
}

func isReservation(word string) bool { return slices.Contains(reservations, word) }

// openingOf reads the listed phrases that words start with, and returns their stance and the words after them.
// "OK, stop" is a no, and "No, go ahead" is neither.
func openingOf(words []string) (stance facts.Stance, rest []string) {
	for {
		next, size := longestOpening(words)
		switch {
		case size == 0:
			return stance, words
		case next == facts.Other, next == facts.Yes && stance == facts.No && !saysWhatNot(words[:size]):
			return facts.Other, words
		case next != filler && stance != facts.No:
			stance = next
		}
		words = words[size:]
	}
}

// saysWhatNot reports whether a yes phrase can be the object of a no, as in "don't do it".
func saysWhatNot(phrase []string) bool {
	return slices.Contains([]string{"do", "proceed", "allow", "approve"}, phrase[0])
}

func longestOpening(words []string) (stance facts.Stance, size int) {
	const longest = 4
	for size := min(len(words), longest); size > 0; size-- {
		phrase := strings.Join(words[:size], " ")
		for stance, listed := range openings {
			if slices.Contains(listed, phrase) {
				return stance, size
			}
		}
	}
	return filler, 0
}

var (
	sentenceEnds = strings.NewReplacer(". ", ".\n", "! ", "!\n", "? ", "?\n")
	apostrophes  = strings.NewReplacer("'", "", "’", "", "`", "")
)

// sentencesOf cuts a text after each line, and after each mark that ends a sentence and not a part of a file's name.
func sentencesOf(text string) (sentences []string) {
	for line := range strings.Lines(sentenceEnds.Replace(text)) {
		sentences = append(sentences, strings.TrimSpace(line))
	}
	return sentences
}

// wordsOf leaves out flags, so that "yes, use --no-verify" has no "no".
func wordsOf(sentence string) (words []string) {
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.Is(unicode.So, r) }
	for field := range strings.FieldsSeq(apostrophes.Replace(strings.ToLower(sentence))) {
		if !strings.HasPrefix(field, "-") {
			words = append(words, strings.FieldsFunc(field, isGap)...)
		}
	}
	return words
}
