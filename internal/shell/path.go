package shell

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Resolve returns name as seen from cwd, cleaned and with forward slashes.
// A drive letter or ~ counts as a root.
func Resolve(cwd, name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	switch {
	case name == "":
		return cwd
	case HasDrive(name):
		return strings.ToUpper(name[:1]) + path.Clean(name[1:])
	case HasDrive(cwd) && len(name) > 2 && name[0] == '/' && name[2] == '/': // as Git Bash spells a drive
		return strings.ToUpper(name[1:2]) + ":" + path.Clean(name[2:])
	case name[0] == '/' || name == "~" || strings.HasPrefix(name, "~/") || cwd == "":
		return path.Clean(name)
	}
	return path.Join(Resolve("", cwd), name)
}

// HasDrive reports whether name starts like C:\ or C:/.
func HasDrive(name string) bool {
	return len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
}

// SameFile compares two resolved paths. One that is relative, because its call
// had no known folder, is the same as any that ends in it.
func SameFile(a, b string) bool {
	if HasDrive(a) || HasDrive(b) {
		a, b = strings.ToLower(a), strings.ToLower(b)
	}
	endsIn := func(long, short string) bool {
		short = strings.TrimPrefix(short, "~/")
		return !path.IsAbs(short) && strings.HasSuffix(long, "/"+short)
	}
	return a == b || endsIn(a, b) || endsIn(b, a)
}

// IsComputed reports whether a path has a part that only running the command would give.
func IsComputed(path string) bool { return strings.Contains(path, "$") }

// Fits reports whether a resolved operand, which may be a glob or what find gives, is or covers a file.
// A folder does not cover the files in it.
func Fits(pattern, file string) bool {
	if SameFile(pattern, file) {
		return true
	}
	if !IsGlob(pattern) || IsComputed(pattern) {
		return false
	}
	skipsHidden := strings.HasPrefix(path.Base(pattern), "*") && !strings.Contains(pattern, "**")
	if skipsHidden && strings.HasPrefix(path.Base(file), ".") {
		return false
	}
	if HasDrive(file) {
		pattern, file = strings.ToLower(pattern), strings.ToLower(file)
	}
	if !path.IsAbs(pattern) && !HasDrive(pattern) {
		pattern = "**/" + strings.TrimPrefix(pattern, "~/")
	}
	return doublestar.MatchUnvalidated(pattern, file)
}

// MayChange reports whether a file is one of those that a deep write may change.
func (w Write) MayChange(file string) bool { return w.Deep && isBelow(w.Path, w.Only, file) }

// MayRemove reports whether a file is one of those that a deep removal may remove.
func (r Removal) MayRemove(file string) bool { return r.Deep && isBelow(r.Path, r.Only, file) }

// isBelow reports whether a folder holds a file at any depth, and the file's name fits a glob if that is not "".
func isBelow(folder, only, file string) bool {
	if only != "" && !doublestar.MatchUnvalidated(only, path.Base(file)) {
		return false
	}
	for above := path.Dir(file); above != file; above = path.Dir(file) {
		if Fits(folder, above) {
			return true
		}
		file = above
	}
	return false
}

// IsGlob reports whether a name has a wildcard.
func IsGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

func isStream(name string) bool { return name == "" || name == "-" || strings.HasPrefix(name, "/dev/") }

func isSurelyFolder(name string) bool {
	return strings.HasSuffix(name, "/") || path.Base(name) == "." || path.Base(name) == ".."
}

// mayBeFolder reports whether a name has no extension. Only the disk could tell whether it is a folder's.
func mayBeFolder(name string) bool {
	return isSurelyFolder(name) || !strings.Contains(strings.TrimPrefix(path.Base(name), "."), ".")
}
