package suggest

import "testing"

func TestNearest(t *testing.T) {
	known := []string{"toUpper", "toLower", "trim", "Topic Name(s)", "größe"}
	for word, want := range map[string]string{
		"toupper":     "toUpper",
		"toUper":      "toUpper",
		"tirm":        "trim",
		"Topic Names": "Topic Name(s)",
		"große":       "größe",
		"substring":   "",
		"":            "",
	} {
		if got, ok := Nearest(word, known); got != want || ok != (want != "") {
			t.Errorf("Nearest(%q) = %q, %v; want %q", word, got, ok, want)
		}
	}
}
