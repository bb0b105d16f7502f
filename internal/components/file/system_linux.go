package file

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func detailsOf(info fs.FileInfo) details {
	s := info.Sys().(*syscall.Stat_t)
	return details{
		inode: s.Ino, hasOneName: s.Nlink == 1, changed: time.Unix(s.Ctim.Unix()), accessed: time.Unix(s.Atim.Unix()),
		owner: strconv.FormatUint(uint64(s.Uid), 10), group: strconv.FormatUint(uint64(s.Gid), 10),
	}
}

// creationTime gives the modified time where the file system keeps no other, as Java does.
func creationTime(path string, info fs.FileInfo) time.Time {
	var s unix.Statx_t
	if err := unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_BTIME, &s); err != nil || s.Mask&unix.STATX_BTIME == 0 {
		return info.ModTime()
	}
	return time.Unix(s.Btime.Sec, int64(s.Btime.Nsec))
}

// renameNew renames a file, unless the new name is in use.
func renameNew(from, to string) error {
	err := unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, unix.EINVAL), errors.Is(err, errors.ErrUnsupported): // such as on NFS
		return renameIfFree(from, to)
	default:
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
}
