package control

import (
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestCountersCountOnceThroughACrash(t *testing.T) {
	r := sdktest.Start(t, sdk.Transform[UpdateCounter](), sdktest.Props{"counter-name": "${name}", "delta": "${n}"})
	r.Put("a", "name", "x", "n", "5").Put("b", "name", "x", "n", "-2").Put("no number", "name", "x").Put("no name", "n", "1")
	r.Put("long", "name", strings.Repeat("x", maxCounterName+1), "n", "1").Run(sdktest.CrashBeforeCommit)
	r.Run().Want("success", "a", "b").Want("", "no number", "no name", "long")
	equal(t, r.Restart().Counter("x"), 3)
}

func TestDataCannotMakeCountersWithoutEnd(t *testing.T) {
	var p UpdateCounter
	for i := range maxCounters {
		equal(t, p.admit(string(rune('a'+i))), nil)
	}
	equal(t, p.admit("a"), nil)
	equal(t, p.admit("one more") != nil, true)
}
