// Package units reads and writes sizes and periods as NiFi's users type them.
package units

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var amount = regexp.MustCompile(`^(\d{1,20}(?:\.\d{1,20})?)\s*([a-zµ]*)$`)

// ParseSize reads a size such as "20 MB". As in NiFi, a KB is 1,024 bytes. A bare number is bytes.
func ParseSize(text string) (int64, error) {
	n, ok := scaled(text, func(unit string) int64 {
		switch unit {
		case "", "b", "byte", "bytes":
			return 1
		case "kb", "kib":
			return 1 << 10
		case "mb", "mib":
			return 1 << 20
		case "gb", "gib":
			return 1 << 30
		case "tb", "tib":
			return 1 << 40
		}
		return 0
	})
	if !ok {
		return 0, fmt.Errorf("%q is not a size such as 512 B, 64 KB or 1.5 GB", text)
	}
	return n, nil
}

// ParsePeriod reads a period such as "30 secs", "500 millis" or "1h30m". Only 0, and -1 for "no limit", need no unit.
func ParsePeriod(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	if text == "-1" {
		return -1, nil
	}
	if n, ok := scaled(text, func(unit string) int64 { return int64(periodUnit(unit)) }); ok {
		return time.Duration(n), nil
	}
	if d, err := time.ParseDuration(text); err == nil && d >= 0 {
		return d, nil
	}
	return 0, fmt.Errorf("%q is not a period such as 500 ms, 30 sec or 2 hours", text)
}

func periodUnit(unit string) time.Duration {
	switch unit {
	case "ns", "nano", "nanos", "nanosecond", "nanoseconds":
		return time.Nanosecond
	case "us", "µs", "micro", "micros", "microsecond", "microseconds":
		return time.Microsecond
	case "ms", "milli", "millis", "millisecond", "milliseconds":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return 24 * time.Hour
	case "w", "wk", "wks", "week", "weeks":
		return 7 * 24 * time.Hour
	}
	return 0
}

// scaled multiplies a number by its unit's factor, which is 0 for an unknown unit.
func scaled(text string, factor func(unit string) int64) (int64, bool) {
	parts := amount.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if parts == nil || factor(parts[2]) == 0 {
		return 0, false
	}
	exact, _ := new(big.Rat).SetString(parts[1])
	exact.Mul(exact, big.NewRat(factor(parts[2]), 1))
	whole := new(big.Int).Quo(exact.Num(), exact.Denom())
	return whole.Int64(), whole.IsInt64()
}

// Size writes a number of bytes for people, in a form that ParseSize reads.
func Size(bytes int64) string {
	value, names := float64(bytes), []string{"B", "KB", "MB", "GB", "TB"}
	for value >= 1024 && len(names) > 1 {
		value, names = value/1024, names[1:]
	}
	return strconv.FormatFloat(math.Round(value*10)/10, 'f', -1, 64) + " " + names[0]
}
