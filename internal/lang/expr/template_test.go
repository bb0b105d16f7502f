package expr

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
)

type attributes map[string]string

func (a attributes) Lookup(name string) (string, bool) { v, ok := a[name]; return v, ok }
func (a attributes) Names() []string                   { return slices.Sorted(maps.Keys(a)) }

var sample = attributes{
	"file": "q3 report.final.csv", "wide": "é😀ß", "blank": " \t", "n": "42", "price": "2.50", "yes": " TRUE ",
	"pointer": "n", "a name": "spaced", "count": "7", "tag.x": "red", "tag.y": "green", "SO": "0001234567",
	"list": ",b,,a,b,", "row": `7,"Doe, J",x\,y`, "day": "2024-01-31", "millis": "1706702400123",
	"doc":    `{"id": 7, "rate": 1.50, "tags": ["a", "b"], "one": [{"k": null}]}`,
	"nested": "${n:plus(1)}", "loop": "${loop:evaluateELString()}", "sneaky": "${#{port}}",
}

var options = Options{
	Parameter: attributes{"port": "8080", "my key": "${n}"}.Lookup,
	Fallback:  attributes{"region": "eu", "n": "shadowed"}.Lookup,
}

func mustCompile(t testing.TB, text string) *Template {
	t.Helper()
	template, err := Compile(text, options)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return template
}

// check evaluates each template against the sample.
func check(t *testing.T, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got, err := mustCompile(t, text).Eval(sample); got != want || err != nil {
			t.Errorf("%s = %q, %v; want %q", text, got, err, want)
		}
	}
}

var syntaxCases = map[string]string{
	"":                                       "",
	"a ${n}${missing} b ${region}":           "a 42 b eu",
	"${'a name'}${\"n\"}":                    "spaced42",
	"${${pointer}} ${'${pointer}'}":          "42 42",
	"${count}":                               "7",
	"${ n # it's {fine\n :plus( 1 )\n}":      "43",
	"${n:append('}'):append(\"'\")}":         "42}'",
	`${n:append('\t\'\\\d')}`:                "42\t'\\\\d",
	"${n:append('-${n:plus(1)}-$${n}')}":     "42-43-${n}",
	"${n:append('${n:append(\"${n}\")}')}":   "424242",
	"$${n} costs $$${n}":                     "${n} costs $42",
	"$$${n}":                                 "$42",
	"$$5 and ${open":                         "$$5 and ${open",
	"${#{port}:plus(1)} #{port}":             "8081 #{port}",
	"${n:append(#{'my key'})}":               "42${n}",
	"${nested:evaluateELString():append(1)}": "431",
}

func TestSyntax(t *testing.T) { check(t, syntaxCases) }

func TestCompileFaultsGiveThePlaceAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"é ${n:toUper()}":                 `at character 7: unknown function "toUper"; did you mean toUpper?`,
		"${n:toLowerCase()}":              "did you mean toLower?",
		"a\n${n:trim(1)}":                 "at line 2, character 5: trim: takes 0 arguments, not 1",
		"${n:append('${n:tirm()}')}":      `at character 12: unknown function "tirm"`,
		"${}":                             "expected an attribute name",
		"${a b}":                          `expected ":" or "}", found "b"`,
		"${n:trim}":                       `expected "(" after trim`,
		"${n:append(x)}":                  "an argument is 'text'",
		"${n:append(1,)}":                 "expected an argument",
		"${now}":                          "write now(...), or 'now'",
		"${1st}":                          "write '1st'",
		"${trim()}":                       "needs a subject",
		"${n:now()}":                      "takes no subject",
		"${n:isNull():plus(1)}":           "a boolean cannot be used as a number",
		"${n:find('(')}":                  "a ( is not closed",
		"${n:format('qqqqqq')}":           "date pattern",
		"${n:format('y', 'Nowhere')}":     "unknown time zone",
		"${n:plusDuration('2 dys')}":      "did you mean day?",
		"${n:hash('SHA-265')}":            "did you mean SHA-256?",
		"${n:math('sqr')}":                "did you mean sqrt?",
		"${n:jsonPath('$[')}":             "jsonPath",
		"${n:toMicros()}":                 "must be an instant",
		"${#{host}}":                      `unknown parameter "host"`,
		"${allAttributes('n')}":           "must end in a test, join or count",
		"${anyAttribute('n'):count()}":    "must end in a test",
		"${n:join(','):trim()}":           "trim cannot follow join",
		"${n:plus(99999999999999999999)}": "64 bits",

		strings.Repeat("${", 101) + "n" + strings.Repeat("}", 101): "limit of 100",
		"${n" + strings.Repeat(":trim()", 1001) + "}":              "limit of 1000",
	} {
		_, err := Compile(text, options)
		if _, placed := errors.AsType[*Error](err); !placed || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: %v; want %q", text, err, want)
		}
	}
}

func TestEvalFaultsGiveThePlaceAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"${n:plus(${n:divide(0)}):trim()}":                 "at character 14: divide: division by zero",
		"${missing:not()}":                                 "the subject is null",
		"${file:replace('a', ${missing})}":                 "an argument is null",
		"${file:replaceAll('q', '$1')}":                    "refers to group 1",
		"${file:toDate('yyyy')}":                           "does not fit the date pattern",
		"${file:format('yyyy')}":                           "give toDate its pattern",
		"${day:toInstant('yyyy-MM-dd', 'UTC')}":            "both a date and a time",
		"${n:math('sqrt')}":                                "sqrt does not take a whole number",
		"${file:base64Decode()}":                           "base64",
		"${file:jsonPath('$')}":                            "jsonPath: subject:",
		"${file:getDelimitedField(1, '||')}":               "one character",
		"${n:repeat(0)}":                                   "at least 1",
		"${n:repeat(9999999999999)}":                       "limit of 256 MiB",
		"${n:padLeft(2000000000)}":                         "limit of 256 MiB",
		"${n:toRadix(2, 2000000000)}":                      "limit of 256 MiB",
		"${n:repeat(9999):replace(4, ${n:repeat(99999)})}": "limit of 256 MiB",
		"${loop:evaluateELString()}":                       "limit of 1000",
		"${sneaky:evaluateELString()}":                     "unknown parameter",
	} {
		got, err := mustCompile(t, text).Eval(sample)
		if _, placed := errors.AsType[*Error](err); !placed || !strings.Contains(err.Error(), want) {
			t.Errorf("%s = %.40q, %v; want %q", text, got, err, want)
		}
	}
}

func TestTemplateDescribesItself(t *testing.T) {
	for _, c := range []struct {
		text, constant string
		condition      bool
		references     []string
	}{
		{"$${a}", "${a}", false, nil},
		{"${a:equals('${b}'):or(${a:isNull()})}", "", true, []string{"a", "b"}},
		{" ${a:isNull()}", "", false, []string{"a"}},
		{"${${a}}", "", false, []string{"a"}},
		{"${anyAttribute('a', 'b'):isNull()}", "", true, []string{"a", "b"}},
	} {
		template := mustCompile(t, c.text)
		constant, isConstant := template.Constant()
		if constant != c.constant || isConstant != (c.constant != "") ||
			template.IsCondition() != c.condition || !slices.Equal(template.References(), c.references) {
			t.Errorf("%s: constant %q, condition %v, references %q", c.text, constant, template.IsCondition(), template.References())
		}
	}
}

func TestEvalQuotedQuotesOnlyResults(t *testing.T) {
	got, err := mustCompile(t, "a${n:append('${n}')}b${missing}").EvalQuoted(sample, func(s string) string { return "[" + s + "]" })
	if got != "a[4242]b" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestNilAttributesAreNone(t *testing.T) {
	got, err := mustCompile(t, "${file}${region}${getStateValue('a')}${allMatchingAttributes('.*'):count()}").Eval(nil)
	if got != "eu0" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCommonExpressionsDoNotAllocate(t *testing.T) {
	for _, text := range []string{"${file}", "${file:startsWith('q')}", "${n:gt(7):and(${n:equals('42')})}", "${SO:replaceAll('^0+', '')}"} {
		template := mustCompile(t, text)
		if n := testing.AllocsPerRun(10, func() { _, _ = template.Eval(sample) }); n > 0 {
			t.Errorf("%s allocates %v times", text, n)
		}
	}
}

func TestComputedPatternsAreSafeAcrossWorkers(t *testing.T) {
	template := mustCompile(t, "${s:replaceAll(${re}, '')}")
	var workers sync.WaitGroup
	for re, want := range map[string]string{"a": "bc", "(b)": "ac", "c(?!x)": "ab"} {
		workers.Go(func() {
			for range 200 {
				if got, err := template.Eval(attributes{"s": "abc", "re": re}); got != want || err != nil {
					t.Errorf("%s: %q, %v", re, got, err)
				}
			}
		})
	}
	workers.Wait()
}

func FuzzTemplate(f *testing.F) {
	for _, cases := range append(slices.Collect(maps.Values(functionCases)), syntaxCases) {
		for text := range cases {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		template, err := Compile(text, options)
		if err != nil {
			if _, placed := errors.AsType[*Error](err); !placed {
				t.Errorf("%q: %v has no place", text, err)
			}
			return
		}
		if got, err := template.Eval(sample); !strings.Contains(text, "${") && (got != text || err != nil) {
			t.Errorf("plain text %q became %q, %v", text, got, err)
		}
	})
}

func BenchmarkEval(b *testing.B) {
	for _, c := range [][2]string{
		{"attribute", "${file}"},
		{"startsWith", "${file:startsWith('q')}"},
		{"compare", "${n:gt(7)}"},
		{"concatenate", "${region}/${n}/${file}"},
		{"plainRegex", "${SO:replaceAll('^0+', '')}"},
		{"linearRegex", `${file:replaceAll('^(\w+) (.*)$', '$2')}`},
		{"backtrackingRegex", `${file:replaceAll('\.(?=csv)', '_')}`},
		{"date", "${day:toDate('yyyy-MM-dd', 'UTC'):format('dd/MM/yyyy', 'UTC')}"},
		{"jsonPath", "${doc:jsonPath('$.id')}"},
	} {
		b.Run(c[0], func(b *testing.B) {
			template := mustCompile(b, c[1])
			b.ReportAllocs()
			for b.Loop() {
				if _, err := template.Eval(sample); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
