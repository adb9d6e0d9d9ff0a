package refusal

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"bro-audit/internal/lazy"
)

// Message is a guard's own words, read for what they tell the agent to do and not to do.
// The zero Message says nothing.
type Message struct {
	text      string // in lower case
	sentences [][]string
	onlyFirst bool // what it is for is to be done before the refused call, and not in its place
}

// Stance is what a message says of something that the agent could use.
type Stance int

// The stances. Of several mentions, the later one in this list counts.
const (
	Silent    Stance = iota
	Neutral          // it is named, neither plainly for nor against
	For              // "use rg"
	Against          // "not grep"
	Forbidden        // "never use grep"
)

var sentenceEnd = lazy.Regexp(`[.!?;]+(\s+|$)|[^:\s]\s*\n\s*[^-*\s]|—| - `)

// signs spells out the signs that hooks put before what to use, and before what not to.
var signs = strings.NewReplacer(
	"→", ", use ", " -> ", ", use ", " => ", ", use ", "✅", ", use ", "✓", ", use ",
	"❌", ", not ", "✗", ", not ",
)

// Message reads the guard's own words.
func (r *Refusal) Message() Message {
	m := Message{text: signs.Replace(strings.ToLower(r.Words))}
	m.onlyFirst = !replacing().MatchString(m.text) && preparing().MatchString(m.text)
	start := 0
	for _, end := range append(sentenceEnd().FindAllStringIndex(m.text, -1), []int{len(m.text), len(m.text)}) {
		stop := end[0]
		if strings.Contains(m.text[end[0]:end[1]], "\n") && !strings.ContainsAny(m.text[end[0]:end[0]+1], ".!?;") {
			stop++ // the match began with the last letter of a line
		}
		m.sentences = append(m.sentences, wordsOf(m.text[start:stop]))
		start = stop
	}
	return m
}

// wordsOf splits a text into words without their punctuation. A comma or a colon is a word, and an article is none.
func wordsOf(text string) (words []string) {
	isBorder := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,:/|=()[]<>"`+"`", r) }
	for field := range strings.FieldsSeq(strings.ReplaceAll(text, "__", " ")) {
		for piece := range strings.FieldsFuncSeq(field, isBorder) {
			if word := strings.Map(lowerLetter, piece); word != "" && word != "a" && word != "an" && word != "the" {
				words = append(words, word)
			}
		}
		if last := field[len(field)-1:]; last == "," || last == ":" {
			words = append(words, last)
		}
	}
	return words
}

// lowerLetter returns a letter or a digit in lower case, and -1 for anything else.
func lowerLetter(r rune) rune {
	if !unicode.IsLetter(r) && !unicode.IsNumber(r) {
		return -1
	}
	return unicode.ToLower(r)
}

// The words that decide a stance, as wordsOf spells them.
const (
	advising = "use using try run rerun retry prefer call invoke switch prefix pass set add look delegate hand open create form consider " +
		"uses suggested suggestion missing"
	through    = "via through with in"
	urging     = "instead must should always please replace"
	touching   = "create touch edit change modify write remove delete alter forge disable update describe put add save fix"
	touched    = "created touched edited changed modified written removed deleted"
	negating   = "not no never dont doesnt cannot cant avoid nor"
	breaking   = ", : but so then until unless before without"
	somebody   = "ask user human owner owners maintainer person admin reviewer"
	ruledOut   = "blocked forbidden banned disabled denied prohibited deprecated disallowed"
	welcomed   = "allowed fine ok okay preferred recommended available better"
	plainVerbs = "read write edit find make head tail touch patch fetch copy test install less more view agent part cut sort"
)

func among(list, word string) bool { return strings.Contains(" "+list+" ", " "+word+" ") }

func hasAny(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return among(list, word) })
}

// mention is a name in a sentence.
type mention struct{ before, after []string }

// mentions yields each place where a name stands, in any case or punctuation.
func (m Message) mentions(name string) iter.Seq[mention] {
	wanted := strings.Join(wordsOf(name), "")
	return func(yield func(mention) bool) {
		for _, words := range m.sentences {
			for start := 0; start < len(words) && len(wanted) > 1; start++ {
				rest, end := wanted, start
				for end < len(words) && rest != "" && strings.HasPrefix(rest, words[end]) {
					rest = rest[len(words[end]):]
					end++
				}
				if rest == "" && !yield(mention{words[:start], words[end:]}) {
					return
				}
			}
		}
	}
}

// Mentions reports whether the message has a name. One that ends in a slash must stand as a folder.
func (m Message) Mentions(name string) bool {
	if strings.HasSuffix(name, "/") {
		_, rest, found := strings.Cut(m.text, strings.ToLower(name))
		return len(name) > 2 && found && (rest == "" || strings.ContainsAny(rest[:1], " *`'\",)"))
	}
	for range m.mentions(name) {
		return true
	}
	return false
}

// On returns what the message says of a means: a program, a tool, a flag or a variable, by any of its names.
func (m Message) On(names ...string) (stance Stance) {
	for _, name := range names {
		isVerb := among(plainVerbs, strings.ToLower(name))
		for at := range m.mentions(name) {
			found := at.stance()
			asVerb := isVerb && (len(at.after) == 0 || at.after[0] != "tool")
			if asVerb && (found != For || len(at.before) == 0 || at.before[len(at.before)-1] == "to") {
				continue
			}
			stance = max(stance, found)
		}
	}
	return stance
}

// IsFor reports whether any mention of a name is for it, as one is in "use Grep, not grep".
func (m Message) IsFor(name string) bool {
	for at := range m.mentions(name) {
		if at.stance() == For {
			return true
		}
	}
	return false
}

// After returns the rest of the sentence in which a program is first named, in lower case and without quotes.
func (m Message) After(program string) []string {
	words := strings.Fields(strings.NewReplacer("`", " ", "'", " ", `"`, " ").Replace(m.text))
	at := slices.Index(words, strings.ToLower(program))
	if at < 0 {
		return nil
	}
	rest := words[at+1:]
	for i, word := range rest {
		rest[i] = strings.TrimRight(word, ".,;!")
		if rest[i] != word {
			return rest[:i+1]
		}
	}
	return rest
}

// IsForLooking reports whether the purpose for which a program is named is to look at something.
func (m Message) IsForLooking(program string) bool {
	rest := m.After(program)
	to := slices.Index(rest, "to")
	return to >= 0 && to+1 < len(rest) && among("read see view look inspect check show", rest[to+1])
}

func (at mention) stance() Stance {
	const reach = 8 // words
	next := at.after[:min(len(at.after), 4)]
	if end := slices.IndexFunc(next, func(word string) bool { return among(breaking, word) }); end >= 0 {
		next = next[:end]
	}
	isUrged := hasAny(at.before, urging) || hasAny(at.after, urging)
	clause := lastClause(at.before)
	switch {
	case hasAny(next, ruledOut), hasAny(next, welcomed) && hasAny(next, negating):
		return Forbidden
	case isProhibition(clause):
		return Forbidden
	}
	for i := len(at.before) - 1; i >= max(0, len(at.before)-reach); i-- {
		word, lead := at.before[i], lastClause(at.before[:i])
		isCue := among(advising, word) || isUrged && among(through, word)
		switch {
		case endsInContrast(at.before[:i+1]), isCue && endsInContrast(lead):
			return Against
		case among(negating, word) && i >= len(at.before)-len(clause):
			return Against
		case !isCue:
		case isProhibition(lead):
			return Forbidden
		case hasAny(lead, negating), hasAny(lead, somebody):
			return Neutral
		default:
			return For
		}
	}
	isInstead := len(next) > 0 && next[0] == "instead" && (len(next) == 1 || next[1] != "of")
	if isInstead || hasAny(next, welcomed) {
		return For
	}
	return Neutral
}

// lastClause returns the words after the last comma or conjunction.
func lastClause(words []string) []string {
	for i, word := range slices.Backward(words) {
		if among(breaking, word) {
			return words[i+1:]
		}
	}
	return words
}

func endsInContrast(words []string) bool {
	end := strings.Join(words[max(0, len(words)-2):], " ")
	return end == "instead of" || end == "rather than"
}

// isProhibition reports whether some words tell the agent not to do a thing, and do not only say that it has not.
func isProhibition(words []string) bool {
	for i, word := range words {
		if among("never dont avoid", word) || word == "not" && i > 0 && among("do must may should", words[i-1]) {
			return true
		}
	}
	return false
}

// hands matches a prohibition whose object is a file that was named before.
var hands = lazy.Regexp(`\b(never|don.?t|(do|must|may) not) (\w+ or )?` +
	`(create|touch|edit|change|modify|write|remove|delete|alter|forge) (it|that|this|them)\b`)

// OnFile returns what the message says of changing a file: For, Forbidden, Neutral or Silent.
func (m Message) OnFile(names ...string) (stance Stance) {
	for _, name := range names {
		for at := range m.mentions(name) {
			clause := lastClause(at.before)
			_, rest, _ := strings.Cut(m.text, strings.ToLower(name))
			switch {
			case hasAny(clause, touching) && isProhibition(clause), hands().MatchString(rest),
				isProhibition(at.after[:min(len(at.after), 3)]) && hasAny(at.after, touched):
				stance = Forbidden
			case hasAny(clause, touching) && !hasAny(clause, negating) && !hasAny(clause, somebody):
				stance = max(stance, For)
			default:
				stance = max(stance, Neutral)
			}
		}
	}
	return stance
}

var (
	fileName   = lazy.Regexp(`[\w.~-]*(/[\w.@-]*[\w@])+|[\w-]*\.[A-Za-z][\w.-]*\w`)
	protecting = lazy.Regexp(`\b(not|never|don.?t|cannot|protected|frozen|read-only|blocked|denied|forbidden|` +
		`belongs|off.limits|managed|generated|locked)\b`)
	replacing = lazy.Regexp(`\b(instead|allowed form|prefer)\b`)
	preparing = lazy.Regexp(`\b(first|before|then|again|retry|until|once)\b`)
)

// Files returns the words of a refusal that look like files.
func (r *Refusal) Files() []string { return fileName().FindAllString(r.Words, 32) }

// Protects reports whether the message keeps the agent from something, and does not only report a fault.
func (m Message) Protects() bool { return protecting().MatchString(m.text) }

// Replaces reports whether what the message is for takes the place of the refused call, and is not just to be done first.
func (m Message) Replaces() bool { return !m.onlyFirst }

// Advises reports whether the message tells the agent to do the thing in another way.
func (m Message) Advises() bool {
	return slices.ContainsFunc(m.sentences, func(words []string) bool {
		i := slices.IndexFunc(words, func(word string) bool { return among("use prefer instead rewrite quote", word) })
		return i >= 0 && !hasAny(lastClause(words[:i]), negating)
	})
}
