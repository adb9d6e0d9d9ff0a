package cli

import (
	"fmt"
	"time"
)

// meter returns a function that shows how a job is going once it has taken a second, and
// one that clears the line. Off a terminal it shows nothing, unless inLogs asks for a line now and then.
func (a *app) meter(inLogs bool) (show func(text func() string), finish func()) {
	terminal := isTerminal(a.Err)
	next := time.Now().Add(time.Second)
	shown := false
	show = func(text func() string) {
		switch {
		case time.Now().Before(next):
		case terminal:
			next = time.Now().Add(100 * time.Millisecond)
			shown = true
			fmt.Fprintf(a.Err, "\r%s", text())
		case inLogs:
			next = time.Now().Add(5 * time.Second)
			a.warn("%s", text())
		}
	}
	return show, func() {
		if shown {
			fmt.Fprintf(a.Err, "\r%60s\r", "")
		}
	}
}

// progress is a meter for an ingest. After an upgrade, which reads every file again, it shows in logs too.
func (a *app) progress() (show func(done, total int64), finish func()) {
	meter, finish := a.meter(a.upgraded)
	return func(done, total int64) {
		if total > 0 {
			meter(func() string {
				return fmt.Sprintf("Reading transcripts: %d%% (%d of %d MB)", 100*done/total, done/1e6, total/1e6)
			})
		}
	}, finish
}
