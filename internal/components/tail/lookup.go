package tail

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// tails tells whether a path is one that "Files to Tail" matches.
func (p *TailFile) tails(path string) bool {
	if p.names == nil || codecOf(path) != nil {
		return false
	}
	relative, err := filepath.Rel(p.root, path)
	if err != nil || !filepath.IsLocal(relative) || !p.Recursive && filepath.Base(relative) != relative {
		return false
	}
	matches, _ := p.names.Matches(relative) // a name is too short to exhaust the matcher
	return matches
}

// find lists the files to tail, whatever their age.
func (p *TailFile) find() (paths []string, err error) {
	if p.names == nil {
		_, err := os.Stat(filepath.Dir(p.root))
		return []string{p.root}, err
	}
	err = fs.WalkDir(os.DirFS(p.root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(p.root, name)
		switch {
		case err != nil && name == ".":
			return fmt.Errorf("list %s: %w", p.root, err)
		case err != nil && p.env != nil:
			p.env.Log().Warn("a folder cannot be listed", "folder", path, "error", err)
		case err != nil:
		case entry.IsDir() && name != "." && !p.Recursive:
			return fs.SkipDir
		case p.tails(path):
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				paths = append(paths, path)
			}
		}
		return nil
	})
	return paths, err
}

func (p *TailFile) newTrail(path string) *trail {
	t := &trail{TailFile: p, path: path, shown: p.Files}
	if p.names != nil {
		relative, _ := filepath.Rel(p.root, path)
		t.shown = filepath.Join(p.Base, relative)
	}
	if p.Rolled != "" {
		t.rolled, _ = rolledNames(p.Rolled, filepath.Base(path)) // Validate has tried it
	}
	return t
}

// lookUp brings the list of trails up to date.
func (p *TailFile) lookUp() error {
	paths, err := p.find()
	if err != nil {
		return err
	}
	all := p.state().All(p.tx)
	begun, resumed := all[begunKey+p.root]
	if !resumed {
		begun.Begun = time.Now().UnixNano()
	}
	for key := range all { // one that has gone may have left rolled files
		if path, ok := strings.CutPrefix(key, currentKey); ok && p.tails(path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	existing := map[string]*trail{}
	for _, t := range p.trails {
		existing[t.path] = t
	}
	var trails []*trail
	for _, path := range slices.Compact(paths) {
		t := existing[path]
		if t == nil {
			t = p.newTrail(path)
		}
		_, known := all[currentKey+path]
		info, err := os.Stat(path)
		stale := p.names != nil && err == nil && time.Since(info.ModTime()) > p.MaxAge
		switch start := p.Start; {
		case known && p.names != nil && errors.Is(err, fs.ErrNotExist) && t.isGone():
			t.release()
			p.state().Delete(p.tx, currentKey+path)
			p.state().Delete(p.tx, pastKey+path)
			continue
		case known && stale:
			t.release()
		case known:
		case stale && (resumed || start != currentTime):
			continue
		default:
			if resumed && start == currentTime {
				start = beginningOfFile
			}
			if err := t.begin(start, begun.Begun); err != nil && (p.names == nil || errors.Is(err, errMoving)) {
				return err
			} else if err != nil {
				t.warn("it is left out until the next lookup: %v", err)
				continue
			}
		}
		trails = append(trails, t)
	}
	if !resumed {
		p.save(begunKey+p.root, begun)
	}
	p.trails, p.lookedUp = trails, time.Now()
	return nil
}

// isGone tells whether a deleted file has been read to its end, and none of its generations is left.
func (t *trail) isGone() bool {
	t.load()
	relatives, err := t.relatives()
	if errors.Is(err, fs.ErrNotExist) {
		return t.held == nil
	}
	return t.current.Offset == 0 && err == nil && !slices.ContainsFunc(relatives, t.mayBeCopy)
}

func (t *trail) release() {
	t.hold(nil)
	t.closeOpened()
}

// begin gives a trail its first position. Unless it is to read them, files that were rolled by a time count as read.
func (t *trail) begin(start string, rolledBy int64) error {
	defer t.closeOpened()
	live, err := t.openLive()
	if err != nil {
		return err
	}
	files, err := t.survey(live)
	if err != nil {
		return err
	}
	t.current, t.past, t.loadedIn = position{}, nil, t.polls
	for _, f := range files {
		if start != beginningOfTime && t.isRolled(f.path) && !t.tails(f.path) && f.Size > 0 && f.Modified <= rolledBy {
			end, err := f.end()
			if err != nil {
				return err
			}
			t.past = append(t.past, end)
		}
	}
	if live == nil {
		t.warn("it does not exist yet")
	} else if start == currentTime {
		if t.current, err = live.lastLine(); err != nil {
			return err
		}
	}
	t.save(currentKey+t.path, saved{Current: t.current})
	t.save(pastKey+t.path, saved{Past: t.past})
	return nil
}

// lastLine is the position after the last line that has ended.
func (f *file) lastLine() (position, error) {
	from := max(0, f.Size-partSize)
	data, err := f.read(from, partSize)
	if err != nil || from+int64(wholeLines(data)) == 0 {
		return position{}, err
	}
	return f.seek(from + int64(wholeLines(data)))
}
