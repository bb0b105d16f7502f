package recordpath_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/sdk/record"
)

const person = `{"name": "Ada L", "age": 36, "zip": "007", "on": true, "none": null, "unit price": 1.50, "é-1.x": 1,
	"home": {"city": "Oslo", "state": "A"}, "work": {"city": "Rome", "state": "B"},
	"list": [10, 20, 30], "pets": [{"name": "Rex", "age": 3}, null, {"name": "Tom", "age": 9}], "grid": [[{"name": "deep"}]]}`

func TestSteps(t *testing.T) {
	wantAnswers(t, read(t, person), map[string]string{
		"/home/city":             `["Oslo"]`,
		" / home\n/ city ":       `["Oslo"]`,
		"./home/./city":          `["Oslo"]`,
		"/'unit price'":          `[1.50]`,
		"/é-1.x":                 `[1]`,
		"/lacking/deeper":        `[null]`,
		"/name/deeper":           `[null]`,
		"/home/*":                `["Oslo","A"]`,
		"count(/*)":              `[11]`,
		"//name":                 `["Ada L","Rex","Tom","deep"]`,
		"/pets//age":             `[3,9]`,
		"/home//*":               `["Oslo","A"]`,
		"/home/city/../../age":   `[36]`,
		"/..":                    `[]`,
		"/list[-1, 0]":           `[30,10]`,
		"/list[-3..1, 2..99]":    `[10,20,30]`,
		"/list[-99..0, 3, -4]":   `[10]`,
		"/list[2..0]":            `[]`,
		"/name[*]":               `[]`,
		"/home['city']":          `[]`,
		"/pets[*]/name":          `["Rex",null,"Tom"]`,
		"/grid[0][0]/name":       `["deep"]`,
		"fieldName(/list[0])":    `["list"]`,
		"fieldName(/home/*/..)":  `["home","home"]`,
		"anchored(/pets, /name)": `["Rex","Tom"]`,
		"anchored(/age, /name)":  `[]`,
	})
	wantAnswers(t, order(t), map[string]string{
		"/key":            `[9007199254740993]`,
		"//key":           `[9007199254740993]`,
		"/tags['b', 'c']": `["y",null]`,
		"/tags[*]":        `["x","y"]`,
		"/tags/a":         `[null]`,
		"/tags//*":        `["x","y"]`,
		"//qty":           `[1,2]`,
		"/raw[-1]":        `[-1]`,
	})
	wantAnswers(t, record.Record{Origin: &record.Origin{Delete: true}}, map[string]string{"/a/b": `[null]`, "//*": `[]`, "/*": `[]`})
}

func TestAPlainPathSelectsWhatAnyOtherWould(t *testing.T) {
	for _, r := range []record.Record{order(t), read(t, person), {}} {
		for _, text := range []string{"/key", "/note", "/note/qty", "/note/qty/x", "/note/x", "/tags/a", "/x/id", "/home/city", "/none/city"} {
			plain, _ := compile(t, text).Select(nil, r)
			general, _ := compile(t, "."+text).Select(nil, r)
			first, _ := compile(t, text).First(r)
			a, b := plain[0], general[0]
			if a.Name != b.Name || a.Type != b.Type || show(a.Value) != show(b.Value) || a.Value.Missing() != b.Value.Missing() || show(first) != show(b.Value) {
				t.Errorf("%s gave %+v and %s, want %+v", text, a, show(first), b)
			}
		}
	}
}

func TestPredicates(t *testing.T) {
	wantAnswers(t, read(t, person), map[string]string{
		"/*/city[../state = 'B']":          `["Rome"]`,
		"/pets[*][./age > 3]/name":         `["Tom"]`,
		"/pets[*][not(./age>3)]/name":      `["Rex",null]`,
		"/name[/list[*] = 20]":             `["Ada L"]`,
		"/list[*][20 <= .][. != /list[2]]": `[20]`,
		"/list[*] >= '20.0'":               `[false,true,true]`,
		"/age!=36":                         `[false]`,
		"/age != '37'":                     `[true]`,
		"/age = 36.0":                      `[true]`,
		"/zip = 7":                         `[false]`,
		"/zip < 8":                         `[true]`,
		"/'unit price' = '1.5'":            `[true]`,
		"/on = 'true'":                     `[true]`,
		"/name < 'B'":                      `[false]`,
		"/none != 1":                       `[false]`,
		"/age = /none":                     `[]`,
		"/home = /work":                    `[false]`,
		"/list = arrayOf(10, 20.0, 30)":    `[true]`,
		"/list = arrayOf(10, '20', 30)":    `[false]`,
		"not(not(isBlank(/none)))":         `[true]`,
		"isEmpty(/list)":                   `[false]`,
		"contains(/none, '')":              `[false]`,
		"startsWith(/age, 3)":              `[true]`,
		"endsWith(/name, /none)":           `[false]`,
		`matchesRegex(/*/city, '\w+o')`:    `[false,false,false,false,false,false,true,false,false,false,false]`,
		"containsRegex(/name, /none)":      `[false]`,
		"/home = recordOf('state', 'A', 'city', 'Oslo')": `[true]`,
	})
	wantAnswers(t, order(t), map[string]string{
		"/id = 9007199254740992":     `[false]`,
		"/id > 9007199254740992.5":   `[true]`,
		"/id < 99999999999999999999": `[true]`,
		"/ratio = '0.1'":             `[true]`,
		"/day = '2024-03-01'":        `[true]`,
		"/day < /at":                 `[true]`,
		"/day >= 1709251200000":      `[true]`,

		`/at > toDate('2024-03-01 23:30', 'yyyy-MM-dd HH:mm')`: `[true]`,
	})
}

func TestTextFunctions(t *testing.T) {
	wantAnswers(t, read(t, person), map[string]string{
		"substring(/name, -2, -1)":                    `["L"]`,
		"substring(/name, 1, 99999999999)":            `["da L"]`,
		"substring(/name, 3, 1)":                      `[""]`,
		"substring(/name, 'x', 1)":                    `[""]`,
		"substring('😀é', 2, 3)":                       `["é"]`,
		"substring(/none, 0, 1)":                      `[]`,
		"substringAfterLast('a.b.c', '.')":            `["c"]`,
		"substringBefore(/age, 'x')":                  `[36]`,
		"replace(/name, /none, 'x')":                  `["Ada L"]`,
		`replaceRegex(/name, '(?<c>[A-Z])', '${c}.')`: `["A.da L."]`,
		`replace('a\'b\n', '\n', "\"\\")`:             `["a'b\"\\\\"]`,
		"padLeft(/age, 5, 'xy')":                      `["xyx36"]`,
		"padRight(/age, 3, '')":                       `["36_"]`,
		"toUpperCase('straße')":                       `["STRASSE"]`,
		"concat(/none, /'unit price', /list)":         `["null1.50[10,20,30]"]`,
		"join('-', /list, /home/*)":                   `["10-20-30-Oslo-A"]`,
		"replaceNull(/pets[*]/age, 0)":                `[3,0,9]`,
		"replaceNull(/age, divide(1, 0))":             `[36]`,
		"coalesce(/none, /list[9], /age)":             `[36]`,
		"mapOf('a', /age, 'a', /none, 1, 2)":          `[{"a":"null","1":"2"}]`,
		"recordOf('all', /home, 'n', /lacking)":       `[{"all":{"city":"Oslo","state":"A"},"n":null}]`,
		"arrayOf(/list[9])":                           `[]`,
	})
}

func TestEncodingFunctions(t *testing.T) {
	wantAnswers(t, order(t), map[string]string{
		"base64Encode(/raw)":                        `[[97,80,56,61]]`,
		"base64Decode(base64Encode(/raw))":          `[[104,-1]]`,
		"base64Decode('aGk')":                       `["hi"]`,
		"base64Decode('a!')":                        `at character 1: base64Decode: "a!" is not Base64`,
		"base64Encode(/id)":                         `at character 1: base64Encode: takes text or bytes, not 9007199254740993`,
		"toString(/raw, 'ISO-8859-1')":              `["hÿ"]`,
		"toString(arrayOf(104, 105), 'UTF-8')":      `["hi"]`,
		"toString(/price, 'UTF-8')":                 `["10.00"]`,
		"toBytes('é', 'UTF-16LE')":                  `[[-23,0]]`,
		"hash('abc', 'md5')":                        `["900150983cd24fb0d6963f7d28e17f72"]`,
		"hash(toBytes('abc', ''), 'MD5')":           `["900150983cd24fb0d6963f7d28e17f72"]`,
		"hash(/id, /note)":                          `at character 1: hash: the algorithm is null`,
		"escapeJson(/lines)":                        `["[{\"qty\":1},{\"qty\":2}]"]`,
		`unescapeJson(' [9007199254740993, 1.50]')`: `[[9007199254740993,1.50]]`,

		// The example of RFC 9562.
		"uuid5('www.example.com', '6ba7b810-9dad-11d1-80b4-00c04fd430c8')": `["2ed6657d-e927-568b-95e1-2665a8aea6a2"]`,
	})
	if got := answer(`unescapeJson('1, "b": 2')`, order(t)); !strings.Contains(got, "is not JSON") {
		t.Errorf("more than one JSON value gave %s", got)
	}
	for options, want := range map[string]string{"": "map map", ", 'true'": "record map", ", 'TRUE', 'true'": "record record"} {
		v, err := compile(t, `unescapeJson('[{"a": {}}]'`+options+")").First(order(t))
		outer := v.Array()[0]
		inner := append(outer.Map(), record.Entry{})[0].Value
		if outer.Kind() == record.KindRecord {
			inner = outer.Record().Values[0]
		}
		if got := fmt.Sprint(outer.Kind(), inner.Kind()); got != want || err != nil {
			t.Errorf("with options %q, got %s and %v, want %s", options, got, err, want)
		}
	}
}

func TestDates(t *testing.T) {
	wantAnswers(t, order(t), map[string]string{
		"format(/at, 'dd HH:mm:ss.SSSSSS')":                          `["01 23:30:00.000001"]`,
		"format(/at, 'dd HH:mm Z', 'GMT+8:00')":                      `["02 07:30 +0800"]`,
		"format(/day, 'dd.MM.', 'America/Los_Angeles')":              `["01.03."]`,
		"format(0, 'yyyy')":                                          `["1970"]`,
		"format('0', 'yyyy')":                                        `["0"]`,
		"format(/day, '')":                                           `["2024-03-01"]`,
		"toDate('03/10/24 02:30', 'MM/dd/yy HH:mm')":                 `["2024-03-10T02:30:00"]`,
		"toDate('2024-07-01', 'yyyy-MM-dd', 'Europe/Oslo')":          `["2024-06-30T22:00:00Z"]`,
		"toDate('2024-07-01 05 +05:00', 'yyyy-MM-dd HH XXX', 'PST')": `["2024-07-01T00:00:00Z"]`,
		"toDate('30.02.2024', 'dd.MM.yyyy')":                         `["30.02.2024"]`,
		"toNumber(/day)":                                             `[1709251200000]`,
	})
}

func TestArithmetic(t *testing.T) {
	wantAnswers(t, order(t), map[string]string{
		"add(/id, 2)":     `[9007199254740995]`,
		"add('0.1', 0.2)": `[0.3]`,
		"subtract('12345678901234567.89', '0.9')": `[12345678901234566.99]`,
		"multiply(/id, 1000000.0)":                `[9007199254740993000000.0]`,
		"multiply(-1, 0.0)":                       `[0.0]`,
		"add(9223372036854775807, 1)":             `[-9223372036854775808]`,
		"add(9223372036854775808, 1)":             `[9223372036854775809]`,
		"divide(-7, 2)":                           `[-3]`,
		"divide(/price, 4)":                       `[2.50]`,
		"divide(100, 0.5)":                        `[200]`,
		"divide(1, 8.0)":                          `[0.125]`,
		"divide(2, 3.0)":                          `[0.6666666666666666666666666666666667]`,
		"multiply(/ratio, 0)":                     `[0.0]`,
		"add(/note, 1)":                           `[]`,
		"toNumber(' 007 ')":                       `[7]`,
		"toNumber('1e3')":                         `[1000]`,
		"divide(/ratio, 0)":                       `at character 1: divide: division by zero`,
		"add(1, divide(1, 0.0))":                  `at character 8: divide: division by zero`,
		"add(/lines[5], 1)":                       `at character 1: add: argument 1 selects nothing`,
		"toNumber('1,234')":                       `at character 1: toNumber: "1,234" is not a number`,
	})
}

func TestFaultsOfSyntax(t *testing.T) {
	wantAnswers(t, record.Record{}, map[string]string{
		"":                     `at character 1: expected a path, a function, a number or a text in quotes, but the path ends`,
		"name":                 `at character 1: "name" needs a slash before it to be a field, or quotes to be a text`,
		"/é/":                  `at character 4: expected the name of a field, but the path ends`,
		"//":                   `at character 3: expected the name of a field, but the path ends`,
		"/unit price":          `at character 7: expected the end of the path (a name with spaces or signs needs quotes, as in /'unit price'), not "price"`,
		"/a[0":                 `at character 5: expected ], but the path ends`,
		"/a[0..]":              `at character 7: expected an index, not "]"`,
		"/a[9999999999]":       `at character 4: the index 9999999999 is too large`,
		"/a['b', 1]":           `at character 9: expected a key in quotes, not "1]"`,
		"/a['b]":               `at character 4: this quote is never closed`,
		"/a[. = ‘b’]":          `at character 8: a curly quote starts no text; use ' or "`,
		"/a[trim(.)]":          `at character 4: a predicate must be a comparison, or a filter function such as contains`,
		"trim(tolowercase(.))": `at character 6: unknown function "tolowercase"; did you mean toLowerCase?`,
		"trim(/a, /b)":         `at character 1: trim: takes 1 argument, not 2`,
		"padLeft(/a)":          `at character 1: padLeft: takes 2 to 3 arguments, not 1`,
		"join(',')":            `at character 1: join: takes 2 or more arguments, not 1`,
		"concat(/a 'b'":        `at character 11: expected a comma or ) in concat, not "'b'"`,
		"mapOf('a')":           `at character 1: mapOf: takes a value for each name, so an even number of arguments`,
		"not(/a)":              `at character 1: not: takes a comparison, or a filter function such as contains`,
	})
}

func TestALiteralThatCanNeverWorkIsRefusedAtOnce(t *testing.T) {
	for _, text := range []string{
		"matchesRegex(/a, '(')", "replaceRegex(/a, '[', '')", "hash(/a, 'SHA-7')", "toBytes(/a, 'UTF-9')", "uuid5(/a, '')",
		"format(/a, 'y', 'Mars/Base')", "fieldName('a')",
	} {
		if _, err := recordpath.Compile(text); err == nil {
			t.Errorf("%s compiled", text)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("trim(", depth) + "/a" + strings.Repeat(")", depth) }
	r := read(t, `{"a": "x", "list": [`+strings.Repeat("0,", 1500)+`1], "huge": 1e999999}`)
	for path, want := range map[string]string{
		nested(recordpath.MaxDepth - 1):                       `["x"]`,
		nested(recordpath.MaxDepth):                           "limit of 64 levels",
		strings.Repeat("/a", recordpath.MaxLength/2):          "[null]",
		strings.Repeat("/a", recordpath.MaxLength/2) + "a":    "limit of 64 KB",
		"/list[*][/list[*] = 2]":                              "limit of 2000000 fields",
		"padLeft(/a, 2000000000)":                             "limit of 256 MiB",
		"replace(padLeft('', 99999), '_', padLeft('', 9999))": "limit of 256 MiB",
		"add(/huge, 1)":                                       "limit of 1000 digits",
		strings.Repeat("9", 1001):                             "limit of 1000 digits",
	} {
		if got := answer(path, r); !strings.Contains(got, want) {
			t.Errorf("%.60s gave %.200s, want %s", path, got, want)
		}
	}
}

func TestOnePathServesManySchemasAtOnce(t *testing.T) {
	var cache recordpath.Cache
	var group sync.WaitGroup
	for text, want := range map[string]string{`{"a":{"b":1}}`: "1", `{"x":0,"a":{"y":0,"b":2}}`: "2", `{"b":3}`: "null"} {
		r := read(t, text)
		group.Go(func() {
			for i := range 600 {
				path, err := cache.Compile("/a/b" + strings.Repeat(" ", i%2*i))
				if err != nil {
					t.Error(err)
					return
				}
				if v, err := path.First(r); show(v) != want || err != nil {
					t.Errorf("%s gave %s and %v", text, show(v), err)
				}
			}
		})
	}
	group.Wait()
	first, _ := cache.Compile("/a")
	if again, _ := cache.Compile("/a"); again != first {
		t.Error("the cache compiled a path twice")
	}
}
