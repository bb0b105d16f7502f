package compress

import (
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"
)

func pack(t testing.TB, c *Codec, level int, plain []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	err := c.Compress(&packed, level, func(w io.Writer) error {
		_, err := w.Write(plain)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func unpack(c *Codec, packed []byte) (plain []byte, err error) {
	err = c.Decompress(bytes.NewReader(packed), func(r io.Reader) error {
		plain, err = io.ReadAll(io.LimitReader(r, 4<<20))
		return err
	})
	return plain, err
}

func lines(n int) (text []byte) {
	for i := range n {
		text = fmt.Appendf(text, "line %d of %d\n", i*i%997, n)
	}
	return text
}

func TestEachCodecReadsWhatItWrites(t *testing.T) {
	for _, c := range codecs() {
		for _, level := range []int{0, 1, 4} {
			for _, plain := range [][]byte{lines(5000), nil, lines(1)} { // the later ones get a used writer and reader
				if got, err := unpack(c, pack(t, c, level, plain)); err != nil || !bytes.Equal(got, plain) {
					t.Errorf("%s at level %d gave %d of %d bytes: %v", c.Name, level, len(got), len(plain), err)
				}
			}
		}
	}
}

func TestAStreamThatIsCutShortFails(t *testing.T) {
	// These have no end mark, so a header alone is a whole stream.
	header := map[string]int{"snappy": xerialHeaderBytes, "snappy framed": 10}
	for _, c := range codecs() {
		packed := pack(t, c, 0, lines(12))
		for size := 1; size < len(packed); size++ {
			if got, err := unpack(c, packed[:size]); err == nil && size != header[c.Name] {
				t.Errorf("%s read %d of %d bytes as %d plain ones", c.Name, size, len(packed), len(got))
			}
		}
	}
}

func TestNothingAfterAStreamIsLostInSilence(t *testing.T) {
	single := map[string]bool{"deflate": true, "lzma": true, "brotli": true}
	for _, c := range codecs() {
		one := pack(t, c, 1, []byte("one\n"))
		if got, err := unpack(c, append(bytes.Clone(one), "and some other text"...)); err == nil {
			t.Errorf("%s read %q, and passed over the rest", c.Name, got)
		}
		got, err := unpack(c, append(one, pack(t, c, 1, []byte("two\n"))...))
		if single[c.Name] != (err != nil) || err == nil && string(got) != "one\ntwo\n" {
			t.Errorf("%s read two streams as %q: %v", c.Name, got, err)
		}
	}
}

func TestTheFormatsOwnToolsAgree(t *testing.T) {
	tools := map[string]string{"gzip": "gzip", "bzip2": "bzip2", "xz-lzma2": "xz -1", "lzma": "xz -1 --format=lzma", "lz4-framed": "lz4", "zstd": "zstd"}
	for name, command := range tools {
		t.Run(name, func(t *testing.T) {
			words, plain := strings.Fields(command), lines(3000)
			if _, err := exec.LookPath(words[0]); err != nil {
				t.Skip(err)
			}
			run := func(flag string, input []byte) []byte {
				tool := exec.Command(words[0], append(words[1:], flag)...)
				tool.Stdin = bytes.NewReader(input)
				output, err := tool.Output()
				if err != nil {
					t.Fatal(err)
				}
				return output
			}
			if !bytes.Equal(run("-dc", pack(t, Named(name), 1, plain)), plain) {
				t.Error("the tool read something else")
			}
			if got, err := unpack(Named(name), run("-c", plain)); err != nil || !bytes.Equal(got, plain) {
				t.Errorf("read %d of the tool's %d bytes: %v", len(got), len(plain), err)
			}
		})
	}
}

func TestSnappyReadsABareBlock(t *testing.T) {
	if got, err := unpack(Named("snappy"), snappy.Encode(nil, lines(50))); err != nil || !bytes.Equal(got, lines(50)) {
		t.Errorf("got %q: %v", got, err)
	}
}

func TestAHeaderCannotAskForAnyMemory(t *testing.T) {
	for name, header := range map[string]string{
		"lzma":   "\x5d\x00\x00\x00\x40\xff\xff\xff\xff\xff\xff\xff\xff\x00\x00\x00\x00\x00",
		"zstd":   "\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00",
		"snappy": "\xff\xff\xff\xff\x07\x00a",
	} {
		if _, err := unpack(Named(name), []byte(header)); err == nil || strings.Contains(err.Error(), "cut short") {
			t.Errorf("%s took a window of 1 GB or more: %v", name, err)
		}
	}
}

func FuzzSnappy(f *testing.F) {
	both := []*Codec{Named("snappy"), Named("snappy-hadoop")}
	for _, c := range both {
		f.Add(pack(f, c, 0, lines(5)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, c := range both {
			_, _ = unpack(c, data) // it must only end
			if got, err := unpack(c, pack(t, c, 0, data)); err != nil || !bytes.Equal(got, data) {
				t.Errorf("%s gave %q: %v", c.Name, got, err)
			}
		}
	})
}
