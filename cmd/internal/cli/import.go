package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bro-audit/internal/words"
	"bro-audit/queries"
)

func (a *app) importCommand() *cobra.Command {
	var in input
	cmd := &cobra.Command{
		Use:   "import STORE...",
		Short: "Merge other stores into this one",
		Long: `Merge other stores into this one: a team's, or a second laptop's. It is all or nothing, can be repeated,
and only reads them. Each one's history is known by its file's name, for --origin and the column origin.

Secrets are masked on the way in, but a store still quotes commands and errors. To share less, use export.`,
		Example: `  bro-audit import team/*.duckdb --db team.duckdb
  bro-audit import /mnt/laptop/audit.duckdb --as laptop`,
		Args: needs("a store"),
	}
	in.storeFlags(cmd)
	as := cmd.Flags().String("as", "", "know the history by this `NAME`")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		sources, err := importSources(args, *as)
		if err != nil {
			return err
		}
		path, err := a.storePath(in.db)
		if err != nil {
			return err
		}
		ctx, stop := interruptible(cmd.Context()) // so that no copy of the store is left behind
		defer stop()
		store, err := a.openStore(ctx, path, queries.Options{Create: true, Wait: in.lockWait})
		if err != nil {
			return err
		}
		if err := errors.Join(store.Import(ctx, sources), store.Close()); err != nil {
			return err
		}
		for _, src := range sources {
			count := words.Count(src.Files, "transcript")
			err = errors.Join(err, a.say("Imported %s as %s: %s new or grown.", src.Path, src.Origin, count))
		}
		return err
	}
	return cmd
}

func importSources(paths []string, name string) (sources []queries.Source, err error) {
	var seen []os.FileInfo
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("nothing was imported: %w", err)
		}
		if !slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			seen = append(seen, info)
			sources = append(sources, queries.Source{Path: path, Origin: cmp.Or(name, originOf(path))})
		}
	}
	if i := slices.IndexFunc(sources, func(s queries.Source) bool { return s.Origin == queries.Local }); i >= 0 {
		return nil, fmt.Errorf("%q stands for what was not imported; give %s another name with --as",
			queries.Local, sources[i].Path)
	}
	return sources, nil
}

// originOf names a store by its file or, where that has a name which any store has, by the nearest folder that does not.
func originOf(path string) string {
	path, _ = filepath.Abs(strings.TrimSuffix(path, filepath.Ext(path))) // If this fails, the origin is ".".
	common := []string{"audit", "store", "bro-audit", "share", ".local", "Local", "AppData"}
	for slices.Contains(common, filepath.Base(path)) {
		path = filepath.Dir(path)
	}
	return filepath.Base(path)
}
