package json

import (
	"math/rand/v2"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestQuotingEqualsTheLibrarys(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"a", "lorem ipsum", " ", "!", "#", "[", "]", `"`, `\`, "\x7f", "ë", "泵", "🙂", "\u2028", "\ufffd"}
	for range 50_000 {
		text := ""
		for range random.IntN(12) {
			if text += parts[random.IntN(len(parts))]; random.IntN(20) == 0 {
				text += string([]byte{byte(random.Uint32())})
			}
		}
		got, err := appendQuote(append(make([]byte, 0, 64), '{'), text)
		want, wantErr := jsontext.AppendQuote([]byte("{"), text)
		if string(got) != string(want) || (err == nil) != (wantErr == nil) {
			t.Fatalf("%q gave %s, %v; want %s, %v", text, got, err, want, wantErr)
		}
	}
}
