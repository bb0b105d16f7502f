package java

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func mustRegex(t testing.TB, pattern string) *Regex {
	t.Helper()
	re, err := CompileRegex(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return re
}

// Each case shows what the pattern finds, in angle brackets.
var findCases = []struct{ pattern, marked string }{
	{`ab`, "<ab>c<ab>"},
	{`^0+`, "<00>700"},
	{`^0+`, "700"},
	{`[^a-z]`, "a<é><1>b"},
	{`\s+`, "a< \v\t>b\u00a0"},
	{`.*`, "<abc><>"},
	{`x*`, "<>é<x><>b<>"},
	{`.`, "<a>\r\n\u0085\u2028<😀>"},
	{`(?s).`, "<\r><\n>"},
	{`(?d).`, "<\r>\n"},
	{`a$`, "a\n<a>\r\n"},
	{`a$`, "a\n\n"},
	{`$`, "a<>\n<>"},
	{`a\z`, "a\n"},
	{`(?m)^`, "<>a\r\n<>b\r<>c\n"},
	{`(?m)^`, ""},
	{`(?m)$`, "a<>\r\nb<>"},
	{`(?m)^b`, "ab\n<b>b"},
	{`\Q.*\E+`, "a<.**>"},
	{`[\Q^]\E]`, "a<^><]>"},
	{`\p{Alpha}+`, "é<ab>"},
	{`(?U)\p{Alpha}+`, "<éab>1"},
	{`\p{IsHan}\p{Lu}\P{L}`, "a<中É1>"},
	{`\p{InCombiningDiacriticalMarks}`, "e<\u0301>"},
	{`\h`, "<\u00a0>\n"},
	{`\R`, "<\r\n><\n>"},
	{`\R{2}`, "a\r\nb<\r\n\r\n>"},
	{`\bb\b`, "ab <b> b\u0301"},
	{`\b`, "<>ab<> <>c<>"},
	{`a++a`, "aaa"},
	{`(?>a|ab)c`, "abc <ac>"},
	{`a+?`, "<a><a>"},
	{`[a-f&&[^bc]&&[^e]]`, "<a>bc<d>e<f>"},
	{`[^a[bc]]`, "abc<d>"},
	{`[]a-]`, "<]><a><->b"},
	{`(?i)é|k`, "É<é><K>\u212a"},
	{`(?iu)é`, "<É>"},
	{`(?i)[^a]`, "A<b>"},
	{`(a(?i)b)c`, "<aBc> aBC"},
	{"(?x) a b # comment\n \\ c", "<ab c>"},
	{`(?<=é)a(?!b)`, "éab é<a>"},
	{`(?<x>.)\k<x>`, "a<éé>"},
	{`(?i)(a)\1`, "<aA>"},
	{`(a)\10`, "<aa0>"},
	{`\G\d`, "<1><2>a3"},
	{`\G`, "<>ab"},
	{`\0101\x42\u0043\x{44}\cI\uD83D\uDE00`, "<ABCD\t😀>"},
	{`a{1001}`, "<" + strings.Repeat("a", 1001) + ">a"},
}

var unmark = strings.NewReplacer("<", "", ">", "")

func TestRegexFindsWhatJavaFinds(t *testing.T) {
	for _, c := range findCases {
		re, text := mustRegex(t, c.pattern), unmark.Replace(c.marked)
		if got, err := re.ReplaceAll(text, "<$0>"); got != c.marked || err != nil {
			t.Errorf("%s: marked %q, %v; want %q", c.pattern, got, err, c.marked)
		}
		if got, err := re.Find(text); got != (text != c.marked) || err != nil {
			t.Errorf("%s: Find(%q) = %v, %v", c.pattern, text, got, err)
		}
	}
}

func TestRegexMatchesTheWholeText(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{`a|ab`, "ab", true}, {`a+?`, "aa", true}, {`a$`, "a\n", false}, {`\d+`, "12", true},
		{`\d+`, "12a", false}, {`\d`, "12", false}, {`ab`, "abc", false}, {`(?=a)\w+?`, "ab", true}, {``, "", true},
	} {
		re := mustRegex(t, c.pattern)
		got, err := re.Matches(c.text)
		match, _ := re.MatchSubmatchIndex(c.text)
		if got != c.want || (match != nil) != c.want || err != nil {
			t.Errorf("%s on %q: %v, %v, %v", c.pattern, c.text, got, match, err)
		}
	}
}

func TestRegexGroupsAreByteOffsetsInOrderOfOpening(t *testing.T) {
	for _, pattern := range []string{`(?<first>é)(x)?(b)`, `(?<first>é)(x)?+(b)`} {
		re := mustRegex(t, pattern)
		got, err := re.FindAllSubmatchIndex("😀éb éb éb", 2)
		want := [][]int{{4, 7, 4, 6, -1, -1, 6, 7}, {8, 11, 8, 10, -1, -1, 10, 11}}
		if !reflect.DeepEqual(got, want) || err != nil {
			t.Errorf("%s: %v, %v", pattern, got, err)
		}
		if names := re.GroupNames(); !slices.Equal(names, []string{"", "first", "", ""}) || re.GroupCount() != 3 {
			t.Errorf("%s: names %q", pattern, names)
		}
	}
}

func TestRegexReplacement(t *testing.T) {
	re := mustRegex(t, `(?<key>\w)=(\d)?`)
	for replacement, want := range map[string]string{
		`$2${key}`: "1a b=", `$10`: "a0 b=", `\$1\\`: `$1\ b=`, ``: " b=", QuoteReplacement(`$\`): `$\ b=`,
	} {
		if got, err := re.ReplaceFirst("a=1 b=", replacement); got != want || err != nil {
			t.Errorf("%s: %q, %v; want %q", replacement, got, err, want)
		}
	}
	for _, replacement := range []string{`$3`, `${other}`, `${}`, `$`, `$x`, `a\`} {
		if got, err := re.ReplaceAll("a=1", replacement); err == nil {
			t.Errorf("%s: %q, want an error", replacement, got)
		}
	}
}

func TestRegexSplit(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		limit         int
		want          []string
	}{
		{",", ",a,,b,,", 0, []string{"", "a", "", "b"}},
		{",", "a,,", -1, []string{"a", "", ""}},
		{",", "a,b,c", 2, []string{"a", "b,c"}},
		{",", "", 0, []string{""}},
		{",", ",", 0, nil},
		{"", "aé", 0, []string{"a", "é"}},
		{`(?=[A-Z])`, "AbCd", 0, []string{"Ab", "Cd"}},
		{Quote(`\E|`), `a\E|b`, 0, []string{"a", "b"}},
	} {
		if got, err := mustRegex(t, c.pattern).Split(c.text, c.limit); !slices.Equal(got, c.want) || err != nil {
			t.Errorf("%s on %q: %q, %v", c.pattern, c.text, got, err)
		}
	}
}

func TestRegexFaultsAreNamed(t *testing.T) {
	for pattern, want := range map[string]string{
		`ab(c`: "character 4: a ( is not closed", `a)`: "has no (", `[a`: "not closed", `*a`: "nothing to repeat",
		`a{,2}`: "must start a count", `a{3,2}`: "backwards", `[z-a]`: "backwards", `\y`: `\y is not`, `\X`: `\X is not`,
		`\p{Nope}`: "Nope", `(?<a>)(?<a>)`: "two groups", `(?<a_b>)`: "name", `\k<a>`: "no earlier group", `a\`: "ends in",
		`(?P<a>b)`:                      "known kind of group",
		strings.Repeat("(", 201):        "limit of 200",
		strings.Repeat("[", 5000):       "limit of 200",
		strings.Repeat(`\pL`, 1000):     "limit of 200000",
		strings.Repeat("a", (64<<10)+1): "limit of 64 KiB",
	} {
		if err := new(Regex).UnmarshalText([]byte(pattern)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: %v; want %q", pattern, err, want)
		}
	}
}

func TestRunawayRegexIsStopped(t *testing.T) {
	t.Parallel()
	text := strings.Repeat("a", 80) + "secret"
	if found, err := mustRegex(t, `(a+)+b`).Find(text); found || err != nil {
		t.Errorf("a pattern that needs no backtracking: %v, %v", found, err)
	}
	_, err := mustRegex(t, `(a+)+\1b`).Find(text)
	if !errors.Is(err, ErrRegexTimeout) || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v; want a timeout without the text", err)
	}
}

// The shortcuts must find just what the backtracking engine finds.
func FuzzRegexEnginesAgree(f *testing.F) {
	for _, c := range findCases {
		f.Add(c.pattern, unmark.Replace(c.marked))
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		re, err := CompileRegex(pattern)
		if err != nil {
			return
		}
		slow := *re
		slow.plain, slow.doubts, slow.anchored = nil, inAnyText, false
		want, err := slow.FindAllSubmatchIndex(text, -1)
		if errors.Is(err, ErrRegexTimeout) {
			return
		}
		if got, _ := re.FindAllSubmatchIndex(text, -1); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q on %q: %v; backtracking gives %v, %v", pattern, text, got, want, err)
		}
	})
}
