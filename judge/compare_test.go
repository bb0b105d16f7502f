package judge

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

// These rules are all that a comparison passes over. Each holds for every case.
var (
	uuidPattern = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	timePattern = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(Z|\+0000)`)
	// NiFi names a merged FlowFile by the clock's nanoseconds, and Weir by its uuid.
	madeUpName = regexp.MustCompile(`^\d{9,}`)
	// Attributes that measure the run itself, or name the component's own id.
	measured = regexp.MustCompile(attributeFacet + `(executesql\.query\.(duration|executiontime|fetchtime)|merge\.bin\.age|file\.(creationTime|lastAccessTime)|.*\.uuid)$`)
	// Attributes that explain a fault. Both sides must set them, and each has its own words.
	worded = regexp.MustCompile(attributeFacet + `.*error(\.message)?$`)
)

func normalise(facets map[string]string, s stage) {
	for facet, text := range facets {
		switch {
		case measured.MatchString(facet):
			text = "<measured>"
		case worded.MatchString(facet) && text != "":
			text = "<a message>"
		case strings.HasSuffix(facet, attributeFacet+"filename"):
			text = madeUpName.ReplaceAllString(text, "<uuid>")
		}
		text = uuidPattern.ReplaceAllString(s.anonymous(text), "<uuid>")
		facets[facet] = timePattern.ReplaceAllStringFunc(text, func(written string) string {
			if at, err := time.Parse("2006-01-02T15:04:05Z0700", written); err == nil && time.Since(at).Abs() < time.Hour {
				return "<now>"
			}
			return written
		})
	}
}

// differences returns a line for each facet that differs.
func differences(theirs, ours map[string]string) (lines []string) {
	all := maps.Clone(theirs)
	maps.Copy(all, ours)
	for _, facet := range slices.Sorted(maps.Keys(all)) {
		if file, _, isAttribute := strings.Cut(facet, attributeFacet); isAttribute {
			if id := file + attributeFacet + "uuid"; theirs[id] == "" || ours[id] == "" {
				continue // the routes show that one side lacks the FlowFile
			}
		}
		if a, b := show(theirs, facet), show(ours, facet); a != b {
			lines = append(lines, fmt.Sprintf("%s: NiFi %s, Weir %s", facet, a, b))
		}
	}
	return lines
}

func show(facets map[string]string, facet string) string {
	switch text, has := facets[facet]; {
	case !has:
		return "none"
	case strconv.CanBackquote(text) && utf8.ValidString(text):
		return "`" + text + "`"
	default:
		return strconv.Quote(text)
	}
}

func TestAComparisonMissesNothingButChance(t *testing.T) {
	const file = "run 1, success 1"
	observed := func(facets map[string]string) map[string]string {
		facets[file+attributeFacet+"uuid"] = "0b9e2c5e-6f0a-4c1d-9a53-0123456789ab"
		normalise(facets, stage{folder: "/stage"})
		return facets
	}
	theirs := observed(map[string]string{
		file + ", content": "1.0", file + ", attribute empty": "", file + ", attribute merge.bin.age": "3",
		file + ", attribute at": "2001-01-01T00:00:00Z", file + ", attribute record.error.message": "no",
	})
	ours := observed(map[string]string{
		file + ", content": "1.0\n", file + ", attribute merge.bin.age": "4",
		file + ", attribute at": time.Now().UTC().Format(time.RFC3339),
	})
	want := []string{
		file + ", attribute at: NiFi `2001-01-01T00:00:00Z`, Weir `<now>`",
		file + ", attribute empty: NiFi ``, Weir none",
		file + ", attribute record.error.message: NiFi `<a message>`, Weir none",
		file + ", content: NiFi `1.0`, Weir \"1.0\\n\"",
	}
	if got := differences(theirs, ours); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
