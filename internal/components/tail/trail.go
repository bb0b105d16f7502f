package tail

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"time"
)

const (
	// settleTime is how long a file must be unchanged before its time can be trusted to show a change, and before the
	// writer of a rolled one is taken to have left it for a new one that is still empty.
	settleTime = 5 * time.Second
	// calmTime is how long files that look the same are left unopened.
	calmTime = time.Minute
)

// A trail follows one name through its generations.
type trail struct {
	*TailFile
	path, shown string
	rolled      *regexp.Regexp

	// These are as in the poll's transaction.
	current  position
	past     []position
	loadedIn int

	// held is the current generation's file. While it is open, it can be read to its end though it is deleted.
	held   *file
	opened []*file // in this step

	watched   []string
	calm      string // their fingerprint, when there was last nothing to do
	calmSince time.Time
	restless  bool // time alone may give it something to do

	nulAt    int64
	nulSince time.Time
	warned   string
}

func (t *trail) warn(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); message != t.warned {
		t.warned = message
		t.env.Log().Warn(message, "file", t.shown)
	}
}

func (t *trail) load() {
	if t.loadedIn != t.polls {
		current, _ := t.state().Get(t.tx, currentKey+t.path)
		past, _ := t.state().Get(t.tx, pastKey+t.path)
		t.current, t.past, t.loadedIn = current.Current, past.Past, t.polls
	}
}

func (t *trail) open(path string) (*file, error) {
	if h := t.held; h != nil && h.unpacked != nil && h.path == path && !h.moved() {
		return h, nil // or each part would unpack all before it
	}
	f, err := open(path)
	if err == nil {
		t.opened = append(t.opened, f)
	}
	return f, err
}

// openLive returns nil while the name stands for no file.
func (t *trail) openLive() (*file, error) {
	live, err := t.open(t.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return live, err
}

func (t *trail) hold(f *file) {
	if t.held != f && t.held != nil {
		t.opened = append(t.opened, t.held)
	}
	t.held = f
}

func (t *trail) closeOpened() {
	for _, f := range t.opened {
		if f != t.held {
			f.close()
		}
	}
	t.opened = nil
}

// step makes at most one FlowFile. What it has done stands even if it then fails.
func (t *trail) step() error {
	before, settled := fingerprint(t.watched)
	if before == t.calm && before != "" && time.Since(t.calmSince) < calmTime {
		return nil
	}
	defer t.closeOpened()
	t.load()
	current, past, emitted := t.current, slices.Clone(t.past), t.emitted
	t.restless, t.calm = false, ""
	err := t.follow()
	if t.current != current {
		t.save(currentKey+t.path, saved{Current: t.current})
	}
	if !slices.Equal(t.past, past) {
		t.save(pastKey+t.path, saved{Past: t.past})
	}
	if err == nil && settled && !t.restless && t.emitted == emitted && t.current == current {
		t.calm, t.calmSince = before, time.Now()
	}
	return err
}

func (t *trail) follow() error {
	live, err := t.openLive()
	if err != nil {
		return err
	}
	continues, err := live.holds(t.current)
	if err != nil {
		return err
	}
	if continues && live.Inode == t.current.Inode {
		t.watched = []string{t.path}
		return t.readLive(live)
	}
	files, err := t.survey(live)
	if err != nil {
		return err
	}
	found, left, err := t.match(append(slices.Clone(t.past), t.current), files)
	if err != nil {
		return err
	}
	rolled := found[len(t.past)]
	if t.current.Offset == 0 && rolled != nil {
		rolled, left = nil, append([]*file{rolled}, left...) // with nothing read, it is like any other
	}
	// The same text in another file: an editor or rsync replaced it.
	if continues && (rolled == nil || rolled.Inode != t.current.Inode) {
		return t.readLive(live)
	}
	if more, err := t.readLateLines(found); more || err != nil {
		return err
	}
	t.past = forget(t.past, found)
	return t.catchUp(rolled, left, live)
}

// readLateLines takes what a writer has added to a generation that was thought to be finished.
func (t *trail) readLateLines(found []*file) (more bool, err error) {
	for i := range t.past {
		f, emitted := found[i], t.emitted
		if f == nil || f.stamp == t.past[i].stamp {
			continue
		}
		at := t.past[i]
		exhausted, err := t.advance(f, &at, f.unpacked != nil || f.age() > settleTime)
		if err != nil {
			return false, err
		}
		if !exhausted || f.unpacked == nil && at.Offset < f.Size {
			at.Size, t.restless = -1, true // it is to be looked at again
		}
		if t.past[i] = at; t.emitted > emitted {
			return true, nil
		}
	}
	return false, nil
}

// catchUp finishes the current generation, which is in rolled if that is not nil, then reads those that were never
// seen, and then the live file.
func (t *trail) catchUp(rolled *file, left []*file, live *file) (err error) {
	if rolled == nil && t.current.Offset > 0 {
		if rolled, err = t.recoverCurrent(left); err != nil {
			return err
		}
	}
	var queue []*file
	if rolled != nil {
		queue = append(queue, rolled)
	}
	for _, f := range left {
		if unread, err := t.isUnread(f, live); err != nil {
			return err
		} else if unread && f != rolled && !slices.ContainsFunc(t.past, func(p position) bool { return p.stamp == f.stamp }) {
			queue = append(queue, f)
		}
	}
	for i, f := range queue {
		succeeded := i < len(queue)-1 || live != nil && live.Size > 0
		complete := f.unpacked != nil || (succeeded || f.age() > settleTime) && (t.PostRollover == 0 || f.age() >= t.PostRollover)
		emitted := t.emitted
		t.hold(f)
		exhausted, err := t.advance(f, &t.current, complete)
		if err != nil {
			return err
		}
		if !exhausted || !complete {
			t.restless, t.behind = true, t.behind || succeeded
			return nil
		}
		if f.unpacked != nil && f.unpacked.damage != nil {
			t.warn("%s is damaged after %d bytes, and the rest of it is lost: %v", f.path, t.current.Offset, f.unpacked.damage)
		}
		if t.retire(); t.emitted > emitted {
			return nil
		}
	}
	if live == nil {
		return nil
	}
	if others, err := t.isOthers(live); others || err != nil {
		return err
	}
	return t.readLive(live)
}

// recoverCurrent returns the deleted file of the current generation if it is still open, and otherwise gives that up.
func (t *trail) recoverCurrent(left []*file) (*file, error) {
	if t.held != nil && t.held.refresh() == nil {
		if holds, err := t.held.holds(t.current); holds || err != nil {
			return t.held, err
		}
	}
	short, err := t.shortCopy(left)
	if err != nil {
		return nil, err
	}
	if short == nil {
		t.warn("it was truncated or replaced, and no rolled file has what was read, so anything after byte %d is lost", t.current.Offset)
	} else if t.current, err = short.end(); err != nil {
		return nil, err
	}
	t.retire()
	return nil, nil
}

func (t *trail) retire() {
	t.past, t.current = append(t.past, t.current), position{}
	t.hold(nil)
}

func (t *trail) readLive(live *file) error {
	t.hold(live)
	at := t.current
	_, err := t.advance(live, &at, false)
	if at.Offset > 0 {
		t.current = at
	}
	return err
}
