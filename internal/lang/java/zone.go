package java

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Zones must not depend on the host.
)

const maxOffset = 18 * 3600

// regions caches zones by id. It holds only ids that exist, so it stays small.
var regions sync.Map

// shortZoneIDs are the ids of java.util.TimeZone, which NiFi 1.x flows use. EST,
// MST and HST are in the zone database.
var shortZoneIDs = map[string]string{
	"ACT": "Australia/Darwin", "AET": "Australia/Sydney", "AGT": "America/Argentina/Buenos_Aires", "ART": "Africa/Cairo",
	"AST": "America/Anchorage", "BET": "America/Sao_Paulo", "BST": "Asia/Dhaka", "CAT": "Africa/Harare",
	"CNT": "America/St_Johns", "CST": "America/Chicago", "CTT": "Asia/Shanghai", "EAT": "Africa/Addis_Ababa",
	"ECT": "Europe/Paris", "IET": "America/Indiana/Indianapolis", "IST": "Asia/Kolkata", "JST": "Asia/Tokyo", //nolint:misspell // A zone id.
	"MIT": "Pacific/Apia", "NET": "Asia/Yerevan", "NST": "Pacific/Auckland", "PLT": "Asia/Karachi",
	"PNT": "America/Phoenix", "PRT": "America/Puerto_Rico", "PST": "America/Los_Angeles", "SST": "Pacific/Guadalcanal",
	"VST": "Asia/Ho_Chi_Minh",
}

// LoadZone is Java's ZoneId.of. An id is a region (Europe/Paris), a short id (PST),
// Z, an offset (+2, -0530, +05:30), or UTC, GMT or UT with an optional offset.
func LoadZone(id string) (*time.Location, error) {
	if id == "UTC" {
		return time.UTC, nil
	}
	if region, ok := shortZoneIDs[id]; ok {
		id = region
	}
	if zone, ok := regions.Load(id); ok {
		if zone, ok := zone.(*time.Location); ok {
			return zone, nil
		}
	}
	if id == "Z" || id == "UT" {
		return time.FixedZone(id, 0), nil
	}
	for _, prefix := range [...]string{"", "UTC", "GMT", "UT"} {
		if rest, ok := strings.CutPrefix(id, prefix); ok {
			if seconds, ok := parseOffsetID(rest); ok {
				return offsetZone(prefix, seconds), nil
			}
		}
	}
	// Go reads "" and "Local" as zones, and any other id as a path, with its many spellings.
	if id != "" && id != "Local" && !strings.Contains(id, ".") && !strings.Contains(id, "//") {
		if zone, err := time.LoadLocation(id); err == nil {
			regions.Store(strings.Clone(id), zone)
			return zone, nil
		}
	}
	return nil, fmt.Errorf("unknown time zone %s: use an id such as America/Los_Angeles, UTC or +05:30", Excerpt(id))
}

func parseOffsetID(id string) (seconds int, ok bool) {
	if len(id) < 2 || id[0] != '+' && id[0] != '-' {
		return 0, false
	}
	digits := id[1:]
	switch {
	case len(digits) == 1:
		digits = "0" + digits
	case len(digits) == 5 && digits[2] == ':':
		digits = digits[:2] + digits[3:]
	case len(digits) == 8 && digits[2] == ':' && digits[5] == ':':
		digits = digits[:2] + digits[3:5] + digits[6:]
	}
	if len(digits)%2 != 0 || len(digits) > 6 {
		return 0, false
	}
	for unit := 3600; digits != ""; unit, digits = unit/60, digits[2:] {
		n, err := strconv.ParseUint(digits[:2], 10, 8)
		if err != nil || n > 59 {
			return 0, false
		}
		seconds += int(n) * unit
	}
	if id[0] == '-' {
		return -seconds, seconds <= maxOffset
	}
	return seconds, seconds <= maxOffset
}

// offsetZone returns a fixed zone under the id that Java gives it.
func offsetZone(prefix string, seconds int) *time.Location {
	style := offsetStyle{colon: true, least: 2, most: 3}
	if prefix == "" {
		style.zero = "Z"
	}
	return time.FixedZone(string(style.append([]byte(prefix), seconds)), seconds)
}

func isPlainOffset(zone *time.Location) bool {
	id := zone.String()
	return id == "Z" || strings.HasPrefix(id, "+") || strings.HasPrefix(id, "-")
}

// InZone returns the instant at which clocks in zone show what wall shows in UTC.
// As in Java, a time that occurs twice is the earlier one, and a skipped time
// moves forward by the length of the gap. time.Date promises neither.
func InZone(wall time.Time, zone *time.Location) time.Time {
	if zone == time.UTC {
		return wall
	}
	_, before := wall.Add(-24 * time.Hour).In(zone).Zone()
	early := wall.Add(-time.Duration(before) * time.Second).In(zone)
	_, after := early.Zone()
	if after == before {
		return early
	}
	late := wall.Add(-time.Duration(after) * time.Second).In(zone)
	if _, offset := late.Zone(); offset == after {
		return late
	}
	return early
}

// WallClock returns what clocks in t's zone show at t, as a time in UTC.
func WallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}
