// Command bro-audit finds the tool calls that guards refused in Claude Code
// transcripts, measures what the agent did next, and gives a verdict.
package main

import (
	"context"
	"os"
	"runtime/debug"

	"bro-audit/cmd/internal/cli"
)

// ballast is never touched, so it takes no memory. With it, the collector lets the heap grow
// by about 25 MiB and a tenth. By default it would double, and a report can hold a lot.
var ballast []byte //nolint:unused // it only has to stay alive

func main() {
	isHook := len(os.Args) > 1 && os.Args[1] == "hook" // making the ballast starts a collection, a tenth of a hook's time
	if os.Getenv("GOGC") == "" && !isHook {
		ballast = make([]byte, 256<<20)
		debug.SetGCPercent(9)
	}
	os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, os.Getenv))
}
