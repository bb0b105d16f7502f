package heap

import (
	"runtime"
	"testing"
)

func TestABusyHeapGetsItsHeadroomOrDoubles(t *testing.T) {
	for live, want := range map[uint64]int{0: 1600, 4 << 20: 1600, 16 << 20: 400, 64 << 20: 100, 1 << 40: 100} {
		if got := busyPercent(live); got != want {
			t.Errorf("with %d bytes live: got %d%%, want %d%%", live, got, want)
		}
	}
}

func TestEachCollectionIsNoticed(t *testing.T) {
	for range 3 {
		collected := nextCollection()
		runtime.GC()
		<-collected
	}
	if live() == 0 {
		t.Error("the runtime reports no live heap")
	}
}
