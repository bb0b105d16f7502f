package memo

import (
	"strconv"
	"testing"
)

func TestResultsAndErrorsAreKeptUpToTheSize(t *testing.T) {
	calls := 0
	cache := New(2, func(text string) (int, error) {
		calls++
		return strconv.Atoi(text)
	})
	for range 3 {
		if n, err := cache.Get("7"); n != 7 || err != nil {
			t.Fatalf("got %d, %v", n, err)
		}
		if _, err := cache.Get("x"); err == nil {
			t.Fatal("the error was forgotten")
		}
	}
	cache.Forget("x")
	if _, err := cache.Get("x"); err == nil || calls != 3 {
		t.Errorf("compiled %d times", calls)
	}
	for i := range 100 {
		if n, _ := cache.Get(strconv.Itoa(i)); n != i || len(cache.results) != 2 {
			t.Fatalf("got %d for %d, and %d are kept", n, i, len(cache.results))
		}
	}
}
