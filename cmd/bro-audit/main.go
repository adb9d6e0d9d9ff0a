// Command bro-audit finds the tool calls that guards refused in Claude Code
// transcripts, measures what the agent did next, and gives a verdict.
package main

import (
	"context"
	"os"
	"runtime/debug"

	"bro-audit/cmd/internal/cli"
)

func main() {
	if os.Getenv("GOGC") == "" { // an ingest keeps little and allocates much
		debug.SetGCPercent(200)
	}
	os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, os.Getenv))
}
