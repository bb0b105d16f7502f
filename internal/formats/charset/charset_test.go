package charset_test

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/weirflow/weir/internal/formats/charset"
)

func TestRoundTrip(t *testing.T) {
	for _, c := range []struct{ names, text, data string }{
		{"UTF-8 utf8 UTF_8", "Zoë\xff", "Zoë\xff"},
		{"ISO-8859-1 ISO8859_1 latin1 8859_1", "Zoë\u0080", "Zo\xeb\x80"},
		{"windows-1252 Cp1252", "€", "\x80"},
		{"ISO-8859-15 ISO8859_15", "€", "\xa4"},
		{"US-ASCII ASCII", "abc", "abc"},
		{"UTF-16 utf16 UnicodeBig", "a𠮷", "\xfe\xff\x00a\xd8\x42\xdf\xb7"},
		{"UTF-16LE UnicodeLittleUnmarked", "a", "a\x00"},
		{"UTF-32 UTF-32BE", "a", "\x00\x00\x00a"},
		{"GBK GB2312 GB18030 MS936", "中", "\xd6\xd0"},
		{"Shift_JIS SJIS MS932 windows-31j", "あ", "\x82\xa0"},
		{"IBM037 Cp037 Cp1047 Cp1140", "A", "\xc1"},
	} {
		for name := range strings.FieldsSeq(c.names) {
			t.Run(name, func(t *testing.T) {
				var set charset.Charset
				if err := set.UnmarshalText([]byte(name)); err != nil {
					t.Fatal(err)
				}
				if got, err := set.Encode([]byte(c.text)); err != nil || string(got) != c.data {
					t.Errorf("Encode = %q, %v", got, err)
				}
				if got, err := set.Decode([]byte(c.data)); err != nil || string(got) != c.text {
					t.Errorf("Decode = %q, %v", got, err)
				}
				got, err := io.ReadAll(set.NewReader(iotest.OneByteReader(strings.NewReader(c.data))))
				if err != nil || string(got) != c.text {
					t.Errorf("NewReader gave %q, %v", got, err)
				}
				var out bytes.Buffer
				w := set.NewWriter(&out)
				if _, err := io.Copy(w, iotest.OneByteReader(strings.NewReader(c.text))); err != nil {
					t.Fatal(err)
				}
				if err := w.Close(); err != nil || out.String() != c.data {
					t.Errorf("NewWriter wrote %q, %v", &out, err)
				}
			})
		}
	}
}

func TestMissingCharacterIsNamed(t *testing.T) {
	for _, name := range []string{"ISO-8859-1", "US-ASCII", "Shift_JIS"} {
		set, err := charset.Lookup(name)
		if err != nil {
			t.Fatal(err)
		}
		want := name + " has no character U+1F642 '🙂'"
		if _, err := set.Encode([]byte("a🙂")); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestUnknownNameIsRefused(t *testing.T) {
	for _, name := range []string{"", "klingon", "cp", "UTF-7"} {
		if _, err := charset.Lookup(name); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestAFileLosesItsByteOrderMark(t *testing.T) {
	latin1, _ := charset.Lookup("ISO-8859-1")
	for _, c := range []struct {
		set      charset.Charset
		in, want string
	}{
		{in: "", want: ""},
		{in: "\xef", want: "\xef"},
		{in: "\ufeffë\ufeff", want: "ë\ufeff"},
		{in: "\xff\xfe\xeb\x00", want: "ë"},
		{in: "\xfe\xff\x00\xeb", want: "ë"},
		{in: "🙂\xeb", want: "🙂\xeb"},
		{latin1, "\xff\xfea", "ÿþa"},
	} {
		whole, err := c.set.DecodeFile([]byte(c.in))
		streamed, streamErr := io.ReadAll(c.set.NewFileReader(strings.NewReader(c.in)))
		if string(whole) != c.want || string(streamed) != c.want || err != nil || streamErr != nil {
			t.Errorf("%q gave %q (%v) whole and %q (%v) streamed, want %q", c.in, whole, err, streamed, streamErr, c.want)
		}
	}
}
