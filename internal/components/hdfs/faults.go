package hdfs

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	hadoop "github.com/colinmarc/hdfs/v2"

	"github.com/weirflow/weir/sdk"
)

// remoteError is an exception of a node's.
type remoteError interface {
	error
	hadoop.Error
}

// fileError is a fault of one file, which trying again does not mend.
type fileError struct{ error }

func (e fileError) Unwrap() error { return e.error }

// classify takes any fault for the cluster's unless it is known to be a file's, since the library words many of its own.
// Among those that pass are safe mode, a standby, a full quota and another writer's lease.
func classify(err error) error {
	_, isFiles := errors.AsType[fileError](err)
	if err == nil || isFiles || sdk.IsTransient(err) {
		return err
	}
	for _, known := range []error{fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, fs.ErrInvalid} {
		if errors.Is(err, known) {
			return err
		}
	}
	remote, ok := errors.AsType[remoteError](err)
	if !ok {
		if strings.Contains(err.Error(), "unexpected sequence number") { // how a refused greeting reads
			err = fmt.Errorf("%w; the name node may want Kerberos, which Weir lacks", err)
		}
		return sdk.Transient(err)
	}
	exception := strings.TrimPrefix(path.Ext(strings.ReplaceAll(remote.Exception(), "$", ".")), ".")
	reason, _, _ := strings.Cut(remote.Message(), "\n\tat ") // Java's stack follows
	told := fmt.Errorf("%s: %.400s", exception, strings.Join(strings.Fields(reason), " "))
	switch exception {
	case "FileNotFoundException":
		return fmt.Errorf("%w: %w", fs.ErrNotExist, told)
	case "AccessControlException":
		return fmt.Errorf("%w: %w", fs.ErrPermission, told)
	case "ParentNotDirectoryException", "InvalidPathException", "PathComponentTooLongException", "UnresolvedPathException",
		"UnresolvedLinkException", "SnapshotAccessControlException", "IllegalArgumentException":
		return fileError{told}
	}
	return sdk.Transient(told)
}
