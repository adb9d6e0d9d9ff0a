// Command bro-audit finds the tool calls that guards refused in Claude Code
// transcripts, measures what the agent did next, and gives a verdict.
package main

import (
	"context"
	"os"

	"bro-audit/cmd/internal/cli"
)

func main() {
	streams := cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	os.Exit(cli.Run(context.Background(), os.Args[1:], streams, os.Getenv))
}
