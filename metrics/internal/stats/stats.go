// Package stats gives intervals for figures that are counted per block, when
// blocks come in sessions and those of one session tend to go alike.
package stats

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	z         = 1.959964 // for 95%, two-sided
	resamples = 2000
)

// Session is a session's number of blocks, and the sum of some figure over them.
type Session struct{ Blocks, Sum float64 }

// Interval is an estimate with its 95% interval.
type Interval struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Rate estimates how often a block fails. It also returns how many independent
// blocks the sessions are worth. There must be at least one block.
//
// Percentiles of resampled sessions would claim certainty when none fails, and
// be too narrow when there are few. So resampling only tells how much the
// clustering costs, and the interval is Wilson's for the blocks that are left.
func Rate(sessions []Session) (rate Interval, worth float64) {
	blocks, squares := 0.0, 0.0
	for _, s := range sessions {
		blocks, squares = blocks+s.Blocks, squares+s.Blocks*s.Blocks
	}
	p := mean(sessions)
	worth = blocks * blocks / squares // if the blocks of a session always went alike
	if variance := resampledVariance(sessions); variance > 1e-12 {
		t := student(worth - 1)
		worth = min(blocks, max(worth, p*(1-p)/variance*(z/t)*(z/t)))
	}
	centre := (p + z*z/(2*worth)) / (1 + z*z/worth)
	half := z * math.Sqrt(p*(1-p)/worth+z*z/(4*worth*worth)) / (1 + z*z/worth)
	return Interval{p, max(0, min(p, centre-half)), min(1, max(p, centre+half))}, worth
}

// Mean estimates the figure per block. ok is false if one session is all there is to go by.
func Mean(sessions []Session) (estimate Interval, ok bool) {
	m := mean(sessions)
	if len(sessions) < 2 {
		return Interval{m, m, m}, false
	}
	half := student(float64(len(sessions)-1)) * math.Sqrt(resampledVariance(sessions))
	return Interval{m, m - half, m + half}, true
}

// Change returns after - before, combining their intervals as Newcombe does.
func Change(before, after Interval) Interval {
	d := after.Value - before.Value
	return Interval{
		Value: d,
		Low:   d - math.Hypot(after.Value-after.Low, before.High-before.Value),
		High:  d + math.Hypot(after.High-after.Value, before.Value-before.Low),
	}
}

// Needed returns about how many independent blocks a side would tell two
// different rates apart four times in five.
func Needed(a, b float64) float64 {
	const power = 0.841621
	pooled := (a + b) / 2
	return math.Pow((z*math.Sqrt(2*pooled*(1-pooled))+power*math.Sqrt(a*(1-a)+b*(1-b)))/(a-b), 2)
}

// UpperBound returns the highest rate at which so few failures in n trials still
// have a chance of 5%: the one-sided bound of Clopper and Pearson.
func UpperBound(failures, n int) float64 {
	low, high := 0.0, 1.0
	for range 40 {
		if p := (low + high) / 2; atMost(failures, n, p) > 0.05 {
			low = p
		} else {
			high = p
		}
	}
	return math.Round(high*1e4) / 1e4
}

func mean(sessions []Session) float64 {
	var total Session
	for _, s := range sessions {
		total.Blocks, total.Sum = total.Blocks+s.Blocks, total.Sum+s.Sum
	}
	return total.Sum / total.Blocks
}

// resampledVariance is the variance of the mean when sessions are drawn with
// replacement. The same sessions, in any order, give the same figure.
func resampledVariance(sessions []Session) float64 {
	n := len(sessions)
	if n < 2 {
		return 0
	}
	sessions = slices.SortedFunc(slices.Values(sessions), func(a, b Session) int {
		return slices.Compare([]float64{a.Blocks, a.Sum}, []float64{b.Blocks, b.Sum})
	})
	random := rand.New(rand.NewPCG(1, 1))
	centre, squares, draw := mean(sessions), 0.0, make([]Session, n)
	for range resamples {
		for i := range draw {
			draw[i] = sessions[random.IntN(n)]
		}
		d := mean(draw) - centre
		squares += d * d
	}
	return squares / resamples * float64(n) / float64(n-1)
}

// student approximates the 97.5% point of Student's t, to within 1% at whole degrees of freedom.
func student(df float64) float64 {
	x := 1 / max(1, df)
	return z + x*(2.372+x*(2.823+x*(2.556+x*x*2.995)))
}

// Rarer reports whether after events are surely fewer than before, when a share of the
// whole exposure came after: the exact one-sided test of two Poisson rates, at 2.5%.
func Rarer(before, after int, share float64) bool {
	return share > 0 && share < 1 && atMost(after, before+after, share) < 0.025
}

// atMost returns the chance of at most k successes in n trials.
func atMost(k, n int, p float64) (chance float64) {
	logFactorial := func(k int) float64 {
		v, _ := math.Lgamma(float64(k + 1))
		return v
	}
	for i := range k + 1 {
		chance += math.Exp(logFactorial(n) - logFactorial(i) - logFactorial(n-i) + float64(i)*math.Log(p) + float64(n-i)*math.Log1p(-p))
	}
	return chance
}

// Count returns how many items fit.
func Count[T any](items []T, fits func(T) bool) (n int) {
	for _, item := range items {
		if fits(item) {
			n++
		}
	}
	return n
}
