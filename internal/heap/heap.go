// Package heap paces Go's garbage collector for a process whose live data is small and whose garbage is not.
//
// Left alone, the collector would run each time a few batches had passed, and would keep the memory of a busy spell
// for minutes after it.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// headroom is how much garbage a busy process may gather between two collections.
	headroom = 64 << 20
	// quietAfter is how long without a collection ends a busy spell.
	quietAfter = 5 * time.Second

	usualPercent = 100
	// smallestHeap is the least that the runtime applies its percentage to.
	smallestHeap = 4 << 20
)

// Pace takes charge of the collector for the rest of the process, unless the user has set GOGC.
func Pace() {
	if os.Getenv("GOGC") == "" {
		go pace()
	}
}

func pace() {
	var last time.Time
	var quiet <-chan time.Time
	for collected := nextCollection(); ; {
		select {
		case <-collected:
			if time.Since(last) < quietAfter {
				debug.SetGCPercent(busyPercent(live()))
				quiet = time.After(quietAfter)
			}
			last = time.Now()
		case <-quiet:
			debug.SetGCPercent(usualPercent)
			runtime.GC() // a sync.Pool lets go only at the second collection
			debug.FreeOSMemory()
			quiet = nil
		}
		collected = nextCollection()
	}
}

func busyPercent(live uint64) int {
	return max(usualPercent, int(100*headroom/max(live, smallestHeap)))
}

func live() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// nextCollection returns a channel that closes after the next collection.
func nextCollection() <-chan struct{} {
	collected := make(chan struct{})
	// It holds a pointer, so the allocator cannot pack it beside an object that lives on.
	runtime.AddCleanup(new(*byte), func(c chan struct{}) { close(c) }, collected)
	return collected
}
