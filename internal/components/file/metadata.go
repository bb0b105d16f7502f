package file

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/sdk"
)

// metadata is what PutFile sets on a file besides its content. What is blank is left to the system.
type metadata struct {
	modified     timestamp
	permissions  permissions
	owner, group string
}

func (p *PutFile) metadata(f *sdk.File) (metadata, error) {
	modified, modifiedErr := p.Modified.Eval(f)
	permissions, permissionsErr := p.Permissions.Eval(f)
	owner, ownerErr := p.Owner.Eval(f)
	group, groupErr := p.Group.Eval(f)
	return metadata{modified, permissions, strings.TrimSpace(owner), strings.TrimSpace(group)},
		errors.Join(modifiedErr, permissionsErr, ownerErr, groupErr)
}

func (m metadata) forFolder() metadata {
	m.modified = timestamp{}
	m.permissions.mode |= 0o100 | (m.permissions.mode>>1|m.permissions.mode>>2)&0o111
	return m
}

// initialMode keeps a file from ever being more open than was asked.
func (m metadata) initialMode(usual fs.FileMode) fs.FileMode {
	if m.permissions.isSet {
		return m.permissions.mode
	}
	return usual
}

func (m metadata) apply(path string, log *slog.Logger) error {
	if !m.modified.at.IsZero() {
		if err := os.Chtimes(path, time.Time{}, m.modified.at); err != nil {
			return err
		}
	}
	if m.permissions.isSet {
		if err := os.Chmod(path, m.permissions.mode); err != nil {
			return err
		}
	}
	if m.group != "" {
		id, err := groupID(m.group)
		if err == nil {
			err = os.Lchown(path, -1, id)
		}
		if err != nil {
			log.Warn("Cannot set a file's group", "group", m.group, "reason", err)
		}
	}
	if m.owner != "" {
		id, err := userID(m.owner)
		if err == nil {
			err = os.Lchown(path, id, -1)
		}
		if err != nil {
			log.Warn("Cannot set a file's owner", "owner", m.owner, "reason", err)
		}
	}
	return nil
}

type timestamp struct{ at time.Time }

func (t *timestamp) UnmarshalText(text []byte) (err error) {
	trimmed := strings.TrimSpace(string(text))
	if trimmed == "" {
		return nil
	}
	for _, layout := range []string{timeLayout, time.RFC3339} {
		if t.at, err = time.Parse(layout, trimmed); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%q is not a time such as 2024-03-01T08:30:00+0100", text)
}

type permissions struct {
	mode  fs.FileMode
	isSet bool
}

func (p *permissions) UnmarshalText(text []byte) error {
	const letters = "rwxrwxrwx"
	trimmed := strings.TrimSpace(string(text))
	*p = permissions{isSet: trimmed != ""}
	if n, err := strconv.ParseUint(trimmed, 8, len(letters)); err == nil && len(trimmed) >= 3 {
		p.mode = fs.FileMode(n)
		return nil
	}
	for i := range min(len(trimmed), len(letters)) {
		if trimmed[i] == letters[i] {
			p.mode |= 0o400 >> i
		}
	}
	if p.isSet && p.mode.String()[1:] != trimmed {
		return fmt.Errorf("%q is not a set of permissions such as rw-r----- or 640", text)
	}
	return nil
}
