package files

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/sdk"
)

// TimeLayout is how NiFi writes a file's times in attributes.
const TimeLayout = "2006-01-02T15:04:05-0700"

// Marks are what a new file has besides its content. What is blank is left to the system.
type Marks struct {
	Modified     Timestamp
	Permissions  Permissions
	Owner, Group string
}

// EvalMarks evaluates the four properties that give marks. Any of them may be the zero value.
func EvalMarks(f *sdk.File, modified sdk.Expr[Timestamp], permissions sdk.Expr[Permissions], owner, group sdk.Expr[string]) (Marks, error) {
	at, modifiedErr := modified.Eval(f)
	mode, permissionsErr := permissions.Eval(f)
	ownerName, ownerErr := owner.Eval(f)
	groupName, groupErr := group.Eval(f)
	return Marks{at, mode, strings.TrimSpace(ownerName), strings.TrimSpace(groupName)},
		errors.Join(modifiedErr, permissionsErr, ownerErr, groupErr)
}

func (m Marks) forFolder() Marks {
	m.Modified = Timestamp{}
	m.Permissions.Mode |= 0o100 | (m.Permissions.Mode>>1|m.Permissions.Mode>>2)&0o111
	return m
}

// Timestamp is a property that holds a time, or nothing.
type Timestamp struct{ At time.Time }

// UnmarshalText reads NiFi's layout and RFC 3339.
func (t *Timestamp) UnmarshalText(text []byte) (err error) {
	trimmed := strings.TrimSpace(string(text))
	if trimmed == "" {
		return nil
	}
	for _, layout := range []string{TimeLayout, time.RFC3339} {
		if t.At, err = time.Parse(layout, trimmed); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%q is not a time such as 2024-03-01T08:30:00+0100", text)
}

// Permissions is a property that holds a file's mode, or nothing.
type Permissions struct {
	Mode  fs.FileMode
	IsSet bool
}

// Or returns the mode if it is set.
func (p Permissions) Or(usual fs.FileMode) fs.FileMode {
	if p.IsSet {
		return p.Mode
	}
	return usual
}

// UnmarshalText reads rw-r----- and 640.
func (p *Permissions) UnmarshalText(text []byte) error {
	const letters = "rwxrwxrwx"
	trimmed := strings.TrimSpace(string(text))
	*p = Permissions{IsSet: trimmed != ""}
	if n, err := strconv.ParseUint(trimmed, 8, len(letters)); err == nil && len(trimmed) >= 3 {
		p.Mode = fs.FileMode(n)
		return nil
	}
	for i := range min(len(trimmed), len(letters)) {
		if trimmed[i] == letters[i] {
			p.Mode |= 0o400 >> i
		}
	}
	if p.IsSet && p.Mode.String()[1:] != trimmed {
		return fmt.Errorf("%q is not a set of permissions such as rw-r----- or 640", text)
	}
	return nil
}
