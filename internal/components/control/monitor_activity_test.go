package control

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestSilencesAndTheirEndsAreReported(t *testing.T) {
	for _, c := range []struct {
		script, want string
		properties   []string
	}{
		{"+4s a1 +9s a2 +17s b3", "quiet10000@23s back17000@30s quiet10000@40s", nil},
		{"+25s b1", "quiet10000@10s quiet20000@20s back25000b@25s quiet10000@35s", []string{"Continually Send Messages", "true", "Copy Attributes", "true"}},
		{"+25s a1", "quiet10000@35s", []string{"Wait for Activity", "true"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, sdk.Processor[MonitorActivity](), "inactive,activity.restored,success", append(c.properties, "Threshold Duration", "10 sec",
				"Inactivity Message", "quiet${inactivityDurationMillis}", "Activity Restored Message", "back${inactivityDurationMillis}${group}")...)
			r.plan.Connections[3].To = "drop"
			equal(t, r.run(c.script, 42*time.Second), c.want)
		})
	}
}

func TestASilenceCanOutlastARestart(t *testing.T) {
	for resets, want := range map[bool]int{true: 0, false: 1} {
		synctest.Test(t, func(t *testing.T) {
			r := sdktest.Start(t, sdk.Processor[MonitorActivity](), sdktest.Props{"Threshold Duration": "10 sec", "Reset State on Restart": resets})
			live := r.Go()
			time.Sleep(time.Minute)
			result, err := live.Stop()
			equal(t, err, nil)
			equal(t, strings.HasSuffix(result.One("inactive").Content, "inactive for 0 minutes"), true)
			equal(t, len(r.Restart().Put("a").Run().Want("success", "a").Files("activity.restored")), want)
		})
	}
}
