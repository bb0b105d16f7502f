package hdfs

import (
	"cmp"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

// umask is a property that holds the permissions to take away.
type umask struct{ bits fs.FileMode }

func (u *umask) UnmarshalText(text []byte) error {
	bits, err := strconv.ParseUint(strings.TrimSpace(string(text)), 8, 9)
	if err != nil {
		return fmt.Errorf("%q is not a umask in octal, such as 027", text)
	}
	u.bits = fs.FileMode(bits)
	return nil
}

// fileDefaults returns what the files say of new files. Zero leaves the choice to the name node.
func (c configuration) fileDefaults() (replication int, blockSize int64, mask umask, err error) {
	if replication, err = strconv.Atoi(cmp.Or(c.get("dfs.replication"), "0")); err != nil || replication < 0 {
		return 0, 0, mask, fmt.Errorf("dfs.replication is %q, and not a number of copies", c.get("dfs.replication"))
	}
	written := cmp.Or(c.get("dfs.blocksize"), c.get("dfs.block.size"), "0")
	digits, shift := strings.ToLower(written), 0
	if unit := strings.IndexByte("kmg", digits[len(digits)-1]); unit >= 0 {
		digits, shift = digits[:len(digits)-1], 10*(unit+1)
	}
	if blockSize, err = strconv.ParseInt(digits, 10, 64-shift); err != nil || blockSize < 0 {
		return 0, 0, mask, fmt.Errorf("dfs.blocksize is %q, and not a size such as 128m", written)
	}
	if err = mask.UnmarshalText([]byte(cmp.Or(c.get("fs.permissions.umask-mode"), "022"))); err != nil {
		err = fmt.Errorf("fs.permissions.umask-mode: %w", err)
	}
	return replication, blockSize << shift, mask, err
}
