package archive

import (
	"io/fs"
	"strconv"
	"time"

	"github.com/weirflow/weir/sdk"
)

const (
	attrSize        = "file.size"
	attrModified    = "file.lastModifiedTime"
	attrCreated     = "file.creationTime"
	attrChanged     = "file.lastMetadataChange"
	attrAccessed    = "file.lastAccessTime"
	attrOwner       = "file.owner"
	attrGroup       = "file.group"
	attrPermissions = "file.permissions"
	attrEncryption  = "file.encryptionMethod"
)

// describeFile sets what every archive tells of a file, once that has its content.
func describeFile(f *sdk.File, modified time.Time) {
	f.Set(attrSize, strconv.FormatInt(f.Size(), 10))
	setTime(f, attrModified, modified)
	setTime(f, attrCreated, modified)
}

// setTime removes a time that is not known, which would otherwise be the archive's own.
func setTime(f *sdk.File, attribute string, t time.Time) {
	if t.IsZero() {
		f.Remove(attribute)
	} else {
		f.Set(attribute, t.UTC().Format("2006-01-02T15:04:05-0700"))
	}
}

func setPermissions(f *sdk.File, mode fs.FileMode) { f.Set(attrPermissions, mode.Perm().String()[1:]) }
