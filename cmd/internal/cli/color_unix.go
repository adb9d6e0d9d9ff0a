//go:build unix

package cli

import "io"

// enableColor reports whether a terminal can show color. Here every terminal can.
func enableColor(io.Writer) bool { return true }
