package cache

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// disk is what checkpoints would hold.
type disk map[string][]byte

func (d disk) save(key string, stored []byte) {
	if (stored == nil) != (d[key] != nil) {
		panic("a row is written twice, or removed without being there")
	}
	if d[key] = stored; stored == nil {
		delete(d, key)
	}
}

func (d disk) restore(t *testing.T, limits Limits) *Map {
	m := New()
	for key, stored := range d {
		if err := m.Restore(key, stored); err != nil {
			t.Fatal(err)
		}
	}
	m.Limit(limits)
	return m
}

// In a script "a" writes a key, "a5" with a life of 5 seconds, "?a" reads it, "-a" removes it, "." lets a second pass
// and "!" restarts.
func TestWhatIsKept(t *testing.T) {
	three := func(e Eviction) Limits { return Limits{Entries: 3, Bytes: 100, Eviction: e} }
	for _, c := range []struct {
		limits       Limits
		script, want string
	}{
		{three(FirstIn), "a b c ?a d", "bcd"},
		{three(FirstIn), "a b c a ! d", "acd"},
		{three(LeastRecentlyUsed), "a b c ?a d", "acd"},
		{three(LeastRecentlyUsed), "a b c ?a ! d", "bcd"},
		{three(LeastFrequentlyUsed), "a b c ?a ?a ?c ?b ?b d e", "abe"},
		{three(FirstIn), "a b c -b -x d", "acd"},
		{three(FirstIn), "a b1 c . d", "acd"},
		{three(FirstIn), "a2 b3 . ! . c", "bc"},
		{Limits{Entries: 9, Bytes: 5}, "a b c", "bc"},
		{Limits{Entries: 9, Bytes: 100, Age: 2 * time.Second}, "a9 b c1 . b . d", "bd"},
		{Limits{Entries: 9, Bytes: 100, Age: 1<<63 - 1}, "a . b", "ab"},
	} {
		saved, now := disk{}, time.Unix(1e9, 0)
		m := saved.restore(t, c.limits)
		for word := range strings.FieldsSeq(c.script) {
			switch life, _ := strconv.Atoi(word[1:]); word[0] {
			case '.':
				now = now.Add(time.Second + time.Millisecond)
			case '!':
				m = saved.restore(t, c.limits)
			case '?':
				if got := m.Get(word[1:], now); string(got) != "v" {
					t.Errorf("%s: %s is %q", c.script, word, got)
				}
			case '-':
				m.Apply([]Change{{Key: word[1:]}}, now, saved.save)
			default:
				m.Apply([]Change{{word[:1], []byte("v"), time.Duration(life) * time.Second}}, now, saved.save)
			}
		}
		entries, bytes := m.Size()
		got := strings.Join(slices.Sorted(maps.Keys(saved.restore(t, c.limits).entries)), "")
		if got != c.want || entries != len(got) || entries != len(saved) || bytes != 2*int64(entries) || len(maps.Collect(m.All(now))) != entries {
			t.Errorf("%s: %q is saved, of %d entries with %d bytes; want %q", c.script, got, entries, bytes, c.want)
		}
	}
}

func TestTheStoredFormStays(t *testing.T) {
	saved, limits := disk{}, OfFlow().Limits
	saved.restore(t, limits).Apply([]Change{{"k", []byte("value"), 300}}, time.Unix(0, 200), saved.save)
	if got := string(saved["\x00\x00\x00\x00\x00\x00\x00\xc8"]); got != "\x01\xac\x02\x01kvalue" {
		t.Errorf("%q", got)
	}
	if m := saved.restore(t, limits); m.Get("k", time.Unix(0, 499)) == nil || m.Get("k", time.Unix(0, 500)) != nil {
		t.Error("it does not last for its life")
	}
	for row, want := range map[string]string{"": "cut short", "\x01\x00\x02k": "cut short", "\x02\x00\x01k": "has layout 2"} {
		if err := New().Restore("12345678", []byte(row)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", row, err)
		}
	}
}

func BenchmarkAddingToAFullMap(b *testing.B) {
	for _, size := range []int{1000, 1_000_000} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			m, now, next := New(), time.Now(), 0
			m.Limit(Limits{Entries: size, Bytes: 1 << 40, Eviction: LeastRecentlyUsed})
			add := func() {
				next++
				m.Apply([]Change{{Key: strconv.Itoa(next), Value: []byte("12345678")}}, now, func(string, []byte) {})
			}
			for range size {
				add()
			}
			for b.Loop() {
				add()
			}
		})
	}
}
