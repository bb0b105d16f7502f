package folder

import (
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/weirflow/weir/internal/plugin"
)

// build is a plug-in that has loaded, from a private copy of one state of a file.
type build struct {
	*plugin.Program
	copy    string
	sum     [sha256.Size]byte
	written time.Time
}

func (b *build) close() error { return errors.Join(b.Close(), os.RemoveAll(filepath.Dir(b.copy))) }

// result is the end of a load. It has neither a build nor an error if the file holds what is in use already.
type result struct {
	file  *file
	build *build
	err   error
}

var errIncomplete = errors.New("it is incomplete, and loads once the rest has been copied")

// start loads a file in the background, so that one which hangs holds up no other.
func (f *Folder) start(known *file) {
	known.loading, known.tried = true, known.seen
	wanted, used := known.seen, known.used
	f.loaders.Go(func() {
		r := result{file: known}
		if r.err = wanted.unfit(); r.err == nil {
			r.build, r.err = f.load(known.name, wanted, used)
		}
		select {
		case f.results <- r:
		case <-f.ctx.Done():
			if r.build != nil {
				_ = r.build.close() // Close deletes all copies
			}
		}
	})
}

func (f *Folder) loading() (names []string) {
	for name, known := range f.files {
		if known.loading {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (f *Folder) take(r result) {
	f.retire(r.file.candidate)
	r.file.loading, r.file.candidate, r.file.problem = false, r.build, r.err
}

func (f *Folder) load(name string, wanted stamp, used *build) (loaded *build, err error) {
	select {
	case f.slots <- struct{}{}:
		defer func() { <-f.slots }()
	case <-f.ctx.Done():
		return nil, f.ctx.Err()
	}
	path := filepath.Join(f.options.Path, name)
	source, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("it cannot be read: %w", cause(err))
	}
	defer func() { _ = source.Close() }()
	b := &build{written: wanted.info.ModTime()}
	if b.copy, b.sum, err = f.copies.add(name, io.LimitReader(source, wanted.info.Size())); err != nil {
		return nil, fmt.Errorf("it cannot be copied to be run: %w", err)
	}
	defer func() {
		if loaded == nil {
			_ = os.RemoveAll(filepath.Dir(b.copy)) // Close tries again
		}
	}()
	// The file that was opened must be the one that was checked, and still as it was.
	if info, err := source.Stat(); !wanted.equal(stamp{info, err}) || cutShort(source, info.Size()) {
		return nil, errIncomplete
	} else if used != nil && used.sum == b.sum {
		return nil, nil
	}
	if b.Program, err = plugin.Load(f.ctx, b.copy, f.options.Log); err != nil {
		return nil, err
	}
	return b, nil
}

// cutShort tells whether a copy has stalled: the file is empty, or is shorter than its ELF headers say. Such a program
// may start, and crash when it first needs a missing page.
func cutShort(program io.ReaderAt, size int64) bool {
	magic := make([]byte, len(elf.ELFMAG))
	if n, _ := program.ReadAt(magic, 0); string(magic[:n]) != elf.ELFMAG[:n] {
		return false
	}
	headers, err := elf.NewFile(program)
	return err != nil || slices.ContainsFunc(headers.Progs, func(p *elf.Prog) bool { return p.Off+p.Filesz > uint64(size) }) ||
		slices.ContainsFunc(headers.Sections, func(s *elf.Section) bool {
			return s.Type != elf.SHT_NOBITS && s.Offset+s.FileSize > uint64(size)
		})
}
