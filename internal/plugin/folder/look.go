package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// The limits of a folder.
const (
	mostFiles   = 200
	largestFile = 1 << 30
	loadsAtOnce = 8
)

// file is what is known of one name in the folder.
type file struct {
	name    string
	seen    stamp // at the last look
	tried   stamp // when it was last loaded or refused
	loading bool
	missing bool // at the last look

	used      *build // its components are in the catalog
	candidate *build // it loaded, and has not been admitted
	problem   error  // why the file as it was tried is not used
}

// stamp tells whether a file has changed. The zero stamp equals no other.
type stamp struct {
	info fs.FileInfo
	err  error
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	return stamp{info, err}
}

func (s stamp) equal(other stamp) bool {
	if s.info == nil || other.info == nil {
		return s.err != nil && other.err != nil
	}
	a, b := s.info, other.info
	return os.SameFile(a, b) && a.Mode() == b.Mode() && (a.IsDir() || a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()))
}

// look starts to load the files that have changed, and forgets those that are gone. If it is patient, a change counts
// only at the second look that finds it.
func (f *Folder) look(patient bool) (differs, settling bool) {
	names, err := f.names()
	problem := ""
	if err != nil {
		problem = err.Error()
	}
	if differs, f.problem = problem != f.problem, problem; err != nil {
		return differs, false // what is loaded stays: a share may be away for a moment
	}
	for name, known := range f.files {
		_, present := slices.BinarySearch(names, name)
		if !present && known.missing && !known.loading {
			f.retire(known.used, known.candidate)
			delete(f.files, name)
			differs = true
		}
		known.missing, settling = !present, settling || !present
	}
	for _, name := range names {
		if f.files[name] == nil {
			f.files[name], differs = &file{name: name}, true
		}
		known, now := f.files[name], stampOf(filepath.Join(f.options.Path, name))
		steady := now.equal(known.seen)
		switch known.seen = now; {
		case now.equal(known.tried):
		case known.loading || patient && !steady:
			settling = true
		default:
			f.start(known)
			differs = true
		}
	}
	return differs, settling
}

// names returns those of the files, sorted. Hidden ones are passed over, as tools use them while they copy.
func (f *Folder) names() (names []string, _ error) {
	info, err := os.Stat(f.options.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("it cannot be read: %w", cause(err))
	case !info.IsDir():
		return nil, errors.New("it is a file, and not a folder")
	case writableByOthers(info):
		return nil, errors.New("anyone may write to it, and so could run code as Weir; mend that with chmod o-w")
	}
	entries, err := os.ReadDir(f.options.Path)
	if err != nil {
		return nil, fmt.Errorf("it cannot be read: %w", cause(err))
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	if len(names) > mostFiles {
		return nil, fmt.Errorf("it has %d files, and the limit is %d", len(names), mostFiles)
	}
	return names, nil
}

// unfit says why a file must not be run, if it must not.
func (s stamp) unfit() error {
	switch {
	case s.err != nil:
		return fmt.Errorf("it cannot be read: %w", cause(s.err))
	case s.info.IsDir():
		return errors.New("it is a folder; put the built program itself in the plug-in folder")
	case !s.info.Mode().IsRegular():
		return errors.New("it is not an ordinary file")
	case s.info.Size() > largestFile:
		return errors.New("it is larger than the limit of 1 GB")
	case writableByOthers(s.info):
		return errors.New("anyone may write to it, and so could run code as Weir; mend that with chmod o-w")
	case runtime.GOOS == "windows" && !strings.EqualFold(filepath.Ext(s.info.Name()), ".exe"):
		return errors.New("it is not executable: its name does not end in .exe")
	case slices.Contains([]string{".nar", ".jar"}, strings.ToLower(filepath.Ext(s.info.Name()))):
		return errors.New("it is a Java archive, and a plug-in is a Go program; `weir plugin new` starts one")
	case runtime.GOOS != "windows" && s.info.Mode()&0o111 == 0:
		return errors.New("it is not executable; if it is a plug-in, mend that with chmod +x")
	}
	return nil
}

// Windows has no such bit, and reports it as set.
func writableByOthers(info fs.FileInfo) bool {
	return runtime.GOOS != "windows" && info.Mode()&0o002 != 0
}

// cause leaves out the path, which the listing has already.
func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}
