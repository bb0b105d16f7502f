package file

import (
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

func passingFaults() []error {
	return []error{windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL, windows.ERROR_SHARING_VIOLATION, windows.ERROR_NETNAME_DELETED}
}

func system(info fs.FileInfo) *syscall.Win32FileAttributeData {
	return info.Sys().(*syscall.Win32FileAttributeData)
}

func isMarkedHidden(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && system(info).FileAttributes&syscall.FILE_ATTRIBUTE_HIDDEN != 0
}

func detailsOf(info fs.FileInfo) details {
	return details{accessed: time.Unix(0, system(info).LastAccessTime.Nanoseconds())}
}

func creationTime(_ string, info fs.FileInfo) time.Time {
	return time.Unix(0, system(info).CreationTime.Nanoseconds())
}

func renameNew(from, to string) error { return renameIfFree(from, to) }

// syncFolder does nothing, since Windows cannot sync a folder.
func syncFolder(string) error { return nil }

// mayWrite cannot tell without writing.
func mayWrite(string) error { return nil }
