package files

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// Conflict is what to do when a file's name is in use.
type Conflict uint8

// With Fail and Number, a file that already has exactly the FlowFile's content is no conflict, since that is what a
// repeat after a crash finds.
const (
	// Fail gives [ErrConflict].
	Fail Conflict = iota
	Replace
	// Ignore writes nothing.
	Ignore
	// Number takes the first free name from 1.name to 99.name, and otherwise gives [ErrConflict].
	Number
	// Append adds to the file, which needs an [Appender]. A repeat after a crash adds the content again.
	Append
)

// ErrConflict is the fault of a FlowFile whose name is in use.
var ErrConflict = errors.New("already exists")

var errTaken = errors.New("the name is taken")

const maxNumber = 99

func (b batch) resolveConflict(ctx context.Context, d *delivery) error {
	switch d.Conflict {
	case Ignore:
		d.Ignored = true
		return nil
	case Append:
		return appendTo(ctx, d)
	case Number:
		return b.number(ctx, d)
	}
	same, err := holds(ctx, d)
	if isOutage(ctx, d.System, err) || same {
		return err
	}
	return errors.Join(fmt.Errorf("%q %w", d.Path(), ErrConflict), err)
}

func (b batch) number(ctx context.Context, d *delivery) error {
	name, direct := d.Name, d.Draft == d.Name
	for n := 0; n <= maxNumber; n++ {
		if n > 0 {
			d.Name = fmt.Sprint(n, ".", name)
		}
		if direct {
			d.Draft = d.Name
		}
		same, err := holds(ctx, d)
		if same || isOutage(ctx, d.System, err) {
			return err
		}
		if !errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err = nil; d.draft.path == "" {
			err = b.write(ctx, d)
		}
		if err == nil {
			err = b.publish(ctx, d)
		}
		if !errors.Is(err, errTaken) {
			return err
		}
	}
	d.Name = name
	return fmt.Errorf("%q %w, and so does each name from 1.%s to %d.%[3]s", d.Path(), ErrConflict, name, maxNumber)
}

func appendTo(ctx context.Context, d *delivery) error {
	appender, ok := d.System.(Appender)
	if !ok {
		return fmt.Errorf("append to %q: %w", d.Path(), errors.ErrUnsupported)
	}
	w, err := appender.Append(ctx, d.Path())
	if err == nil {
		if err = d.copy(ctx, w, d.file); err == nil {
			return w.Commit()
		}
		w.Abort()
	}
	return fmt.Errorf("append to %q: %w", d.Path(), err)
}

// holds tells whether the file that has a delivery's name has exactly its content.
func holds(ctx context.Context, d *delivery) (bool, error) {
	entry, err := d.System.Lstat(ctx, d.Path())
	if err != nil || entry.Kind != Regular || d.Encode == nil && entry.Size != d.file.Size() {
		return false, err
	}
	existing, _, err := d.System.Open(ctx, d.Path())
	if err != nil {
		return false, err
	}
	there, here := sha256.New(), sha256.New()
	_, err = io.Copy(there, existing)
	err = cmp.Or(err, existing.Close(), d.copy(ctx, here, d.file))
	return err == nil && bytes.Equal(there.Sum(nil), here.Sum(nil)), err
}
