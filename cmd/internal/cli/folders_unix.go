//go:build unix

package cli

import "path/filepath"

const homeVariable = "HOME"

// dataDir returns the folder in which programs keep the user's data.
func (a *app) dataDir() (string, error) { return a.userDir("XDG_DATA_HOME", ".local/share") }

// desktopDirs returns the folders in which Claude's desktop app may keep its own: that of Linux, and that of macOS.
func (a *app) desktopDirs() []string {
	config, _ := a.userDir("XDG_CONFIG_HOME", ".config") // The caller has found a home folder.
	return []string{config, filepath.Join(a.home(), "Library", "Application Support")}
}
