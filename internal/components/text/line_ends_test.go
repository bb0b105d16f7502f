package text

import (
	"bytes"
	"regexp"
	"slices"
	"testing"

	"github.com/weirflow/weir/sdk/record"
)

func FuzzLocateLines(f *testing.F) {
	for _, seed := range []string{"", "a", "\r", "\r\n", "\n\r", "a\r\r\nb\n\nc\r"} {
		f.Add([]byte(seed))
	}
	plain := regexp.MustCompile(`[^\r\n]*(\r\n|\r|\n)|[^\r\n]+`)
	f.Fuzz(func(t *testing.T, text []byte) {
		var want [][3]int64
		for _, match := range plain.FindAllSubmatchIndex(text, -1) {
			want = append(want, [3]int64{int64(match[0]), int64(match[1]), int64(match[3] - match[2])})
		}
		for _, in := range []record.Input{{Data: text}, {Large: sectionOf(record.Input{Data: text})}} {
			var got [][3]int64
			err := locateLines(t.Context(), in, 0, func(line extent, ending int64) error {
				got = append(got, [3]int64{line.start, line.end, ending})
				return nil
			})
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("got %v, %v; want %v", got, err, want)
			}
		}
	})
}

// BenchmarkLocateLines compares the search for lines of 1.4 KB with one that knows only LF.
func BenchmarkLocateLines(b *testing.B) {
	text := bytes.Repeat(append(bytes.Repeat([]byte("x"), 1400), '\n'), 150)
	b.Run("bytes.Lines", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			for range bytes.Lines(text) {
				continue
			}
		}
	})
	b.Run("locateLines", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			if err := locateLines(b.Context(), record.Input{Data: text}, 0, func(extent, int64) error { return nil }); err != nil {
				b.Fatal(err)
			}
		}
	})
}
