package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

// draw simulates sessions of 1 to 8 blocks. With a chance of alike, all blocks
// of a session share one fate.
func draw(random *rand.Rand, sessions int, rate, alike float64) (out []Session) {
	for range sessions {
		s := Session{Blocks: float64(1 + random.IntN(8))}
		shared, fate := random.Float64() < alike, random.Float64()
		for range int(s.Blocks) {
			if !shared {
				fate = random.Float64()
			}
			if fate < rate {
				s.Sum++
			}
		}
		out = append(out, s)
	}
	return out
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	const runs = 200
	random := rand.New(rand.NewPCG(7, 7))
	for _, sessions := range []int{3, 10, 40} {
		for _, alike := range []float64{0, 0.5, 1} {
			covered, coveredChange, width := 0, 0, 0.0
			for i := range runs {
				truth := []float64{0.05, 0.3, 0.5, 0.9}[i%4]
				a, _ := Rate(draw(random, sessions, truth, alike))
				b, _ := Rate(draw(random, sessions, truth, alike))
				if a.Low <= truth && truth <= a.High {
					covered++
				}
				if c := Change(a, b); c.Low <= 0 && 0 <= c.High {
					coveredChange++
				}
				width += (a.High - a.Low) / runs
			}
			t.Logf("%2d sessions, %.1f alike: rate covered %.1f%%, no change %.1f%%, mean width %.2f",
				sessions, alike, 100*float64(covered)/runs, 100*float64(coveredChange)/runs, width)
			if min(covered, coveredChange) < runs*91/100 { // 95%, less what 200 runs can miss it by
				t.Errorf("%d sessions, %v alike: covered %d and %d of %d", sessions, alike, covered, coveredChange, runs)
			}
			if sessions == 40 && width > 0.3 {
				t.Errorf("%v alike: intervals of width %.2f cover by saying nothing", alike, width)
			}
		}
	}
}

func TestOneSessionIsOneObservation(t *testing.T) {
	if _, worth := Rate([]Session{{Blocks: 500, Sum: 500}}); worth != 1 {
		t.Errorf("500 blocks of one session are worth %v", worth)
	}
}

func TestKnownValues(t *testing.T) {
	for name, c := range map[string][2]float64{
		"0 of 10":         {UpperBound(0, 10), 1 - math.Pow(0.05, 0.1)},
		"1 of 2":          {UpperBound(1, 2), math.Sqrt(0.95)},
		"all fail":        {UpperBound(3, 3), 1},
		"t with 1":        {student(1), 12.706},
		"t with 5":        {student(5), 2.571},
		"50% against 30%": {Needed(0.5, 0.3), 93},
	} {
		if math.Abs(c[0]-c[1]) > 0.01*c[1] {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}
