package table

import (
	"encoding/json"
	"testing"

	"github.com/weirflow/weir/internal/formats/convert"
)

func FuzzSpellings(f *testing.F) {
	for _, seed := range []string{
		"-1,234.50", "(€1.234,5)", "00.5e-3", "12,34,567", "1 000-", "2024-03-01T12:00:00.5+02:00", "3/4/25 1:05 pm", "Fri, 1st Sept 2024", "09:30",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		number, moment := parseNumber(text), parseTime(text)
		for w, reading := range number.readings {
			if number.has(way(w)) && !json.Valid([]byte(reading.Text())) {
				t.Errorf("%q gave %q, which is no number", text, reading.Text())
			}
		}
		if _, plain := parsePlain(text); plain && number.readings[decimalPoint].Text() != text {
			t.Errorf("%q gave %q", text, number.readings[decimalPoint].Text())
		}
		if iso, ok := convert.ParseISO(text); ok && moment.any() && !convert.Equal(iso, moment.first()) {
			t.Errorf("%q gave %s, want %s", text, convert.Describe(moment.first()), convert.Describe(iso))
		}
	})
}
