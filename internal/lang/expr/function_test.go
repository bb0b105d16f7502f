package expr

import (
	"net/netip"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
)

var functionCases = map[string]map[string]string{
	"text": {
		"${wide:toUpper()} ${literal('ΟΔΟΣ'):toLower()}":                            "É😀SS οδος",
		"${wide:length()} ${missing:length()}":                                      "4 0",
		"${wide:indexOf('ß')} ${file:lastIndexOf('.')} ${missing:indexOf('a')}":     "3 15 -1",
		"${wide:substring(1, 3)}|${wide:substring(3)}|${wide:substring(2, 9)}":      "😀|ß|",
		"${file:substringBefore('.')}|${file:substringBeforeLast('.')}":             "q3 report|q3 report.final",
		"${file:substringAfter('.')}|${file:substringAfterLast('.')}":               "final.csv|csv",
		"${n:substringAfter('?')} ${n:substringBefore(${missing})}":                 "42 42",
		"${yes:trim()}|${literal('\u00a0'):trim()}":                                 "TRUE|\u00a0",
		"${missing:append('a'):prepend(1.0)} ${missing:toString():isNull()}":        "1.0a true",
		"${n:padLeft(7, 'ab')} ${wide:padRight(5)} ${n:padLeft(-1)} ${n:repeat(2)}": "ababa42 é😀ß_ 42 4242",
		"${n:replace('', '-')} ${n:repeat(3, 3)}":                                   "-4-2- 424242",
		"${file:startsWith('q')} ${file:endsWith(${missing})} ${n:contains(2)}":     "true false true",
		"${wide:equalsIgnoreCase('É😀ß')} ${wide:equalsIgnoreCase('É')}":             "true false",
	},
	"regex": {
		`${file:find('\d ')} ${file:matches('\d ')} ${file:find(${missing})}`:    "true false false",
		`${file:replaceAll('(\w+)\.', '$1/')}`:                                   "q3 report/final/csv",
		`${file:replaceFirst('\\.', '\\$')}`:                                     "q3 report$final.csv",
		`${file:replaceAll('(?<ext>csv)', '$${ext}.gz')}`:                        "q3 report.final.csv.gz",
		`${n:replaceByPattern('\d:one, \d+:many')} ${n:replaceByPattern('a:b')}`: "many 42",
	},
	"logic": {
		"${missing:isNull()} ${blank:notNull()} ${blank:isEmpty()}":                          "true true true",
		"${n:equals(42)} ${n:toDecimal():equals(42)} ${missing:equals(${missing})}":          "true false false",
		"${n:in(1, '42')} ${n:in(1, ${missing})}":                                            "true false",
		"${yes:and(${n:gt(1)})} ${yes:not()} ${missing:or(true)} ${missing:ifElse(1, 2)}":    "true false true 2",
		"${yes:or(${n:divide(0):gt(1)})} ${yes:ifElse('kept', ${n:divide(0)})}":              "true kept",
		"${blank:replaceEmpty('e')}${missing:replaceNull('n')}${n:replaceNull(${n:mod(0)})}": "en42",
	},
	"numbers": {
		"${n:divide(5)} ${n:divide(5.0)} ${n:mod(-5)} ${price:mod(1)}":                      "8 8.4 2 0.5",
		"${price:multiply(4e6)} ${n:minus(43)} ${price:divide(0)}":                          "1.0E7 -1 Infinity",
		"${literal(9223372036854775807):plus(1)}":                                           "-9223372036854775808",
		"${SO:toNumber()} ${price:toNumber()} ${literal('-0x1F'):toNumber()}":               "1234567 2 -31",
		"${file:plus(1)}|${literal('5.'):toDecimal()}|${literal('.5e1'):toDecimal()}":       "||5.0",
		"${n:gt(42)} ${n:ge(42.0)} ${price:lt(3)} ${file:le(3)} ${n:le(42)}":                "false true true false true",
		"${n:toRadix(16, 4)} ${literal('-Zz'):fromRadix(36)}":                               "002a -1295",
		"${literal(-2.5):math('round')} ${n:math('max', 50)} ${price:math('scalb', 2)}":     "-2 50 10.0",
		"${literal(1000.0):math('log10')} ${literal(1.05):math('pow', 10.0)}":               "3.0 1.628894626777442",
		"${n:math('floorDiv', -5)} ${n:math('floorMod', -5)} ${n:math('multiplyExact', 2)}": "-9 -3 84",
	},
	"dates": {
		"${day:toDate('yyyy-MM-dd', 'Asia/Tokyo'):toNumber()}":                                          "1706626800000",
		"${millis:format('yyyy-MM-dd HH:mm:ss.SSS z', 'America/Chicago')}":                              "2024-01-31 06:00:00.123 CST",
		"${millis:toDate():toString():format('HH:mm', 'UTC')}":                                          "12:00",
		"${millis:toDate():plusDuration('1 Month', 'UTC'):format('MMM d', 'UTC')}":                      "Feb 29",
		"${millis:minusDuration('26 weeks', 'Europe/Paris'):format('MM-dd HH', 'Europe/Paris')}":        "08-02 13",
		"${millis:toInstant()} ${millis:toInstant():toMicros()}":                                        "2024-01-31T12:00:00.123Z 1706702400123000",
		"${millis:plusInstantDuration('5 nanoseconds'):toNanos()}":                                      "1706702400123000005",
		"${literal('2024-02-29T01:00+01:00'):minusInstantDuration('1 year')}":                           "2023-02-28T00:00:00Z",
		"${day:append(' 09'):toInstant('yyyy-MM-dd HH', '+09:00'):formatInstant('HH:mm XXX', 'UTC')}":   "00:00 Z",
		"${day:isValidDate('yyyy-MM-dd')} ${literal('2023-02-29'):isValidDate('yyyy-MM-dd')}":           "true false",
		"${literal('2024-03-31 02:30'):isValidDate('yyyy-MM-dd HH:mm', 'Europe/Paris')}":                "false",
		"${day:isValidInstant()} ${day:append('T00:00:00Z'):isValidInstant()} ${missing:toDate('yyy')}": "false true ",
	},
	"lists": {
		"${list:unique(',')}|${list:compactDelimitedList(',')}|${list:trimDelimitedList(',')}":           ",b,a|b,a,b|b,,a,b",
		"${row:getDelimitedField(2)}|${row:getDelimitedField(3)}|${row:getDelimitedField(4)}":            `"Doe, J"|x\,y|`,
		`${row:getDelimitedField(2, ',', '"', '\\', true)}`:                                              "Doe, J",
		"${allAttributes('n', 'missing', 'count'):join('+')} ${allAttributes('n', 'missing'):count()}":   "42++7 1",
		"${anyAttribute('missing', 'n'):gt(10)} ${allAttributes('n', 'count'):gt(10)}":                   "true false",
		"${allMatchingAttributes('tag.*'):contains('re')} ${anyMatchingAttribute('tag'):notNull()}":      "true false",
		"${allDelineatedValues(${list}, ','):isEmpty():count()} ${anyDelineatedValue(${n}, ''):in(2)}":   "2 true",
		"${allDelineatedValues('1 2', ' '):append(${allAttributes('n', 'count'):join('')}):join(' / ')}": "1427 / 2427",
	},
	"encodings": {
		"${literal('a b~*é'):urlEncode()} ${literal('a+%C3%A9%FF'):urlDecode()}":           "a+b%7E*%C3%A9 a é\ufffd",
		"${n:base64Encode()} ${literal('NDI'):base64Decode()}":                             "NDI= 42",
		`${wide:append('/"\n'):escapeJson()}`:                                              `\u00E9\uD83D\uDE00\u00DF\/\"\n`,
		`${wide:escapeJson():append('\101\q\\t'):unescapeJson()}`:                          "é😀ßAq\t",
		"${row:escapeCsv()} ${row:escapeCsv():unescapeCsv():equals(${row})}":               `"7,""Doe, J"",x\,y" true`,
		"${literal(\"<é'\x01\x7f\"):escapeXml()}":                                          "&lt;é&apos;&#127;",
		"${literal('é€&'):escapeHtml3()} ${literal('é€&'):escapeHtml4()}":                  "&eacute;€&amp; &eacute;&euro;&amp;",
		"${literal('&amp;lt; &#x41;&#66; &euro; &'):unescapeXml()}":                        "&lt; AB &euro; &",
		"${literal('&euro;&szlig;'):unescapeHtml3()} ${literal('&euro;'):unescapeHtml4()}": "&euro;ß €",
		"${literal('abc'):hash('MD2')}":                                                    "da853b0d3f88d99b30283a69e6ded6bb",
		"${literal('1234567890'):repeat(8):hash('MD2')}":                                   "d5976f79d83d3a0dc9806c3c66f3efd8",
		"${literal('abc'):hash('sha1')}":                                                   "a9993e364706816aba3e25717850c26c9cd0d89d",
		"${literal('python.org'):UUID3('6ba7b810-9dad-11d1-80b4-00c04fd430c8')}":           "6fa459ea-ee8a-3ca4-894e-db77e160355e",
		"${literal('python.org'):UUID5('6ba7b810-9dad-11d1-80b4-00c04fd430c8')}":           "886313e1-3b8a-5372-9b90-0c9aee199e5d",
		"${getUri('http', 'a@b', '::1', 80, '/${file}', 'q=5%', null)}":                    "http://a%40b@[::1]:80/q3%20report.final.csv?q=5%25",
	},
	"json": {
		"${doc:isJson()} ${n:isJson()} ${literal('[1,]'):isJson()}":                         "true false false",
		"${doc:jsonPath('$.tags')} ${doc:jsonPath('$.one')} ${doc:jsonPath('$.rate')}":      `["a","b"] {"k":null} 1.5`,
		"${doc:jsonPath('$.none')}${doc:jsonPath('$.one[0].k')}":                            "",
		"${literal('{\"a\": [1]}'):jsonPathAdd('$.a', ${n}):jsonPathPut('$', 'b', 2.0)}":    `{"a":[1,"42"],"b":2.0}`,
		"${literal('{\"a\": 1, \"b\": 2}'):jsonPathSet('$.a', true):jsonPathDelete('$.b')}": `{"a":true}`,
		"${literal('{\"a\": 1}'):jsonPathDelete('$.x.y')}|${doc:jsonPathAdd('$.id', 1)}":    `{"a":1}|`,
	},
}

func TestFunctions(t *testing.T) {
	for family, cases := range functionCases {
		t.Run(family, func(t *testing.T) { check(t, cases) })
	}
}

func TestFunctionsWithoutASubject(t *testing.T) {
	before := time.Now().UnixMilli()
	got, err := mustCompile(t, "${now():toNumber()} ${nextInt()} ${nextInt()} ${UUID()} ${ip()} ${hostname()} ${thread()}").Eval(nil)
	if err != nil {
		t.Fatal(err)
	}
	words := strings.Fields(got)
	number := func(i int) int64 { n, _ := strconv.ParseInt(words[i], 10, 64); return n }
	host, _ := os.Hostname()
	_, badAddress := netip.ParseAddr(words[4])
	if number(0) < before || number(0) > time.Now().UnixMilli() || number(2) != number(1)+1 ||
		uuid.Validate(words[3]) != nil || badAddress != nil || words[5] != host || !strings.HasPrefix(words[6], "goroutine-") {
		t.Errorf("got %s", got)
	}
	check(t, map[string]string{"${random():ge(0)} ${random():equals(${random()})} ${math('random'):lt(1)}": "true false true"})
}

type stateful struct{ attributes }

func (stateful) StateValue(name string) (string, bool) { return "5", name == "total" }

func TestGetStateValue(t *testing.T) {
	got, err := mustCompile(t, "${getStateValue('total'):plus(${n})} ${getStateValue('n'):isNull()}").Eval(stateful{sample})
	if got != "47 true" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestEveryFunctionIsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/expressions.md")
	if err != nil {
		t.Fatal(err)
	}
	for name := range functions {
		if !strings.Contains(string(manual), "`"+name+"(") {
			t.Errorf("docs/expressions.md lacks %s", name)
		}
	}
}
