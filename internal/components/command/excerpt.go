package command

import (
	"strings"
	"sync"
)

// maxErrorText is how much of a command's standard error is kept, as in NiFi.
const maxErrorText = 4000

// An excerpt keeps the start of what is written to it, and accepts the rest so that the writer never blocks.
type excerpt struct {
	limit int

	mu   sync.Mutex
	kept []byte
}

func (e *excerpt) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.kept = append(e.kept, p[:min(len(p), e.limit-len(e.kept))]...)
	return len(p), nil
}

// take returns the text, and begins again.
func (e *excerpt) take() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	text := strings.ToValidUTF8(string(e.kept), "\uFFFD")
	e.kept = e.kept[:0]
	return text
}
