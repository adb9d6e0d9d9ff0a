package facts

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortRowsIsAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 100 {
		rows := make([][2]int, n)
		for i := range rows {
			rows[i] = [2]int{random.IntN(10), i}
		}
		want := slices.SortedStableFunc(slices.Values(rows), func(a, b [2]int) int { return a[0] - b[0] })
		if sortRows(rows, func(a, b *[2]int) int { return a[0] - b[0] }); !slices.Equal(rows, want) {
			t.Fatalf("got %v, want %v", rows, want)
		}
	}
}
