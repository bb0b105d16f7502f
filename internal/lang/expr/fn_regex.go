package expr

import (
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/lang/java"
)

var regexFunctions = map[string]function{
	"find":         testRegex((*java.Regex).Find),
	"matches":      testRegex((*java.Regex).Matches),
	"replaceAll":   replaceRegex((*java.Regex).ReplaceAll),
	"replaceFirst": replaceRegex((*java.Regex).ReplaceFirst),
	"replaceByPattern": on(textKind, textKind).gives(textKind,
		compiling(compileMappings, null, func(subject value) value { return subject }, replaceByPattern)),
}

func testRegex(test func(*java.Regex, string) (bool, error)) function {
	return on(textKind, textKind).gives(booleanKind, compiling(java.CompileRegex, no, func(value) value { return no },
		func(s value, re *java.Regex, _ value) (value, error) {
			ok, err := test(re, s.text)
			return boolean(ok), err
		}))
}

func replaceRegex(replace func(re *java.Regex, s, replacement string) (string, error)) function {
	return on(textKind, textKind, textKind).gives(textKind, compiling(java.CompileRegex, null, nil,
		func(s value, re *java.Regex, replacement value) (value, error) {
			if replacement.isNull() { // It is a fault only if it is needed.
				if found, err := re.Find(s.text); !found {
					return s, err
				}
				return null, errNullArgument
			}
			result, err := replace(re, s.text, replacement.text)
			return text(result), err
		}))
}

type mapping struct {
	pattern     *java.Regex
	replacement string
}

// compileMappings reads "regex:replacement, regex:replacement". As in NiFi, a
// pair with a blank side or a regex that does not compile is passed over.
func compileMappings(list string) ([]mapping, error) {
	if list = strings.TrimRight(list, ","); java.IsBlank(list) {
		return nil, nil
	}
	var mappings []mapping
	for pair := range strings.SplitSeq(list, ",") {
		sides := strings.Split(strings.TrimRight(java.Trim(pair), ":"), ":")
		if len(sides) < 2 {
			return nil, fmt.Errorf("%s is not of the form regex:replacement", java.Excerpt(pair))
		}
		if re, err := java.CompileRegex(sides[0]); err == nil && !java.IsBlank(sides[0]) && !java.IsBlank(sides[1]) {
			mappings = append(mappings, mapping{re, sides[1]})
		}
	}
	return mappings, nil
}

func replaceByPattern(s value, mappings []mapping, _ value) (value, error) {
	for _, m := range mappings {
		if ok, err := m.pattern.Matches(s.text); ok || err != nil {
			return text(m.replacement), err
		}
	}
	return s, nil
}
