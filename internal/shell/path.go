package shell

import (
	"path"
	"strings"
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
