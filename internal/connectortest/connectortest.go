// Package connectortest holds the tests that every source and every sink must pass, against its own server.
//
// Data is a series of items: names such as "item-0007", which are safe as a file name, a key, or within any text.
package connectortest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/sdk/sdktest"
)

// A Server can be shut down and brought back, at the same address and with its data.
type Server interface {
	Stop()
	// Start returns once the server answers.
	Start()
}

// Switch is a Server made of two functions.
type Switch struct{ Off, On func() }

// Stop calls Off.
func (s Switch) Stop() { s.Off() }

// Start calls On.
func (s Switch) Start() { s.On() }

// patience is how long a run waits for a server that is starting.
const patience = 2 * time.Minute

// series names items in rising order.
type series struct{ items []string }

func (s *series) next() string {
	s.items = append(s.items, fmt.Sprintf("item-%04d", len(s.items)+1))
	return s.items[len(s.items)-1]
}

var itemName = regexp.MustCompile(`item-\d{4}`)

// ItemsIn returns the items that a text names, each once and in order.
func ItemsIn(text string) []string { return firsts(itemName.FindAllString(text, -1)) }

func firsts(items []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool {
		again := seen[item]
		seen[item] = true
		return again
	})
}

func lacking(have, want []string) []string {
	return slices.DeleteFunc(slices.Clone(want), func(item string) bool { return slices.Contains(have, item) })
}

// compare holds got to want, in any order if anyOrder, and perhaps with repeats.
func compare(t *testing.T, what string, got, want []string, repeats, anyOrder bool) {
	t.Helper()
	seen := slices.Clone(got)
	if repeats {
		seen = firsts(seen)
	}
	if anyOrder {
		slices.Sort(seen)
	}
	if !slices.Equal(seen, want) {
		t.Errorf("%s %v, want %v", what, got, want)
	}
}

func complaints(r *sdktest.Runner) int {
	log := r.Log()
	return strings.Count(log, "level=WARN") + strings.Count(log, "level=ERROR")
}

func stop(t *testing.T, live *sdktest.Live) *sdktest.Result {
	t.Helper()
	result, err := live.Stop()
	if err != nil {
		t.Fatalf("the run ended: %v", err)
	}
	return result
}

func with(settings []sdktest.Setting, giveUp time.Duration) []sdktest.Setting {
	return append(slices.Clone(settings), sdktest.GiveUp(giveUp))
}
