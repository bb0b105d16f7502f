package hdfs

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/weirflow/weir/sdk"
)

func written() []codec { return codecs[:len(codecs)-1] }

func packed(t *testing.T, c codec, content string) string {
	var out strings.Builder
	w, err := c.encoder()(&out)
	check(t, err)
	_, err = io.WriteString(w, content)
	check(t, errors.Join(err, w.Close()))
	return out.String()
}

func unpacked(c codec, from io.Reader) (string, error) {
	plain, err := Compression{"AUTOMATIC"}.decoder()("a"+c.extension, from)
	if err != nil {
		return "", err
	}
	content, err := io.ReadAll(plain)
	return string(content), errors.Join(err, plain.Close())
}

func TestStreamsInARowAreReadAndCutOnesAreNot(t *testing.T) {
	content := prose(140_000)
	for _, c := range written() {
		one := packed(t, c, content)
		if got, err := unpacked(c, strings.NewReader(one+packed(t, c, "")+packed(t, c, "more"))); got != content+"more" || err != nil {
			t.Errorf("%s gave %d bytes, %v", c.name, len(got), err)
		}
		if _, err := unpacked(c, strings.NewReader(one[:len(one)-3])); err == nil || sdk.IsTransient(err) {
			t.Errorf("%s, cut short, gave %v", c.name, err)
		}
		outage := iotest.ErrReader(sdk.Transient(io.ErrUnexpectedEOF))
		if _, err := unpacked(c, io.MultiReader(strings.NewReader(one[:100]), outage)); !sdk.IsTransient(err) {
			t.Errorf("%s made of an outage: %v", c.name, err)
		}
	}
}

func TestHadoopAndWeirReadEachOthersFiles(t *testing.T) {
	r, content := newRig(t), prose(700_000)
	for _, c := range written() {
		name := "ours" + c.extension
		put := r.start("put", props{"Compression Codec": c.name, onConflict: "append"})
		wantNames(t, filenames(put.Put(content, "filename", "ours").Put("more", "filename", "ours").Run()), name, name)
		if got := r.Order("decompress?"+name, []byte(r.read(name))); string(got) != content+"more" {
			t.Errorf("Hadoop reads %d bytes of %s", len(got), name)
		}
		for _, plain := range []string{content, ""} {
			r.write("theirs"+c.extension, string(r.Order("compress?"+name, []byte(plain))))
			for _, codec := range []string{c.name, "AUTOMATIC"} {
				fetch := r.start("fetch", props{"Compression Codec": codec}).Put("", "filename", "theirs"+c.extension)
				wantAttributes(t, fetch.Run().Want("success", plain).One("success"), "filename", "theirs")
			}
		}
	}
	got := r.start("get", props{"Compression Codec": "AUTOMATIC", "File Filter Regex": "ours.gz"}).Run().Want("success", content+"more")
	wantAttributes(t, got.One("success"), "filename", "ours")
}

func FuzzLZ4(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x03\x00\x00\x00\x04\x30abc"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = unpackLZ4(io.Discard, bytes.NewReader(data))
		var there, back bytes.Buffer
		if err := errors.Join(packLZ4(&there, bytes.NewReader(data)), unpackLZ4(&back, &there)); err != nil || !bytes.Equal(back.Bytes(), data) {
			t.Errorf("%q came back as %q, %v", data, back.Bytes(), err)
		}
	})
}
