package tail

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk/sdktest"
)

// A logger writes and rotates at random, and remembers all that it wrote.
type logger struct {
	folder
	random  *rand.Rand
	written strings.Builder
	header  string
	rolled  int
}

func (l *logger) write() {
	var text strings.Builder
	if !l.has("app.log") || l.text("app.log") == "" {
		text.WriteString(l.header)
	}
	for range 1 + l.random.IntN(4) {
		fmt.Fprintf(&text, "%08d%s", l.written.Len()+text.Len(), strings.Repeat("x", l.random.IntN(3)*300))
		text.WriteString([]string{"\n", "\n", "\r\n", ""}[l.random.IntN(4)])
	}
	if l.header != "" && strings.HasPrefix(text.String(), l.header) {
		text.WriteString("\n") // a header alone does not tell generations apart
	}
	l.add("app.log", text.String())
	l.written.WriteString(text.String())
}

func (l *logger) rotate() {
	if !l.has("app.log") {
		return
	}
	for n := l.rolled; n > 0; n-- {
		for _, extension := range []string{"", ".gz"} {
			if name := fmt.Sprint("app.log.", n, extension); l.has(name) {
				l.rename(name, fmt.Sprint("app.log.", n+1, extension))
			}
		}
	}
	l.rolled++
	switch l.random.IntN(3) {
	case 0:
		l.copyTruncate("app.log.1")
	case 1: // the next file may get this one's inode
		l.put("app.log.1", l.text("app.log"))
		l.remove("app.log")
	default:
		l.rename("app.log", "app.log.1")
	}
}

func (l *logger) act() {
	switch choice := l.random.IntN(10); {
	case choice < 6:
		l.write()
	case choice < 9:
		l.rotate()
	default:
		if name := fmt.Sprint("app.log.", 1+l.random.IntN(3)); l.has(name) {
			l.gzip(name)
		}
	}
}

func everyByteComesOnceAndInOrder(t *testing.T, seed uint64, beside bool) {
	l := &logger{folder: newFolder(t), random: rand.New(rand.NewPCG(seed, 8))}
	if seed%3 == 0 {
		l.header = "time,level,text\n"
	}
	r := l.tail(rolling())
	got := joined(r.Run())
	if beside {
		r.Go()
	}
	for range 60 {
		l.act()
		switch choice := l.random.IntN(12); {
		case beside && choice == 0:
			r.Restart().Go()
		case beside:
			time.Sleep(time.Duration(choice) * time.Millisecond / 2)
		case choice < 2:
			got += joined(r.Run([]sdktest.Crash{sdktest.CrashBeforeCommit, sdktest.CrashAfterCommit}[choice]))
		case choice < 4:
			got += joined(r.Run())
		}
	}
	l.add("app.log", "end\n")
	got += joined(r.Restart().Run())
	if want := l.written.String() + "end\n"; got != want {
		same := 0
		for same < min(len(got), len(want)) && got[same] == want[same] {
			same++
		}
		entries, _ := os.ReadDir(l.path)
		t.Errorf("seed %d: from byte %d came %.60q, want %.60q; %d bytes for %d\n%v\n%s", seed, same, got[same:], want[same:], len(got), len(want), entries, r.Log())
	}
}

func trySeeds(t *testing.T, from, to uint64) {
	for seed := from; seed < to; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			everyByteComesOnceAndInOrder(t, seed, seed%2 == 0)
		})
	}
}

func TestWritesRotationsAndCrashes(t *testing.T) { trySeeds(t, 0, 8) }

func TestManyWritesRotationsAndCrashes(t *testing.T) {
	testserver.Slow(t)
	trySeeds(t, 8, 200)
}
