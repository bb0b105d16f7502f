package logs

import (
	"log/slog"
	"sync"
	"time"
)

// skipLog counts skipped lines, and logs the count at most once a minute.
type skipLog struct {
	log *slog.Logger

	mu     sync.Mutex
	lines  int
	logged time.Time
}

func (l *skipLog) add(lines int) {
	l.mu.Lock()
	l.lines += lines
	due := time.Since(l.logged) >= time.Minute
	l.mu.Unlock()
	if due {
		l.flush()
	}
}

func (l *skipLog) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lines > 0 {
		l.log.Info("skipped lines that fit no Grok expression", "lines", l.lines)
		l.lines, l.logged = 0, time.Now()
	}
}
