package jsonstring

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

var pieces = []string{
	"a", "plain text", `"`, `\`, `\"`, `\\`, `\/`, `\n`, `\x`, `\u00e9`, `\u00`, `\ud83d\ude42`, `\ud83d`, "\n", "\x00", "\x7f",
	"é", "河", "🙂", "\xff", "\xe6\xb2", "\u2028", "<",
}

func agreeWithTheLibrary(t *testing.T, text string) {
	got, err := AppendQuoted([]byte("x"), text)
	want, wantErr := jsontext.AppendQuote([]byte("x"), text)
	if !bytes.Equal(got, want) || (err == nil) != (wantErr == nil) {
		t.Fatalf("quote %q: got %q, %v; want %q, %v", text, got, err, want, wantErr)
	}

	source := []byte(` "` + text)
	first, err := jsontext.NewDecoder(bytes.NewReader(source)).ReadValue()
	end, escaped := Scan(source, 1)
	if err != nil && end != 0 || err == nil && (end != 1+len(first) || escaped != bytes.ContainsRune(first, '\\')) {
		t.Fatalf("scan %q: got %d, %t; the library reads %q, %v", source, end, escaped, first, err)
	}
	want, _ = jsontext.AppendUnquote(nil, first)
	if got, readEnd, readEscaped := Read(source, 1, nil); !bytes.Equal(got, want) || readEnd != end || readEscaped != escaped {
		t.Fatalf("read %q: got %q, %d, %t; want %q", source, got, readEnd, readEscaped, want)
	}
}

func TestResultsAreTheLibrarys(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 30_000 {
		text := ""
		for range random.IntN(7) {
			text += pieces[random.IntN(len(pieces))]
		}
		agreeWithTheLibrary(t, text)
		agreeWithTheLibrary(t, text+`"`)
	}
}

func FuzzResultsAreTheLibrarys(f *testing.F) {
	for _, piece := range pieces {
		f.Add(piece + `"`)
	}
	f.Fuzz(agreeWithTheLibrary)
}
