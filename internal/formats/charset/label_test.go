package charset

import "testing"

func TestLabel(t *testing.T) {
	for name, want := range map[string]string{
		"utf8": "UTF-8", "Cp1252": "windows-1252", "latin1": "ISO-8859-1", "sjis": "Shift_JIS", "ascii": "US-ASCII", "UnicodeLittle": "UTF-16",
	} {
		if set, err := Lookup(name); err != nil || set.Label() != want {
			t.Errorf("%s has the label %q, want %q: %v", name, set.Label(), want, err)
		}
	}
}
