package java

import "testing"

func TestSubstringCountsUTF16(t *testing.T) {
	for _, c := range []struct {
		start, end int
		want       string
		ok         bool
	}{
		{0, 4, "é😀b", true}, {1, 3, "😀", true}, {0, 2, "é?", true}, {2, 4, "?b", true}, {2, 2, "", true},
		{4, 4, "", true}, {3, 5, "", false}, {-1, 1, "", false}, {2, 1, "", false},
	} {
		if got, ok := Substring("é😀b", c.start, c.end); got != c.want || ok != c.ok {
			t.Errorf("%d to %d: %q, %v", c.start, c.end, got, ok)
		}
	}
}

func TestHashCode(t *testing.T) {
	for s, want := range map[string]int32{"": 0, "hello": 99162322, "😀": 1772899} {
		if got := HashCode(s); got != want {
			t.Errorf("%q: %d, want %d", s, got, want)
		}
	}
}
