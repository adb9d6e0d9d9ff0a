package cli

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bro-audit/internal/audittest"
)

func TestOnlyAnUpgradeShowsItsProgressInALog(t *testing.T) {
	for upgraded, want := range map[bool]string{
		false: "",
		true:  "bro-audit: Reading transcripts: 10% (1 of 10 MB)\nbro-audit: Reading transcripts: 60% (6 of 10 MB)\n",
	} {
		synctest.Test(t, func(t *testing.T) {
			var log strings.Builder
			a := &app{Streams: Streams{Err: &log}, upgraded: upgraded}
			show, finish := a.progress()
			for done := range int64(10) {
				show(done*1e6, 10e6)
				time.Sleep(time.Second) // on the test's own clock
			}
			finish()
			audittest.Equal(t, "the log", log.String(), want)
		})
	}
}
