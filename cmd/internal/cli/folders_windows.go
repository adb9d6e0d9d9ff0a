package cli

// Claude Code goes by this variable, also where Git Bash has set HOME to another folder.
const homeVariable = "USERPROFILE"

// dataDir returns the folder in which programs keep the user's data.
func (a *app) dataDir() (string, error) {
	if dir := a.getenv("XDG_DATA_HOME"); dir != "" {
		return dir, nil
	}
	return a.userDir("LOCALAPPDATA", `AppData\Local`)
}

// desktopDirs returns the folders in which Claude's desktop app may keep its own.
func (a *app) desktopDirs() []string {
	roaming, _ := a.userDir("APPDATA", `AppData\Roaming`) // The caller has found a home folder.
	return []string{roaming}
}
