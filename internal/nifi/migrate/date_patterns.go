package migrate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/decl"
)

// datePatternFamily mends the patterns of NiFi 1, which are SimpleDateFormat's. Weir reads NiFi 2's.
func datePatternFamily() family {
	return family{everywhere: []rule{when(before(2, 0), when(not(fromCpp), datePatterns)), when(takesRecordPaths, recordPathDates)}}
}

// patternArgument finds the first argument of the expression functions that take a pattern.
var patternArgument = regexp.MustCompile(`(:\s*(?:format|toDate)\s*\(\s*)('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")`)

func datePatterns(j *job) {
	for i, p := range j.Properties {
		declared := j.Declared.Property(p.Name)
		if declared == nil {
			declared = j.Declared.Dynamic
		}
		switch {
		case p.Unset || p.Sensitive || declared == nil:
		case slices.Contains([]string{"Date Format", "Time Format", "Timestamp Format"}, declared.Name):
			j.Properties[i].Value = j.presentPattern(p.Name, p.Value, "'")
		case declared.Expression != decl.NoExpression:
			j.Properties[i].Value = j.presentExpression(p.Name, p.Value)
		}
	}
}

func (j *job) presentExpression(property, text string) string {
	if !strings.Contains(text, "${") {
		return text
	}
	return patternArgument.ReplaceAllStringFunc(text, func(call string) string {
		parts := patternArgument.FindStringSubmatch(call)
		return parts[1] + j.presentLiteral(property, parts[2])
	})
}

// presentLiteral is presentPattern for a pattern within its quotation marks.
func (j *job) presentLiteral(property, literal string) string {
	mark, pattern, quote := literal[:1], literal[1:len(literal)-1], "'"
	if mark == "'" {
		quote = `\'`
	}
	return mark + j.presentPattern(property, pattern, quote) + mark
}

// presentPattern quotes the marks that have since got a meaning, and reports the letters whose meaning changed.
// quote is how a quotation mark is written where the pattern stands.
func (j *job) presentPattern(property, pattern, quote string) string {
	if varies(pattern) {
		if resolved := j.resolve(pattern); !varies(resolved) && j.presentPattern(property, resolved, quote) != resolved {
			j.block(property, "the date pattern %s has marks that NiFi 1 reads as text; put [ ] { } and # in single quotes", resolved)
		}
		return pattern
	}
	// Every other piece is quoted text.
	pieces := strings.Split(pattern, quote)
	for i := 0; i < len(pieces); i += 2 {
		if strings.Contains(pieces[i], "u") {
			j.block(property, "in the date pattern %s, u is the day of the week in NiFi 1, and the year in NiFi 2 and Weir; "+
				"write e, which counts from Sunday, or EEE", pattern)
		}
		if slices.ContainsFunc(fractionLetters.FindAllString(pieces[i], -1), func(run string) bool { return len(run) != len("SSS") }) {
			j.note(property, "in the date pattern %s, S is a fraction of a second, as in NiFi 2; in NiFi 1 it is a count of milliseconds", pattern)
		}
		pieces[i] = newMarks.ReplaceAllStringFunc(pieces[i], func(marks string) string { return opens + marks + closes })
	}
	// Marks that touch quoted text join it, since two quotes in a row would mean an apostrophe.
	return strings.NewReplacer(closes+quote, "", quote+opens, "", opens, quote, closes, quote).Replace(strings.Join(pieces, quote))
}

const opens, closes = "\x00", "\x01"

var (
	fractionLetters = regexp.MustCompile(`S+`)
	newMarks        = regexp.MustCompile(`[][{}#]+`)
)
