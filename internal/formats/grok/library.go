// Package grok reads lines of text as records, with Grok expressions: Java regular expressions in which %{NAME:field}
// stands for a named pattern, and gives what it matches to a field.
package grok

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/elastic/go-grok/patterns"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/internal/lang/suggest"
)

// Library is named patterns: the user's own, and under them the standard ones. The zero value has only those.
type Library struct{ own map[string]string }

var definition = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\w+)\s+(.+)$`) })

// IsDefinition tells whether a line defines a pattern.
func IsDefinition(line string) bool { return definition().MatchString(strings.TrimSpace(line)) }

// ParseLibrary reads lines of a name, space and a pattern. Blank lines and those that start with # are passed over.
func ParseLibrary(text string) (Library, error) {
	library := Library{own: map[string]string{}}
	for i, line := range Lines(text) {
		line = strings.TrimSpace(line)
		if parts := definition().FindStringSubmatch(line); parts != nil {
			library.own[parts[1]] = parts[2]
		} else if line != "" && line[0] != '#' {
			return library, fmt.Errorf("line %d is %s, and not a name, a space and a pattern", i+1, java.Excerpt(line))
		}
	}
	return library, nil
}

// Lines splits a setting or a file at line breaks of any kind.
func Lines(text string) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
}

func (l Library) find(name string) (string, error) {
	if pattern, ok := l.own[name]; ok {
		return pattern, nil
	}
	if pattern, ok := standard()[name]; ok {
		return pattern, nil
	}
	known := slices.Concat(slices.Sorted(maps.Keys(l.own)), slices.Sorted(maps.Keys(standard())))
	if nearest, ok := suggest.Nearest(name, known); ok {
		return "", fmt.Errorf("there is no pattern %s; did you mean %s?", name, nearest)
	}
	return "", fmt.Errorf("there is no pattern %s; define it in Grok Patterns", name)
}

// standard is go-grok's patterns, with changes. Those were written for an engine that cannot look around, so that
// %{GREEDYDATA}%{IP:ip} would find 2.0.0.1 in 192.0.0.1; they also name their fields otherwise, or not at all.
var standard = sync.OnceValue(func() map[string]string {
	base := patterns.Default
	all := maps.Clone(base)
	for _, name := range []string{"JAVACLASS", "JAVAFILE", "JAVAMETHOD"} {
		all[name] = patterns.Java[name]
	}
	quoted := func(q string) string { return q + `(?:[^\\` + q + `]++|\\.)*+` + q }
	maps.Copy(all, map[string]string{
		"BASE10NUM":    `(?<![\d.+-])[+-]?+(?:\d*+\.\d++|\d++)`,
		"BASE16NUM":    `(?<!\p{XDigit})` + base["BASE16NUM"],
		"BASE16FLOAT":  `\b(?<![\p{XDigit}.])(?:` + base["BASE16FLOAT"] + `|[+-]?(?:0x)?\.\p{XDigit}+)\b`,
		"QUOTEDSTRING": `(?<!\\)(?:` + quoted(`"`) + `|` + quoted(`'`) + `|` + quoted("`") + `)`,

		"IPV4":     `(?<!\d)` + base["IPV4"] + `(?!\d)`,
		"IPV6":     `(?=\p{XDigit}{0,4}:)` + strings.ReplaceAll(base["IPV6"], "(", "(?:"), // for speed: it has many branches and groups
		"IPORHOST": `%{IPV6}|%{HOSTNAME}|%{IPV4}`,
		"HOST":     `%{HOSTNAME}`,

		"UNIXPATH": `(?:/(?:[-\w!$%,.:@+~]|\\.)*+)++`,
		"WINPATH":  `(?:\p{Alpha}++:|\\)(?:\\[^*?\\]*)+`,
		"URIHOST":  `%{IPORHOST}(?::%{POSINT:port})?`,
		"URIPATH":  `/[-\w!#$%'()*+,./:;=@{}~]*`,
		"URI":      `%{URIPROTO}://(?:%{USER}(?::[^@]*)?@)?%{URIHOST}?%{URIPATHPARAM}?`,

		"DAY":                    strings.ReplaceAll(base["DAY"], `\b`, ""),
		"MONTHNUM":               `1[0-2]|0?[1-9]`,
		"MONTHNUM2":              base["MONTHNUM"],
		"SECOND":                 `(?:60|[0-5]?\d)(?:[.,:]\d+)?`,
		"TIME":                   `%{HOUR}:%{MINUTE}:%{SECOND}(?!\d)`,
		"DATE_US_MONTH_DAY_YEAR": base["DATE_US"],
		"DATE_US_YEAR_MONTH_DAY": `%{YEAR}[-/]%{MONTHNUM}[-/]%{MONTHDAY}`,
		"DATE_US":                `%{DATE_US_MONTH_DAY_YEAR}|%{DATE_US_YEAR_MONTH_DAY}`,
		"DATESTAMP_EVENTLOG":     strings.Replace(base["DATESTAMP_EVENTLOG"], "MONTHNUM", "MONTHNUM2", 1),

		"LOGLEVEL":       logLevels(),
		"PROG":           `[-\w%./]+`,
		"SYSLOGPROG":     `%{PROG:program}(?:\[%{POSINT:pid}])?`,
		"SYSLOGFACILITY": `<%{NONNEGINT:facility}\.%{NONNEGINT:priority}>`,
		"SYSLOGBASE":     strings.Replace(base["SYSLOGBASE"], "host.name", "logsource", 1),

		"HTTPDUSER": patterns.Httpd["HTTPDUSER"],
		"COMMONAPACHELOG": strings.Join([]string{
			`%{IPORHOST:clientip}`, `%{HTTPDUSER:ident}`, `%{HTTPDUSER:auth}`, `\[%{HTTPDATE:timestamp}]`,
			`"(?:%{WORD:verb} %{NOTSPACE:request}(?: HTTP/%{NUMBER:httpversion})?|%{DATA:rawrequest})"`,
			`%{NUMBER:response}`, `(?:%{NUMBER:bytes}|-)`,
		}, " "),
		"COMBINEDAPACHELOG": `%{COMMONAPACHELOG} %{QS:referrer} %{QS:agent}`,
	})
	return all
})

// logLevels has each word in three spellings, the longer before those that it starts with. It does not ignore case, and
// has Java's own levels only in capitals, or it would find a level in "config" and "define".
func logLevels() string {
	spellings := []string{"FINEST", "FINER", "FINE", "CONFIG"}
	for word := range strings.FieldsSeq("emergency emerg alert fatal severe critical crit error err warning warn notice info debug trace") {
		spellings = append(spellings, strings.ToUpper(word), strings.ToUpper(word[:1])+word[1:], word)
	}
	return strings.Join(spellings, "|")
}
