package main

import _ "unsafe" // for go:linkname

// Wine 8 refuses the call with which os.RemoveAll deletes a file, and gives an error that Go does not
// take for an older Windows. `make windows` adds this file to the command, so that Go uses the older call.

//go:linkname useOlderDelete internal/syscall/windows.TestDeleteatFallback
var useOlderDelete bool

func init() { useOlderDelete = true }
