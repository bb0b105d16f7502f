package migrate

import (
	"regexp"
	"strings"

	"github.com/weirflow/weir/internal/lang/java"
)

// dateFunction finds RecordPath's toDate and format, which unlike the Expression Language's follow no colon.
var dateFunction = regexp.MustCompile(`(^|[^:\w])(toDate|format)\s*\(`)

// takesRecordPaths holds where the values of the user's own properties are RecordPaths.
func takesRecordPaths(j *job) bool {
	return j.Type == "LookupRecord" || j.Type == "PartitionRecord" || j.Type == "UpdateRecord" && j.is("Replacement Value Strategy", "record-path-value")
}

// recordPathDates mends the zones, and NiFi 1's patterns, that RecordPaths give as literals.
func recordPathDates(j *job) {
	for i, p := range j.Properties {
		if j.Declared.Property(p.Name) == nil && !p.Sensitive && dateFunction.MatchString(p.Value) {
			j.Properties[i].Value = j.presentRecordPath(p.Name, p.Value)
		}
	}
}

// pathToken is a literal, a name with an opening bracket, or a mark that ends an argument.
var pathToken = regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?::\s*)?\w*\s*[(\[]|[)\],]`)

func (j *job) presentRecordPath(property, path string) string {
	type call struct {
		dated    bool
		argument int
	}
	open := []call{{}}
	return pathToken.ReplaceAllStringFunc(path, func(token string) string {
		inner, mark := &open[len(open)-1], token[len(token)-1:]
		switch {
		case mark == "(" || mark == "[":
			name := strings.TrimSpace(strings.TrimSuffix(token, "("))
			open = append(open, call{dated: name == "toDate" || name == "format"})
		case mark == ")" || mark == "]":
			open = open[:max(len(open)-1, 1)]
		case mark == ",":
			inner.argument++
		case inner.dated && inner.argument == 1 && j.version.Before(2, 0) && !strings.Contains(token, "${"):
			return j.presentLiteral(property, token)
		case inner.dated && inner.argument == 2:
			return mark + j.presentZone(property, token[1:len(token)-1]) + mark
		}
		return token
	})
}

var zoneName = regexp.MustCompile(`^[A-Za-z][A-Za-z_/ ]*$`)

// presentZone writes out that java.util.TimeZone takes a name that it does not know for GMT.
func (j *job) presentZone(property, id string) string {
	if _, err := java.LoadZone(id); err == nil || !zoneName.MatchString(id) {
		return id
	}
	j.note(property, "Java has no time zone %s, so NiFi used GMT, which is written in its place; "+
		"if local time was meant, name a region such as America/New_York", id)
	return "GMT"
}
