// Package words puts numbers and texts into the form in which people read them.
package words

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Count words a number of things: "1 block", "2 blocks".
func Count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	if stem, ok := strings.CutSuffix(thing, "ry"); ok {
		return Number(n) + " " + stem + "ries"
	}
	if strings.HasSuffix(thing, "s") {
		thing += "e"
	}
	return Number(n) + " " + thing + "s"
}

// Number groups the digits of n by thousands.
func Number(n int) string {
	switch {
	case n < 0:
		return "-" + Number(-n)
	case n < 1000:
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// Tokens words a figure that may be estimated (~) or unknown (?).
func Tokens(n *int, estimated bool) string {
	switch {
	case n == nil:
		return "?"
	case estimated:
		return "~" + Number(*n)
	}
	return Number(*n)
}

// Percent words a rate, with a decimal where a small one would round to nothing.
func Percent(rate float64) string {
	if rate > 0 && rate < 0.095 {
		return strings.TrimSuffix(fmt.Sprintf("%.1f", 100*rate), ".0") + "%"
	}
	return fmt.Sprintf("%.0f%%", 100*rate)
}

// Some joins the first n items, and counts the rest.
func Some(items []string, n int) string {
	if len(items) <= n {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:n], ", "), len(items)-n)
}

// Clip cuts s to n characters, and marks the cut.
func Clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	runes := []rune(s)
	if len(runes) <= n {
		return s
	}
	return string(runes[:n-1]) + "…"
}

// Dollars words an amount that may be unknown (?).
func Dollars(usd *float64) string {
	switch {
	case usd == nil:
		return "?"
	case *usd > 0 && *usd < 0.005:
		return "<$0.01"
	}
	cents := int(math.Round(100 * *usd))
	return fmt.Sprintf("$%s.%02d", Number(cents/100), cents%100)
}

// Seconds words a time that may be unknown (?).
func Seconds(s *float64) string {
	switch {
	case s == nil:
		return "?"
	case *s > 0 && *s < 9.95:
		return fmt.Sprintf("%.1f s", *s)
	case *s < 89.5:
		return fmt.Sprintf("%.0f s", *s)
	case *s < 597:
		return fmt.Sprintf("%.1f min", *s/60)
	}
	return Number(int(math.Round(*s/60))) + " min"
}

// Duration is Seconds for a time that is known, and may be hours long.
func Duration(seconds float64) string {
	minutes := int(math.Round(seconds / 60))
	switch {
	case minutes < 100:
		return Seconds(&seconds)
	case minutes%60 == 0:
		return Number(minutes/60) + " h"
	}
	return fmt.Sprintf("%s h %d min", Number(minutes/60), minutes%60)
}

// Times words how often something happened: "once", "twice", "3 times".
func Times(n int) string {
	switch n {
	case 1:
		return "once"
	case 2:
		return "twice"
	}
	return Count(n, "time")
}
