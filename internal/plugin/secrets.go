package plugin

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/redact"
)

// secrets is all that a plug-in has been trusted with, by any flow. What it prints belongs to no one step.
type secrets struct {
	mu      sync.Mutex
	known   map[string]bool
	current *redact.Redactor // nil when known has grown
}

func (s *secrets) add(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known = map[string]bool{}
	}
	for _, value := range values {
		for line := range strings.Lines(value) { // output is logged line by line
			if line = strings.TrimSpace(line); !s.known[line] {
				s.known[line], s.current = true, nil
			}
		}
	}
}

// addConfig adds what can be told before the plug-in sees a config, since it may print that at once.
func (s *secrets) addConfig(c *decl.Component, config decl.Config) {
	for _, name := range config.Sealed {
		s.add(config.Parameters[name])
	}
	for _, p := range config.Properties {
		if c.Secrecy(p.Name) == decl.Secret {
			text, _ := config.Substitute(p.Text) // the plug-in reports a mistake
			s.add(text)
		}
	}
}

func (s *secrets) redactor() *redact.Redactor {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil {
		s.current = redact.New(slices.Collect(maps.Keys(s.known)))
	}
	return s.current
}

func (s *secrets) mask(text string) string { return s.redactor().Text(text) }
