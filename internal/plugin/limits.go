package plugin

import (
	"fmt"
	"os"
	"time"

	"github.com/weirflow/weir/internal/units"
)

// Limits say when a plug-in counts as hung.
type Limits struct {
	// Call is how long a call may go without returning or asking Weir for anything. It does not apply to Poll, which may
	// wait for data. A Transform has it for each FlowFile.
	Call time.Duration
	// Silence is how long the process may take to start, to answer a heartbeat, or to return from a cancelled call.
	Silence time.Duration
}

// The variables that set the limits, and what holds without them.
const (
	CallLimitVariable    = "WEIR_PLUGIN_CALL_LIMIT"
	SilenceLimitVariable = "WEIR_PLUGIN_SILENCE_LIMIT"

	defaultCallLimit    = 10 * time.Minute
	defaultSilenceLimit = 30 * time.Second
	leastLimit          = 100 * time.Millisecond
)

func limitsFromEnvironment() (limits Limits, err error) {
	if limits.Call, err = limit(CallLimitVariable, defaultCallLimit); err == nil {
		limits.Silence, err = limit(SilenceLimitVariable, defaultSilenceLimit)
	}
	return limits, err
}

func limit(variable string, usual time.Duration) (time.Duration, error) {
	text := os.Getenv(variable)
	if text == "" {
		return usual, nil
	}
	period, err := units.ParsePeriod(text)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", variable, err)
	}
	if period < leastLimit {
		return 0, fmt.Errorf("%s: %s is below the least allowed, %s", variable, text, leastLimit)
	}
	return period, nil
}
