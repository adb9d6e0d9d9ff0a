package shell

import (
	"path"
	"strconv"
	"strings"

	"bro-audit/internal/lazy"
)

// change is what a patch does to one file. Its names are as the patch has them, and one of them may be noFile.
type change struct{ from, to string }

const noFile = "/dev/null"

var hunkHeader = lazy.Regexp(`^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@`)

// readPatch returns the changes of a patch in the unified format, git's or apply_patch's.
func readPatch(text string) (changes []change) {
	var from, renamed string
	oldLines := 0 // how many lines of the old file the current hunk still has
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		key, name, _ := strings.Cut(line, " ")
		name, _, _ = strings.Cut(name, "\t") // A time may follow.
		name = strings.Trim(name, `"`)
		switch {
		case key == "+++" && from != "" && (oldLines == 0 || strings.HasPrefix(name, "b/")): // Hand-made counts are often wrong.
			changes = append(changes, change{from, name})
			oldLines = 0
		case key == "@@":
			oldLines = countOldLines(line)
		case key == "rename" && strings.HasPrefix(name, "from "):
			renamed = "a/" + name[len("from "):]
		case key == "rename" && strings.HasPrefix(name, "to ") && renamed != "":
			changes = append(changes, change{renamed, noFile}, change{noFile, "b/" + name[len("to "):]})
		case key == "***":
			changes = append(changes, readEnvelope(name)...)
		case key == "diff":
			oldLines = 0
		case oldLines > 0 && !strings.HasPrefix(line, "+"):
			oldLines--
		}
		from = ""
		if key == "---" {
			from = name
		}
	}
	return changes
}

func countOldLines(header string) int {
	match := hunkHeader().FindStringSubmatch(header)
	if match == nil {
		return 0
	}
	count, err := strconv.Atoi(match[1])
	if err != nil { // A count of one is left out.
		return 1
	}
	return count
}

// readEnvelope reads a line such as "*** Update File: name" without its stars.
func readEnvelope(line string) []change {
	switch verb, name, _ := strings.Cut(line, ": "); verb {
	case "Add File", "Move to":
		return []change{{noFile, "b/" + name}}
	case "Update File":
		return []change{{"a/" + name, "b/" + name}}
	case "Delete File":
		return []change{{"a/" + name, noFile}}
	}
	return nil
}

// outlineOfPatch returns the headers of a patch.
func outlineOfPatch(text string) string {
	var out strings.Builder
	for _, c := range readPatch(text) {
		out.WriteString("--- " + c.from + "\n+++ " + c.to + "\n")
	}
	return out.String()
}

// patch takes a program that applies a patch, which comes from a file or from the input.
func (w *walker) patch(use usage, args arguments, f *frame) {
	if args.has(use.Quiet) {
		return
	}
	files, targets := args.operands, []string(nil)
	if use.name == "patch" { // Its operands are the file to change, and then the patch.
		files = append(args.values(use.Input), args.from(1)...)
		targets = append(args.values(use.Output), args.operands[:min(1, len(args.operands))]...)
	}
	if len(targets) > 0 {
		w.edit(f, targets[0])
		return
	}
	stream := f.input
	if use.name == "apply_patch" && len(files) > 0 {
		stream = printedText(files[0])
	} else if len(files) > 0 && !isStream(files[0]) {
		stream = &printed{}
		w.printFiles(stream, files, f)
		for _, source := range w.session.Sources(Resolve(f.cwd, files[0])) { // git diff may have made it.
			w.mention(f, source.Path)
		}
	}
	text, whole := stream.content()
	w.command().Unknown = !whole
	for source := w.current; !whole && source > 0 && w.Commands[source].Piped; source-- { // git diff may have made it.
		for _, name := range w.Commands[source-1].Mentions {
			w.mention(f, name)
		}
	}
	for _, c := range readPatch(text) {
		if args.has("R reverse") {
			c = change{from: c.to, to: c.from}
		}
		switch {
		case !w.spend(len(c.from) + len(c.to)):
		case c.to == noFile:
			w.remove(f, Removal{Path: use.patched(c.from, args)})
		default:
			w.write(f, Write{Path: use.patched(c.to, args), InPlace: c.from != noFile})
		}
	}
}

// patched returns the file that a name in a patch stands for, without the leading folders that are stripped.
func (u usage) patched(name string, args arguments) string {
	strip, err := strconv.Atoi(orElse(args.values("p strip"), "")[0])
	if err != nil && (strings.HasPrefix(name, "a/") || strings.HasPrefix(name, "b/")) {
		strip = 1
	}
	parts := strings.Split(name, "/")
	name = strings.Join(parts[max(0, min(strip, len(parts)-1)):], "/")
	if folders := args.values("directory"); len(folders) > 0 && u.name != "patch" {
		return path.Join(folders[0], name)
	}
	return name
}
