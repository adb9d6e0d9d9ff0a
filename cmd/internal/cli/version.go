package cli

import (
	"cmp"
	"context"
	"runtime"
	"runtime/debug"

	"bro-audit/queries"
)

// The Makefile sets these.
var version, commit string

func (a *app) version(ctx context.Context) error {
	engine, err := queries.EngineVersion(ctx)
	if err != nil {
		return err
	}
	revision := commit
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				revision = cmp.Or(revision, setting.Value)
			}
		}
	}
	return a.say("bro-audit %s (commit %s, DuckDB %s, %s %s/%s)", cmp.Or(version, "dev"), cmp.Or(revision, "unknown"),
		engine, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
