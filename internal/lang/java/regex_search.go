package java

import (
	"fmt"
	"regexp"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2"
)

// engines is one pattern for each engine. Most patterns need only one, so each
// is compiled when first used.
type engines struct {
	linear                   func() *regexp.Regexp // Nil past Go's limits, such as 1,000 repeats.
	backtracking, afterEmpty func() (*regexp2.Regexp, error)
}

func newEngines(tree *regexNode, groups int) engines {
	backtracking := func(w regexWriter) func() (*regexp2.Regexp, error) {
		return sync.OnceValues(func() (*regexp2.Regexp, error) {
			re, err := regexp2.Compile(w.translate(tree), regexp2.None)
			if err == nil {
				// This runs a clock goroutine, which ends a second after the last search's deadline.
				re.MatchTimeout = RegexTimeLimit
			}
			return re, err
		})
	}
	return engines{
		linear: sync.OnceValue(func() *regexp.Regexp {
			re, _ := regexp.Compile(regexWriter{linear: true}.translate(tree))
			return re
		}),
		backtracking: backtracking(regexWriter{groups: groups}),
		afterEmpty:   backtracking(regexWriter{groups: groups, afterEmpty: true}),
	}
}

// A search walks through the matches in one text.
type search struct {
	regex   *Regex
	engines *engines
	plain   *plainPattern
	text    string
	once    bool

	start, end int
	groups     []int // Nil after a plain scan.
	err        error

	count    int
	deadline time.Time
	linear   *regexp.Regexp
	ahead    [][]int
	last     *regexp2.Match
	offsets  []int // Of each character, since regexp2 counts in those. Nil for ASCII.
}

func (r *Regex) search(s string) search {
	return search{regex: r, engines: &r.part, plain: r.plain, text: s}
}

func (s search) first() ([]int, error) {
	if !s.next() {
		return nil, s.err
	}
	return s.match(), nil
}

func (s *search) match() []int {
	if s.groups == nil {
		return []int{s.start, s.end}
	}
	return s.groups
}

func (s *search) next() bool {
	if s.count++; s.count > 1 && (s.once || s.regex.anchored) {
		return false
	}
	if s.plain != nil {
		s.start, s.end = s.plain.find(s.text, s.end)
		return s.start >= 0
	}
	switch {
	case s.count == 1 && s.canBeLinear():
		s.linear = s.engines.linear()
	case s.count == 2:
		s.deadline = time.Now().Add(RegexTimeLimit + time.Duration(len(s.text)>>20)*time.Second)
	case s.count > 2 && s.ahead == nil && time.Until(s.deadline) < 0:
		s.fail(ErrRegexTimeout)
		return false
	}
	if s.linear != nil {
		s.groups = s.nextLinear()
	} else {
		s.groups = s.nextBacktracking()
	}
	if s.groups == nil {
		return false
	}
	s.start, s.end = s.groups[0], s.groups[1]
	return true
}

func (s *search) fail(err error) { s.err = fmt.Errorf("regex %s: %w", Excerpt(s.regex.source), err) }

// canBeLinear is false where Go would find other spans than Java. Go cannot
// resume in the middle of a text while seeing what came before, and its own walk
// skips an empty match that follows another.
func (s *search) canBeLinear() bool {
	r := s.regex
	resumable := s.once || r.anchored || !r.looksBack || !r.nullable
	return resumable && !r.repeatsNullable && r.linearFor(s.text)
}

func (s *search) nextLinear() []int {
	if s.regex.looksBack && !s.once && !s.regex.anchored {
		if s.count == 1 {
			s.ahead = s.linear.FindAllStringSubmatchIndex(s.text, -1)
		}
		if s.count > len(s.ahead) {
			return nil
		}
		return s.ahead[s.count-1]
	}
	from := s.end
	if s.count > 1 && s.start == s.end {
		if from == len(s.text) {
			return nil
		}
		_, size := utf8.DecodeRuneInString(s.text[from:])
		from += size
	}
	match := s.linear.FindStringSubmatchIndex(s.text[from:])
	for i, offset := range match {
		if offset >= 0 {
			match[i] += from
		}
	}
	return match
}

func (s *search) nextBacktracking() []int {
	compiled := s.engines.backtracking
	if s.count > 1 && s.start == s.end {
		compiled = s.engines.afterEmpty
	}
	re, err := compiled()
	if err != nil {
		s.fail(err)
		return nil
	}
	if s.count == 1 {
		s.last, err = re.FindStringMatch(s.text)
	} else {
		s.last, err = re.FindNextMatch(s.last)
	}
	if err != nil { // It can only be a timeout, and its message holds the whole text.
		s.fail(ErrRegexTimeout)
	}
	if s.last == nil {
		return nil
	}
	if s.count == 1 && !isASCII(s.text) {
		for offset := range s.text {
			s.offsets = append(s.offsets, offset)
		}
		s.offsets = append(s.offsets, len(s.text))
	}
	match := make([]int, 0, 2*len(s.regex.names))
	for i := range s.regex.names {
		switch g := s.last.GroupByNumber(i); {
		case len(g.Captures) == 0:
			match = append(match, -1, -1)
		case s.offsets == nil:
			match = append(match, g.Index, g.Index+g.Length)
		default:
			match = append(match, s.offsets[g.Index], s.offsets[g.Index+g.Length])
		}
	}
	return match
}
