package expr

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/weirflow/weir/internal/lang/java"
)

var textFunctions = map[string]function{
	"toUpper":  mapText(null, java.ToUpper),
	"toLower":  mapText(null, java.ToLower),
	"trim":     mapText(null, java.Trim),
	"toString": on(textKind).gives(textKind, subjectItself),
	"length": on(textKind).gives(wholeKind, always(func(s, _, _ value) (value, error) {
		return whole(int64(java.Length(s.text))), nil
	})),

	"append":  on(textKind, textKind).gives(textKind, always(func(s, a, _ value) (value, error) { return text(s.text + a.text), nil })),
	"prepend": on(textKind, textKind).gives(textKind, always(func(s, a, _ value) (value, error) { return text(a.text + s.text), nil })),
	"replace": on(textKind, textKind, textKind).gives(textKind, strictly(null, replace)),

	"padLeft":  padding(func(s, pad string) string { return pad + s }),
	"padRight": padding(func(s, pad string) string { return s + pad }),
	"repeat":   on(textKind, wholeKind, wholeKind).lastOptional(1).gives(textKind, strictly(emptyText, repeat)),

	"substring":           on(textKind, wholeKind, wholeKind).lastOptional(1).gives(textKind, strictly(emptyText, substring)),
	"substringBefore":     on(textKind, textKind).gives(textKind, unlessNull(emptyText, before(strings.Index))),
	"substringBeforeLast": on(textKind, textKind).gives(textKind, strictly(emptyText, before(strings.LastIndex))),
	"substringAfter":      on(textKind, textKind).gives(textKind, unlessNull(emptyText, after(strings.Index))),
	"substringAfterLast":  on(textKind, textKind).gives(textKind, strictly(emptyText, after(strings.LastIndex))),

	"startsWith":       testText(strings.HasPrefix),
	"endsWith":         testText(strings.HasSuffix),
	"contains":         testText(strings.Contains),
	"equalsIgnoreCase": testText(java.EqualsIgnoreCase),
	"indexOf":          position(strings.Index),
	"lastIndexOf":      position(strings.LastIndex),
}

// subjectItself is for functions whose whole work is the conversion of their subject.
func subjectItself(c *call) (evaluator, error) { return c.subject.eval, nil }

func mapText(ifNull value, change func(string) string) function {
	return on(textKind).gives(textKind, unlessNull(ifNull, func(s, _, _ value) (value, error) {
		return text(change(s.text)), nil
	}))
}

func testText(test func(s, other string) bool) function {
	return on(textKind, textKind).gives(booleanKind, unlessNull(no, func(s, other, _ value) (value, error) {
		return boolean(!other.isNull() && test(s.text, other.text)), nil
	}))
}

func position(index func(s, part string) int) function {
	return on(textKind, textKind).gives(wholeKind, strictly(whole(-1), func(s, part, _ value) (value, error) {
		at := index(s.text, part.text)
		if at > 0 {
			at = java.Length(s.text[:at])
		}
		return whole(int64(at)), nil
	}))
}

func before(index func(s, part string) int) operation {
	return func(s, part, _ value) (value, error) {
		if at := index(s.text, part.text); at >= 0 && part.text != "" {
			return text(s.text[:at]), nil
		}
		return s, nil
	}
}

func after(index func(s, part string) int) operation {
	return func(s, part, _ value) (value, error) {
		if at := index(s.text, part.text); at >= 0 && part.text != "" {
			return text(s.text[at+len(part.text):]), nil
		}
		return s, nil
	}
}

// substring gives "" when the range is not within the subject.
func substring(s, start, end value) (value, error) {
	if end.isNull() {
		end = whole(int64(java.Length(s.text)))
	}
	part, _ := java.Substring(s.text, int(start.number), int(end.number))
	return text(part), nil
}

func replace(s, old, replacement value) (value, error) {
	growth := len(replacement.text) - len(old.text)
	if growth*len(s.text) > java.MaxTextBytes && growth*strings.Count(s.text, old.text) > java.MaxTextBytes {
		return null, java.ErrTextTooLong
	}
	return text(strings.ReplaceAll(s.text, old.text, replacement.text)), nil
}

func padding(join func(s, pad string) string) function {
	return on(textKind, wholeKind, textKind).lastOptional(1).gives(textKind, unlessNull(null, func(s, width, pad value) (value, error) {
		length := int64(java.Length(s.text))
		if width.number <= length || width.number > math.MaxInt32 { // NiFi leaves the subject alone past Java's longest string.
			return s, nil
		}
		if pad.text == "" {
			pad = text("_")
		}
		missing, unit := width.number-length, int64(java.Length(pad.text))
		filler, err := repeated(pad.text, missing/unit)
		rest, _ := java.Substring(pad.text, 0, int(missing%unit))
		return text(join(s.text, filler+rest)), err
	}))
}

func repeat(s, least, most value) (value, error) {
	count := least.number
	switch {
	case count < 1:
		return null, fmt.Errorf("the count is %d, and must be at least 1", count)
	case most.isNull():
	case most.number < count:
		return null, errors.New("the least count is greater than the most")
	default:
		count += rand.Int64N(most.number - count + 1)
	}
	result, err := repeated(s.text, count)
	return text(result), err
}

func repeated(s string, count int64) (string, error) {
	if s != "" && count > int64(java.MaxTextBytes/len(s)) {
		return "", java.ErrTextTooLong
	}
	return strings.Repeat(s, int(count)), nil
}
