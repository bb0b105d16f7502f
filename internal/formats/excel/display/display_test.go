package display

import (
	"math"
	"strconv"
	"testing"
	"time"
)

func calendar(days float64) (time.Time, bool) {
	return time.Date(1899, 12, 30+int(days), 0, 0, 0, 0, time.UTC), days > 60
}

func show(code string, n float64) string {
	return Parse(code).Number(n, strconv.FormatFloat(n, 'f', -1, 64), calendar)
}

func TestNumbersAreShownByTheirFormat(t *testing.T) {
	const accounting = `_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`
	for _, c := range []struct {
		code string
		n    float64
		want string
	}{
		{"General", -1234.5, "-1234.5"}, {"", 7, "7"}, {"@", 1.5, "1.5"}, {`General" kg"`, 3, "3 kg"},
		{"0", 2.5, "3"}, {"0", 0.4, "0"}, {"0", -0.4, "0"}, {"0.00", 1.005, "1.01"}, {"0.00", 999.999, "1000.00"}, {"0.00", 1e-9, "0.00"},
		{"#.##", 0.5, ".5"}, {".00", 12.3, "12.30"}, {"0.0#", 1.2, "1.2"}, {"00000", 420, "00420"}, {"000-00-0000", 12345678, "012-34-5678"},
		{"#,##0", 1234567, "1,234,567"}, {"#,##0", 12, "12"}, {"#,##0.00", -1234.5, "-1,234.50"}, {"0", 1e20, "100000000000000000000"},
		{"#,", 12000, "12"}, {`0.0,,"M"`, 12200000, "12.2M"}, {"0%", 0.125, "13%"}, {"0.00%", 0.07, "7.00%"},
		{"0.00E+00", 987654321, "9.88E+08"}, {"0.00E+00", 0.00009999, "1.00E-04"}, {"0.00E+00", 0, "0.00E+00"}, {"##0.0E+0", 12345, "12.3E+3"},
		{"#,##0;(#,##0)", -5, "(5)"}, {"0;-0;", 0, ""}, {`0;0;"none"`, 0, "none"}, {"[Red]0.0", -2, "-2.0"}, {"0;@", -2, "-2"},
		{"[$€-407]#,##0.00", 3, "€3.00"}, {accounting, 1023.45, "$   1,023.45"}, {accounting, 0, "$   -"}, {accounting, -2, "$   (2.00)"},
		{"[<=9999999]###-####;(###) ###-####", 5551234, "555-1234"}, {"[<=9999999]###-####;(###) ###-####", 2125551234, "(212) 555-1234"},
		{"# ?/?", 5.25, "5 1/4"}, {"# ?/?", 0.5, "1/2"}, {"# ?/?", 1.99, "2"}, {"# ??/??", 3.14159, "3 14/99"}, {"?/8", 1.3, "10/8"},
		{"m/d/yy", 45352.5, "3/1/24"}, {"yyyy-mm-dd hh:mm:ss", 45352.5, "2024-03-01 12:00:00"}, {"DD.MM.YYYY", 45352, "01.03.2024"},
		{"[$-F800]dddd, mmmm d, yyyy", 45352, "Friday, March 1, 2024"}, {"d-mmm;@", 45352, "1-Mar"}, {`yyyy"年"m"月"`, 45352, "2024年3月"},
		{"h:mm AM/PM", 0, "12:00 AM"}, {"h:mm:ss a/p", 0.75, "6:00:00 p"}, {"mm:ss.0", 61.26 / 86400, "01:01.3"},
		{"yyyy-mm-dd hh:mm", 45352.9999999, "2024-03-02 00:00"}, {"[h]:mm:ss", 1.5, "36:00:00"}, {"[mm]:ss", -1.0 / 24, "-60:00"},
		{"yyyy-mm-dd", -1, "-1"}, {"yyyy-mm-dd", 1e9, "1000000000"},
	} {
		if got := show(c.code, c.n); got != c.want {
			t.Errorf("%s shows %v as %q, want %q", c.code, c.n, got, c.want)
		}
	}
}

func TestTextIsChangedOnlyByItsOwnSection(t *testing.T) {
	for code, want := range map[string]string{"0.00": "a", "@": "a", `0;0;0;"<"@">"`: "<a>", "0;0;0;_(@_)": "a", "d-mmm;@": "a"} {
		if got := Parse(code).Text("a"); got != want {
			t.Errorf("%s gives %q, want %q", code, got, want)
		}
	}
}

func FuzzFormat(f *testing.F) {
	for id := range 50 {
		f.Add(Builtin(id), 45352.126)
	}
	f.Fuzz(func(t *testing.T, code string, n float64) {
		if math.IsNaN(n) || math.IsInf(n, 0) {
			return
		}
		if text := show(code, n) + Parse(code).Text("a"); len(text) > 16*maxCodeBytes {
			t.Errorf("%d bytes came out", len(text))
		}
	})
}
