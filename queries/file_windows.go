package queries

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/windows"
)

// On Windows, DuckDB locks a file by not sharing it. Nobody else can then open it, or rename another file over it.

// isLocked reports whether opening a store failed because another process holds it. DuckDB gives the
// cause in the user's language, but it only gets a file that checkHeader could open a moment earlier.
func isLocked(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || strings.Contains(err.Error(), "Cannot open file")
}

// wasReplaced reports whether path no longer names the file that is attached. Opening and locking are one step here.
func wasReplaced(string, fs.FileInfo) bool { return false }

// makePrivate lets only the current user use a file, whatever its folder allows.
func makePrivate(path string) error {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;;FA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		return err
	}
	list, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	const what = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	return windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, what, nil, nil, list, nil)
}

// placeUnlessTaken gives a file the path to, unless another file has it. A hard link will not do:
// once another process has opened the file, its first name cannot be removed.
func placeUnlessTaken(from, to string) error {
	source, sourceErr := windows.UTF16PtrFromString(from)
	target, targetErr := windows.UTF16PtrFromString(to)
	if err := errors.Join(sourceErr, targetErr); err != nil {
		return err
	}
	if err := windows.MoveFile(source, target); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// replaceFile puts a file in the place of the store's, whose write lock s holds. It has to release
// that lock first, so it makes sure that no other process has written to the store since.
func (s *Store) replaceFile(ctx context.Context, fresh string) error {
	if err := s.detach(ctx); err != nil {
		return err
	}
	released, err := os.Stat(s.path)
	if err != nil {
		return err
	}
	return s.whileLocked(ctx, s.path, func() error {
		now, err := os.Stat(s.path)
		if err != nil {
			return err
		}
		if !now.ModTime().Equal(released.ModTime()) {
			return errors.New("another process wrote to it meanwhile; run the command again")
		}
		err = os.Rename(fresh, s.path)
		if errors.Is(err, windows.ERROR_ACCESS_DENIED) { // A rename says this of a file that is open.
			return windows.ERROR_SHARING_VIOLATION
		}
		return err
	})
}
