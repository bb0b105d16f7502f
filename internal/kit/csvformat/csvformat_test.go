package csvformat

import "testing"

func TestUnescape(t *testing.T) {
	for text, want := range map[string]string{`\t`: "\t", `\u0001`: "\x01", `\r\n`: "\r\n", `\`: `\`, `\\`: `\`, `\N`: `\N`, `é"\t`: "é\"\t"} {
		if got := Unescape(text); got != want {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
}
