package tail

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// errMoving says that files changed under a look at them. The next one will do better.
var errMoving = errors.New("the files are being rotated")

// rolledNames compiles a glob as Java reads it, in which ${filename} is a file's name without its extension.
func rolledNames(glob, name string) (*regexp.Regexp, error) {
	var pattern strings.Builder
	inChoice := false
	for rest := glob; rest != ""; {
		size, piece := 1, regexp.QuoteMeta(rest[:1])
		switch c := rest[0]; {
		case strings.HasPrefix(rest, "${filename}"):
			size, piece = len("${filename}"), regexp.QuoteMeta(strings.TrimSuffix(name, filepath.Ext(name)))
		case c == '/':
			return nil, errors.New("it names no folder, since rolled files lie beside the tailed one")
		case c == '*':
			piece = ".*"
		case c == '?':
			piece = "."
		case c == '\\' && len(rest) > 1:
			size, piece = 2, regexp.QuoteMeta(rest[1:2])
		case c == '[':
			members, _, closed := strings.Cut(rest[1:], "]")
			if size = len(members) + 2; !closed {
				return nil, errors.New("a [ is not closed")
			}
			members = regexp.QuoteMeta(members)
			if others, negated := strings.CutPrefix(members, "!"); negated {
				members = "^" + others
			}
			piece = "[" + members + "]"
		case c == '{' && !inChoice:
			inChoice, piece = true, "(?:"
		case c == ',' && inChoice:
			piece = "|"
		case c == '}' && inChoice:
			inChoice, piece = false, ")"
		}
		pattern.WriteString(piece)
		rest = rest[size:]
	}
	if inChoice {
		return nil, errors.New("a { is not closed")
	}
	return regexp.Compile("^(?s:" + pattern.String() + ")$")
}

// isRolled tells whether the flow says that a name is one of this file's rolled ones.
func (t *trail) isRolled(path string) bool {
	return t.rolled != nil && t.rolled.MatchString(filepath.Base(path))
}

// mayBeCopy tells whether content alone may show a file to be one of this trail's. Another log may begin the same.
func (t *trail) mayBeCopy(path string) bool {
	return t.isRolled(path) || strings.HasPrefix(path, t.path)
}

// relatives lists the files beside the tailed one that may be earlier generations of it.
func (t *trail) relatives() (paths []string, err error) {
	folder, own := filepath.Split(t.path)
	entries, err := os.ReadDir(folder)
	stem, _, _ := strings.Cut(own, ".")
	if stem == "" || t.current == (position{}) && len(t.past) == 0 {
		stem = own // only what was read can turn up under a looser name, and a thousand logs may share the stem
	}
	for _, entry := range entries {
		name := entry.Name()
		if name == own || !strings.HasPrefix(name, stem) && !t.isRolled(name) {
			continue
		}
		// A link would be a second name, and an archive beside its source is still being made.
		if path := folder + name; entry.Type().IsRegular() && (codecOf(name) == nil || !slices.Contains(paths, withoutExtension(path))) {
			paths = append(paths, path)
		}
	}
	return paths, err
}

func withoutExtension(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

// fingerprint changes when one of the files does.
func fingerprint(paths []string) (print string, settled bool) {
	var all strings.Builder
	settled = true
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			at := stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
			fmt.Fprintln(&all, path, at)
			settled = settled && at.age() > settleTime
		}
	}
	return all.String(), settled
}

// survey opens the relatives, oldest first. They and live are as they all were at one moment.
func (t *trail) survey(live *file) (files []*file, err error) {
	paths, err := t.relatives()
	if err != nil {
		return nil, err
	}
	t.watched = append([]string{t.path, filepath.Dir(t.path)}, paths...)
	for _, path := range paths {
		f, err := t.open(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, errMoving
		case err != nil && t.isRolled(path):
			return nil, err
		case err == nil && (live == nil || f.Inode != live.Inode || f.Inode == 0):
			files = append(files, f)
		}
	}
	if again, err := t.relatives(); err != nil || !slices.Equal(again, paths) || slices.ContainsFunc(files, (*file).moved) {
		return nil, cmp.Or(err, errMoving)
	}
	if _, err := os.Stat(t.path); live == nil && err == nil || live != nil && live.moved() {
		return nil, errMoving
	}
	slices.SortFunc(files, func(a, b *file) int {
		return cmp.Or(cmp.Compare(a.Modified, b.Modified), cmp.Compare(rollNumber(b.path), rollNumber(a.path)), cmp.Compare(a.path, b.path))
	})
	return files, nil
}

// moved tells whether the file's name now leads elsewhere, or it has been truncated.
func (f *file) moved() bool {
	named, err := os.Stat(f.path)
	opened, other := f.handle.Stat()
	return err != nil || other != nil || !os.SameFile(named, opened) || opened.Size() < f.Size
}

// rollNumber is the N of app.log.N, which grows with age. A date is not one.
func rollNumber(path string) int {
	if codecOf(path) != nil {
		path = withoutExtension(path)
	}
	digits := strings.TrimPrefix(filepath.Ext(path), ".")
	if number, err := strconv.Atoi(digits); err == nil && len(digits) <= 4 {
		return number
	}
	return 0
}
