package convert

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

func of(kind record.Kind, precision, scale int) record.Type {
	return record.Type{Kind: kind, Precision: precision, Scale: scale}
}

func pattern(text string) *java.DatePattern {
	compiled, err := java.CompileDatePattern(text)
	if err != nil {
		panic(err)
	}
	return compiled
}

func TestTo(t *testing.T) {
	s, d, n := record.String, record.Decimal, record.Int
	long, money, double := of(record.KindInt, 64, 0), of(record.KindDecimal, 19, 2), of(record.KindFloat, 64, 0)
	date, micros, wall := of(record.KindDate, 0, 0), of(record.KindInstant, 6, 0), of(record.KindDateTime, 0, 0)
	flag, clock := of(record.KindBool, 0, 0), of(record.KindTime, 0, 0)
	var iso Formats
	european := Formats{Date: pattern("dd.MM.yyyy"), Timestamp: pattern("dd.MM.yyyy HH:mm")}
	packed := Formats{Date: pattern("yyyyMMdd")}
	for _, c := range []struct {
		formats Formats
		from    record.Value
		to      record.Type
		want    string // JSON, or "!" and words of the refusal
	}{
		{iso, s(" 42 "), long, "42"},
		{iso, s(""), long, "null"},
		{iso, s("4x"), long, "!is not a 64-bit integer"},
		{iso, s("1,234"), long, `!ambiguous, 1234 with the decimal mark "." and 1.234 with ","; set the reader's Decimal Separator, and give it a schema if it has none`},
		{iso, s("-1.234,5"), money, "!Decimal Separator"},
		{iso, s("1 234"), double, "!Decimal Separator"},
		{Formats{DecimalMark: "."}, s("1,234"), long, "1234"},
		{Formats{DecimalMark: "."}, s("1.5e3"), long, "1500"},
		{Formats{DecimalMark: "."}, s("1,5"), double, `!with the Decimal Separator "."`},
		{Formats{DecimalMark: ","}, s("1,234"), double, "1.234"},
		{Formats{DecimalMark: ","}, s("1.234"), long, "1234"},
		{Formats{DecimalMark: ","}, s(" -1.234,5 "), money, "-1234.50"},
		{Formats{DecimalMark: ","}, d("1.234"), double, "1.234"},
		{Formats{DecimalMark: ","}, s("1.5"), double, `!with the Decimal Separator ","`},
		{iso, d("9007199254740993.0"), long, "9007199254740993"},
		{iso, d("1e3"), long, "1000"},
		{iso, d("1.5"), long, "!without loss"},
		{iso, d("9223372036854775808"), long, "!without loss"},
		{iso, d("1e99999999"), long, "!without loss"},
		{iso, n(128), of(record.KindInt, 8, 0), "!without loss"},
		{iso, d("12345678901234567.89"), money, "12345678901234567.89"},
		{iso, s("+.5"), money, "0.50"},
		{iso, s("007.50"), money, "7.50"},
		{iso, d("1.234"), money, "!without loss"},
		{iso, d("1e17"), money, "!without loss"},
		{iso, d("1.50e1"), of(record.KindString, 0, 0), `"15.0"`},
		{iso, record.Float(0.1, 32), money, "0.10"},
		{iso, record.Float(math.NaN(), 64), money, "!is not"},
		{iso, n(1<<53 + 1), double, "!without loss"},
		{iso, d("1e400"), double, "!without loss"},
		{iso, s("0x10"), double, "!is not"},
		{iso, s("TRUE"), flag, "true"},
		{iso, n(0), flag, "false"},
		{iso, n(2), flag, "!is not a boolean"},
		{iso, record.Bytes([]byte{0xff}), of(record.KindString, 0, 0), "!not UTF-8"},
		{iso, s("2024-02-29"), date, `"2024-02-29"`},
		{iso, s("2024-02-30"), date, "!is not a date"},
		{iso, s("0000-00-00"), date, "!is not a date"},
		{iso, s("03/04/2025"), date, "!set Date Format"},
		{iso, s("20240301"), date, "!set Date Format"},
		{iso, n(20240301), date, "!without loss"},
		{iso, n(19783), date, `"2024-03-01"`},
		{iso, n(1709251200000), date, `"2024-03-01"`},
		{iso, s("2024-03-01T10:00"), date, "!without loss"},
		{iso, s("2024-02-30 10:00:00"), wall, "!is not"},
		{iso, s("2024-03-01 00:30:00+0800"), micros, `"2024-02-29T16:30:00Z"`},
		{iso, s("2024-03-01T00:30:00.1234567Z"), micros, "!without loss"},
		{iso, n(1700000000123), micros, "!looks like milliseconds"},
		{iso, n(-1), micros, `"1969-12-31T23:59:59.999999Z"`},
		{iso, s("24:00:00"), clock, "!is not a time"},
		{iso, record.Time(time.Hour), date, "!is not a date"},
		{european, s("29.02.2024"), date, `"2024-02-29"`},
		{european, s("29.02.2023"), date, `!in the Date Format "dd.MM.yyyy"`},
		{european, s("31.04.2024 10:00"), wall, "!in the Timestamp Format"},
		{packed, n(20240301), date, `"2024-03-01"`},
		{packed, n(20240230), date, "!in the Date Format"},
		{Formats{EpochMillis: true}, n(1700000000123), micros, `"2023-11-14T22:13:20.123Z"`},
	} {
		v, err := c.formats.To(c.from, &c.to)
		got, _ := new(JSONStyle).Append(nil, v)
		if words, refused := strings.CutPrefix(c.want, "!"); refused != (err != nil) ||
			refused && !strings.Contains(err.Error(), words) || !refused && string(got) != c.want {
			t.Errorf("%s as %s: got %s, %v; want %s", Describe(c.from), describeType(&c.to), got, err, c.want)
		}
	}
}

// checkDecimal holds the arithmetic on digits to math/big's.
func checkDecimal(t *testing.T, text string, precision, scale uint8) {
	to := of(record.KindDecimal, int(precision%40)+1, 0)
	to.Scale = int(scale) % (to.Precision + 1)
	v, err := new(Formats).To(record.String(text), &to)
	if d, ok := parseDigits(text); !ok || max(d.point, -d.point) > 1000 {
		return
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok {
		return // math/big has limits of its own on exponents
	}
	unscaled, _ := new(big.Rat).SetString(fmt.Sprint("1e", to.Scale))
	unscaled.Mul(unscaled, exact)
	fits := unscaled.IsInt() && len(new(big.Int).Abs(unscaled.Num()).String()) <= to.Precision
	if fits != (err == nil) || fits && v.Text() != exact.FloatString(to.Scale) {
		t.Fatalf("%q as %s: got %q, %v", text, describeType(&to), v.Text(), err)
	}
	if digits, _ := AppendUnscaled(nil, v, &to); fits &&
		(string(digits) != unscaled.Num().String() || string(AppendScaled(nil, string(digits), to.Scale)) != v.Text()) {
		t.Fatalf("%q as %s has the digits %s", text, describeType(&to), digits)
	}
}

func TestDecimalsAgreeWithBigNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(parts ...string) string { return parts[random.IntN(len(parts))] }
	digits := func() string {
		return pick("", "0", "00") + pick("", "5", "12345678901234567891") + pick("", "0", "000")
	}
	for range 20_000 {
		text := pick("", "-", "+") + digits() + pick("", "."+digits()) + pick("", "", "e0", "E+2", "e-3", "e25")
		checkDecimal(t, text, uint8(random.Uint32()), uint8(random.Uint32()))
	}
}

func FuzzDecimal(f *testing.F) {
	f.Add("-0012.340e1", uint8(8), uint8(2))
	f.Fuzz(checkDecimal)
}

func FuzzISO(f *testing.F) {
	for _, seed := range []string{"2024-02-29", "10:30", "2024-03-10 02:30:00.123456", "2024-03-01T00:30:00+08:00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, ok := ParseISO(text)
		if year := v.Time().Year(); !ok || year < 0 || year > 9999 {
			return
		}
		written, _ := new(Formats).Text(v)
		if again, ok := ParseISO(written); !ok || !Equal(again, v) {
			t.Fatalf("%q is written as %q, which reads otherwise", text, written)
		}
	})
}

func TestMergerWidensAndNeverCoerces(t *testing.T) {
	var merger Merger
	for _, c := range []struct {
		value record.Value
		want  string
	}{
		{record.Value{}, "null"},
		{record.Int(1), "a 64-bit integer"},
		{record.Decimal("1.50"), "a decimal(21,2)"},
		{record.String("007"), "a decimal(21,2) or a string"},
	} {
		merger.Add(record.Record{Schema: &record.Schema{Fields: []record.Field{{Name: "v"}}}, Values: []record.Value{c.value}})
		if merged := &merger.Schema().Fields[0].Type; describeType(merged) != c.want || !Fits(c.value, merged) {
			t.Errorf("after %s: got %s, want %s", Describe(c.value), describeType(merged), c.want)
		}
	}
}

func TestMergerTakesSchemasThatContainThemselves(t *testing.T) {
	var merger Merger
	for _, name := range []string{"a", "b"} {
		schema := &record.Schema{Name: name}
		schema.Fields = []record.Field{{Name: "next", Type: record.Type{Kind: record.KindRecord, Schema: schema}}, {Name: name}}
		merger.AddSchema(schema)
	}
	if fields := merger.Schema().Fields; len(fields) != 3 || fields[0].Type.Schema == nil {
		t.Errorf("got %v", fields)
	}
}
