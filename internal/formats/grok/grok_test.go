package grok

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk/record"
)

func open(t testing.TB, expressions string, noMatch NoMatch, content string) record.Reader {
	t.Helper()
	parser, err := Compile(expressions, Library{})
	if err != nil {
		t.Fatal(err)
	}
	return (&ReadOptions{Parser: parser, NoMatch: noMatch}).Open(record.Input{Data: []byte(content)}, nil)
}

func TestEveryStandardPatternCompiles(t *testing.T) {
	for name := range standard() {
		if _, err := open(t, "%{"+name+":v}", Raw, "text").Next(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// In each text, what the pattern must find stands between « and ».
func TestStandardPatterns(t *testing.T) {
	for name, texts := range map[string][]string{
		"NUMBER":            {"a«-1.50»b", "«.5»", "«12».", "none"},
		"BASE16FLOAT":       {"«0x1A.f»", "xyz"},
		"IPV4":              {"ip_«192.0.2.255»:80", "1192.0.2.1", "192.0.2.256"},
		"IP":                {"«2001:db8::ff00:42» up", "«::1»"},
		"IPORHOST":          {"«2001:db8::1»", "«1.2.3.4.example.com»", "«cafe»:80", "«192.0.2.1»"},
		"QS":                {"a «`b\\`c`» d", `\"x`},
		"UNIXPATH":          {"in «/» now", "«/var/log/a-1.log»", `«/a\ b/»`},
		"WINPATH":           {`«C:\Program Files\a.exe»`, `«\\host\share»`},
		"URI":               {"«https://ann:pw@example.com:8443/?a=1&b[]=2» x", "«file:///tmp/a»"},
		"DATE":              {"«3/7/2024»", "«2024/03/07»", "«31.12.24»"},
		"TIME":              {"«4:02:16,123»", "«23:59:60»", "12:30"},
		"TIMESTAMP_ISO8601": {"«2024-11-01T12:00:59.5+01:00»", "«2024-3-1 9:05»"},
		"LOGLEVEL":          {"«WARNING»", "«Error»:", "«FINEST»", "«emergency»", "define config"},
	} {
		for _, text := range texts {
			before, rest, _ := strings.Cut(text, "«")
			want, after, _ := strings.Cut(rest, "»")
			r, err := open(t, "%{"+name+":v}", Raw, before+want+after).Next()
			if err != nil || r.Values[0].Text() != want {
				t.Errorf("%s in %s found %q, %v", name, text, r.Values[0].Text(), err)
			}
		}
	}
}

func TestOnlyQuotesAroundTheWholeAreDropped(t *testing.T) {
	for text, want := range map[string]string{`"a"`: "a", `'a'`: "a", `""`: "", `"`: `"`, `"a\"b"`: `a\"b`, `"a" or "b"`: `"a" or "b"`, `"a'`: `"a'`} {
		if got := unquote(text); got != want {
			t.Errorf("%s gave %s", text, got)
		}
	}
}

func TestPatternsThatGrowAreRefused(t *testing.T) {
	var doubling, chain strings.Builder
	for i := range 100 {
		fmt.Fprintf(&doubling, "P%d %%{P%d}%%{P%[2]d}\n", i+1, i)
		fmt.Fprintf(&chain, "P%d %%{P%d}\n", i+1, i)
	}
	for _, c := range [][3]string{{doubling.String(), "%{P60}", "limit of 64 KB"}, {chain.String(), "%{P64}", "limit of 64"}} {
		library, _ := ParseLibrary("P0 x\n" + c[0])
		if _, err := Compile(c[1], library); err == nil || !strings.HasSuffix(err.Error(), c[2]) {
			t.Errorf("got %v, want it to say %q", err, c[2])
		}
	}
}

func TestALongLineFailsAloneAndALongMessageWhole(t *testing.T) {
	half := strings.Repeat("x", maxMessageBytes/2)
	reader := open(t, "^%{INT:n}", Append, "1"+half+half+"\n2\n3\n"+half+"\n"+half)
	_, first := reader.Next()
	_, second := reader.Next()
	_, third := reader.Next()
	if _, bad := errors.AsType[*record.BadError](first); !bad || !errors.Is(first, errTooLarge) || second != nil {
		t.Errorf("got %v, then %v", first, second)
	}
	if _, bad := errors.AsType[*record.BadError](third); bad || !errors.Is(third, errTooLarge) {
		t.Errorf("got %v", third)
	}
}

func TestLinesPastTheTimeLimitFailAloneAndThenWhole(t *testing.T) {
	testserver.Slow(t)
	reader := open(t, `^(?<a>(a+)+)(?=b)`, Raw, strings.Repeat(strings.Repeat("a", 60)+"\n", 100))
	for n := 1; n <= maxTimeouts; n++ {
		_, err := reader.Next()
		if _, bad := errors.AsType[*record.BadError](err); !errors.Is(err, java.ErrRegexTimeout) || bad != (n < maxTimeouts) {
			t.Fatalf("line %d gave %v", n, err)
		}
	}
}

// Unless lines are to be skipped, every character but white space is in a record or a bad one, in order.
func FuzzReader(f *testing.F) {
	f.Add("^%{INT:n:int} %{GREEDYDATA:m}", "x\n1 a\r\n\nb\ra.Error: e\n\tat f\n99999999999999999999 c\n\xff")
	f.Add(`(?<a>\w)%{W:a=[a-z]}\k<a>|%{QS:q}`, "abb\n\"\"")
	f.Fuzz(func(t *testing.T, expressions, content string) {
		parser, err := Compile(expressions, Library{})
		if err != nil || strings.HasPrefix(content, "\xff\xfe") || strings.HasPrefix(content, "\xfe\xff") {
			return
		}
		visible := func(text string) string {
			return strings.Join(strings.Fields(strings.ReplaceAll(text, "\uFEFF", "")), "")
		}
		for _, noMatch := range []NoMatch{Append, Raw} {
			reader, kept := (&ReadOptions{Parser: parser, NoMatch: noMatch}).Open(record.Input{Data: []byte(content)}, nil), ""
			for {
				r, err := reader.Next()
				if bad, ok := errors.AsType[*record.BadError](err); ok {
					kept += string(bad.Content)
				} else if err == nil {
					kept += r.Values[len(r.Values)-1].Text() + "\n"
				} else if errors.Is(err, io.EOF) && visible(kept) != visible(content) {
					t.Fatalf("only %q is kept", kept)
				} else {
					break
				}
			}
		}
	})
}

func BenchmarkApacheLog(b *testing.B) {
	const line = `203.0.113.9 - - [10/Oct/2024:13:55:36 -0700] "GET /a/b.html?c=1 HTTP/1.1" 200 2326 "http://example.com/" "Mozilla/5.0 (X11; Linux x86_64)"` + "\n"
	reader := open(b, "%{COMBINEDAPACHELOG}", Append, strings.Repeat(line, b.N))
	b.ReportAllocs()
	b.ResetTimer()
	for range b.N {
		if _, err := reader.Next(); err != nil {
			b.Fatal(err)
		}
	}
}
