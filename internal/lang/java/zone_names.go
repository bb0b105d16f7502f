package java

import (
	"strings"
	"time"
)

// A zoneFamily is the English names that a set of regions share. Each pair is
// for standard time, then daylight time.
type zoneFamily struct {
	region  string // What the names stand for when parsed.
	minutes int    // The standard offset, which tells apart families with one abbreviation.
	short   [2]string
	long    [2]string
}

func zones(region string, minutes int, standard, daylight, name, season string) zoneFamily {
	long := [2]string{name + " Standard Time", name + " " + season + " Time"}
	return zoneFamily{region, minutes, [2]string{standard, daylight}, long}
}

// Where families share an abbreviation, parsing takes the first.
var zoneFamilies = []zoneFamily{
	{"UTC", 0, [2]string{"UTC", "UTC"}, [2]string{"Coordinated Universal Time", "Coordinated Universal Time"}},
	{"GMT", 0, [2]string{"GMT", "GMT"}, [2]string{"Greenwich Mean Time", "Greenwich Mean Time"}},
	{"Europe/London", 0, [2]string{"GMT", "BST"}, [2]string{"Greenwich Mean Time", "British Summer Time"}},
	zones("America/New_York", -300, "EST", "EDT", "Eastern", "Daylight"),
	zones("America/Chicago", -360, "CST", "CDT", "Central", "Daylight"),
	zones("America/Denver", -420, "MST", "MDT", "Mountain", "Daylight"),
	zones("America/Los_Angeles", -480, "PST", "PDT", "Pacific", "Daylight"),
	zones("America/Anchorage", -540, "AKST", "AKDT", "Alaska", "Daylight"),
	zones("Pacific/Honolulu", -600, "HST", "HDT", "Hawaii-Aleutian", "Daylight"),
	zones("America/Halifax", -240, "AST", "ADT", "Atlantic", "Daylight"),
	zones("America/St_Johns", -210, "NST", "NDT", "Newfoundland", "Daylight"),
	zones("America/Sao_Paulo", -180, "BRT", "BRST", "Brasilia", "Summer"),
	zones("America/Argentina/Buenos_Aires", -180, "ART", "ARST", "Argentina", "Summer"),
	zones("America/Bogota", -300, "COT", "COST", "Colombia", "Summer"),
	zones("America/Santiago", -240, "CLT", "CLST", "Chile", "Summer"),
	zones("Atlantic/Canary", 0, "WET", "WEST", "Western European", "Summer"),
	zones("Europe/Paris", 60, "CET", "CEST", "Central European", "Summer"),
	zones("Europe/Bucharest", 120, "EET", "EEST", "Eastern European", "Summer"),
	zones("Europe/Moscow", 180, "MSK", "MSD", "Moscow", "Summer"),
	zones("Africa/Lagos", 60, "WAT", "WAST", "West Africa", "Summer"),
	zones("Africa/Johannesburg", 120, "SAST", "SAST", "South Africa", "Summer"),
	{"Africa/Maputo", 120, [2]string{"CAT", "CAT"}, [2]string{"Central Africa Time", "Central Africa Time"}},
	{"Africa/Nairobi", 180, [2]string{"EAT", "EAT"}, [2]string{"East Africa Time", "East Africa Time"}},
	zones("Asia/Dubai", 240, "GST", "GDT", "Gulf", "Daylight"),
	zones("Asia/Karachi", 300, "PKT", "PKST", "Pakistan", "Summer"),
	zones("Asia/Kolkata", 330, "IST", "IST", "India", "Daylight"),
	zones("Asia/Jerusalem", 120, "IST", "IDT", "Israel", "Daylight"),
	{"Asia/Bangkok", 420, [2]string{"ICT", "ICT"}, [2]string{"Indochina Time", "Indochina Time"}},
	zones("Asia/Shanghai", 480, "CST", "CDT", "China", "Daylight"),
	zones("Asia/Hong_Kong", 480, "HKT", "HKST", "Hong Kong", "Summer"),
	zones("Asia/Singapore", 480, "SGT", "SGST", "Singapore", "Summer"),
	zones("Asia/Tokyo", 540, "JST", "JDT", "Japan", "Daylight"),
	zones("Asia/Seoul", 540, "KST", "KDT", "Korean", "Daylight"),
	zones("Australia/Perth", 480, "AWST", "AWDT", "Australian Western", "Daylight"),
	zones("Australia/Adelaide", 570, "ACST", "ACDT", "Australian Central", "Daylight"),
	zones("Australia/Sydney", 600, "AEST", "AEDT", "Australian Eastern", "Daylight"),
	zones("Pacific/Auckland", 720, "NZST", "NZDT", "New Zealand", "Daylight"),
}

// zoneID returns Java's id for t's zone. Go does not tell the host zone's id,
// so its offset stands in.
func zoneID(t time.Time) string {
	name, offset := t.Zone()
	switch id := t.Location().String(); {
	case id != "Local" && id != "":
		return id
	case name == "UTC":
		return name
	}
	return offsetZone("", offset).String()
}

// zoneName returns the English name of t's zone, or its offset from GMT if it has none.
func zoneName(t time.Time, long bool) string {
	abbreviation, offset := t.Zone()
	season := 0
	if t.IsDST() {
		season = 1
	}
	for i := range zoneFamilies {
		f := &zoneFamilies[i]
		// The zone database has only numbers, such as -03, for some regions that Java names.
		named := f.short[season] == abbreviation || f.region == t.Location().String()
		if !named || offset != f.minutes*60+season*3600 {
			continue
		}
		if long {
			return f.long[season]
		}
		return f.short[season]
	}
	switch {
	case abbreviation == t.Location().String():
		return zoneID(t)
	case !long && abbreviation != "" && isLetter(abbreviation[0]):
		return abbreviation
	}
	return offsetZone("GMT", offset).String()
}

// cutZoneName returns the region of the longest zone name that text starts with, and the name's length.
func cutZoneName(text string, long, anyCase bool) (region string, size int) {
	for i := range zoneFamilies {
		names := zoneFamilies[i].short
		if long {
			names = zoneFamilies[i].long
		}
		for _, name := range names {
			if len(name) > size && hasPrefix(text, name, anyCase) {
				region, size = zoneFamilies[i].region, len(name)
			}
		}
	}
	return region, size
}

// cutZoneID returns the zone of the longest id that text starts with, and the id's length.
func cutZoneID(text string) (*time.Location, int) {
	const longestID = 40
	size := 0
	for size < min(len(text), longestID) && (isLetter(text[size]) || isDigit(text[size]) || strings.IndexByte("/_+-:", text[size]) >= 0) {
		size++
	}
	for ; size > 0; size-- {
		id := text[:size]
		if size < len(text) && isDigit(text[size]) && strings.ContainsAny(id, "+-") {
			continue // Never take +05 from +053.
		}
		if zone, err := LoadZone(id); err == nil {
			return zone, size
		}
	}
	return nil, 0
}

func hasPrefix(text, prefix string, anyCase bool) bool {
	return len(text) >= len(prefix) && (text[:len(prefix)] == prefix || anyCase && strings.EqualFold(text[:len(prefix)], prefix))
}
