package jolt_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// Each line is a call and its result. A dash means that it gives nothing.
const calls = `
toLower('ÀΣ') "àς"
toUpper(a,1,ß) ["A",1,"SS"]
trim(' a ') "a"
toString(@(1,object)) "{k=[1, null], price=1.50}"
toString(@(1,null)) -
concat('a,b',@(1,absent),007,1.50,TRUE) "a,b71.50true"
concat('alone') -
join('-',@(1,words)) "b-a-b"
join('-',a,'',b,) "a-b-"
split('\\s*,',' a ,b,,') [" a","b"]
split(b,@(1,words)) [[],["a"],[]]
split('(','a') -
substring('a😀b',1,3) "😀"
substring('abc',1,4) -
leftPad('7',3,'0') "007"
rightPad('abc',2,'.') "abc"
leftPad('7',501,'0') -
replace('a.b','.','$1') "a$1b"
replaceAll('a1b22','(\\d+)','<$1>') "a<1>b<22>"
replaceAll('a','a','$1') -
toBoolean('True',no) [true,"no"]
toInteger('-2.9','1e3',x,3000000000,NaN) [-2,1000,"x",3000000000,"NaN"]
toLong(12345678901234567890.5) 12345678901234567890
toDouble('1',0.1,1e21,'1.5f') [1.0,0.1,1.0E21,1.5]
abs(-9223372036854775808,'-1.50',-3,x) [9223372036854775808,1.50,3,"x"]
min(1,0.5,'0.25',x) 0.25
max(1,1.5) 1.5
max(9007199254740993,9007199254740992.5) 9007199254740993
max(5.0,5) 5
max(a,b) -
avg(1,'2',x) 1.5
intSum(2147483647,1,1.9,x) 2147483649
longSum(9223372036854775807,1) 9223372036854775808
doubleSum(0.1,0.2) 0.30000000000000004
intSubtract(4,1) 3
intSubtract(4.0,1) -
longSubtract(-9223372036854775808,1) -9223372036854775809
doubleSubtract(4.5,1.0) 3.5
doubleSubtract(4,1) -
multiply(0.1,3) 0.3
multiply(1.50,'2') 3.0
multiply(4294967296,4294967296) 18446744073709551616
multiply(.5,3) 1.5
divide(1,8) 0.125
divide(1,0) -
divideAndRound(2,2,3) 0.67
divideAndRound(2,1.005,1) 1.0
divideAndRound(-1,15,1) 20.0
multiplyAndRound(2,1.005,1) 1.01
multiplyAndRound(0,half_even,-2.5,1) -2.0
multiplyAndRound(0,HALF_EVEN,-3.5,1) -4.0
multiplyAndRound(0,HALF_DOWN,2.5,1) 2.0
multiplyAndRound(1,UP,0.0001,1) 0.1
multiplyAndRound(0,DOWN,-1.9,1) -1.0
multiplyAndRound(0,CEILING,-1.9,1) -1.0
multiplyAndRound(0,FLOOR,-1.1,1) -2.0
multiplyAndRound(0,UNNECESSARY,1.5,1) -
multiplyAndRound(0,SIDEWAYS,1.5,1) -
multiplyAndRound(1,2,3) 6
size('a😀') 3
size(@(1,object)) 2
size(5) -
firstElement(@(1,words)) "b"
lastElement(1,2) 2
elementAt(1,@(1,words)) "a"
elementAt(-1,@(1,words)) -
toList(1) [1]
toList(@(1,null)) -
sort(@(1,words)) ["a","b","b"]
sort(10,9.5,-1) [-1,9.5,10]
sort(true,false) [false,true]
sort(1,a) -
squashDuplicates(1,1.0,1.00,'1',1) [1,1.0,"1"]
squashDuplicates(@(1,twins)) [{"a":1,"b":2},{"a":2,"b":1}]
squashNulls(@(1,object)) {"k":[1,null],"price":1.50}
recursivelySquashNulls(@(1,object)) {"k":[1],"price":1.50}
noop(1) -
isPresent(@(1,null)) null
isPresent(@(1,absent)) -
notNull(@(1,null)) -
isNull(@(1,null)) null
fromEpochMilli(-1) "1969-12-31T23:59:59Z"
fromEpochMilli(0,HH:mm,Asia/Kolkata) "05:30"
toEpochMilli('1970-01-01 01:00 +01','yyyy-MM-dd HH:mm X',Asia/Tokyo) 0
toEpochMilli('01:00',HH:mm,UTC) -
formatDate('20240301',yyyyMMdd,'d MMM yy') "1 Mar 24"
formatDate('2024-07-01 12','yyyy-MM-dd HH',HH,Europe/Paris,UTC) "10"
dateAdd('2024-01-31',yyyy-MM-dd,P1M1W,UTC) "2024-03-07"
dateAdd('2024-03-30 12','yyyy-MM-dd HH',PT24H,Europe/Paris) "2024-03-31 12"
dateSubstract('2024-01-01 00:00:00.0','yyyy-MM-dd HH:mm:ss.S',P1YT1M0.5S,UTC) "2022-12-31 23:58:59.5"
dateAdd('2024-01-01',yyyy-MM-dd,-P1D,UTC) "2023-12-31"
dateAdd('2024-01-01',yyyy-MM-dd,PT,UTC) -
`

func resultOf(t *testing.T, call string) string {
	input := parse(t, `{"null": null, "words": ["b", "a", "b"], "object": {"k": [1, null], "price": 1.50},
		"twins": [{"a": 1, "b": 2}, {"b": 2, "a": 1}, {"a": 2, "b": 1}]}`)
	result, err := compile(t, "modify-overwrite", fmt.Sprintf(`{"out": "=%s"}`, call)).Apply(input)
	if entries := result.Map(); len(entries) > 0 && entries[len(entries)-1].Key == "out" || err != nil {
		return show(entries[len(entries)-1].Value, err)
	}
	return "-"
}

func TestFunctions(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(calls)) {
		end := strings.LastIndex(line, ") ") + 1
		if got, want := resultOf(t, line[:end]), strings.TrimSpace(line[end:]); got != want {
			t.Errorf("%s gives %s; want %s", line[:end], got, want)
		}
	}
}

func TestFunctionsWhoseResultsVary(t *testing.T) {
	for call, want := range map[string]string{
		"uuid":                       `^"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"$`,
		"nowEpochMillis()":           `^\d{13}$`,
		"now('yyyy XXX',Asia/Tokyo)": `^"2\d{3} \+09:00"$`,
	} {
		if got := resultOf(t, call); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s gives %s", call, got)
		}
	}
}
