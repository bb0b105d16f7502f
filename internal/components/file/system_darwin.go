package file

import (
	"io/fs"
	"strconv"
	"syscall"
	"time"
)

func detailsOf(info fs.FileInfo) details {
	s := info.Sys().(*syscall.Stat_t)
	return details{
		inode: s.Ino, hasOneName: s.Nlink == 1, changed: time.Unix(s.Ctimespec.Unix()), accessed: time.Unix(s.Atimespec.Unix()),
		owner: strconv.FormatUint(uint64(s.Uid), 10), group: strconv.FormatUint(uint64(s.Gid), 10),
	}
}

func creationTime(_ string, info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Birthtimespec.Unix())
}

func renameNew(from, to string) error { return renameIfFree(from, to) }
