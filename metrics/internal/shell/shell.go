// Package shell keeps the name under which the released method policy.Set.Has takes a read.
package shell

import "bro-audit/internal/shell"

// Read is a file that a call prints.
type Read = shell.Read
