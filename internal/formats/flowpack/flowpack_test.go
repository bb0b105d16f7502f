package flowpack

import (
	"archive/tar"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weirflow/weir/sdk/record"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

type flowFile struct {
	attributes []record.Attribute
	content    string
}

var sample = flowFile{[]record.Attribute{{Name: "a", Value: "é"}}, "xyz"}

func pack(v Version, files ...flowFile) (string, error) {
	var out strings.Builder
	for _, f := range files {
		if err := v.Write(&out, Entry{f.attributes, int64(len(f.content)), strings.NewReader(f.content)}); err != nil {
			return "", err
		}
	}
	return out.String(), nil
}

func unpack(v Version, data string) (files []flowFile, err error) {
	for r := v.NewReader(strings.NewReader(data)); ; {
		e, err := r.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return files, err
		}
		content, err := io.ReadAll(e.Content)
		if err != nil {
			return files, err
		}
		files = append(files, flowFile{e.Attributes, string(content)})
	}
}

func TestTheBytesOfAStream(t *testing.T) {
	const v2 = "\x00\x01" + "\x00\x01a" + "\x00\x02é" + "\x00\x00\x00\x00\x00\x00\x00\x03xyz"
	for v, want := range map[Version]string{V2: v2 + v2, V3: "NiFiFF3" + v2 + "NiFiFF3" + v2} {
		if got, _ := pack(v, sample, sample); got != want {
			t.Errorf("version %d is %q, want %q", v, got, want)
		}
	}
	for length, want := range map[int]string{65534: "\xff\xfe", 65535: "\xff\xff\x00\x00\xff\xff"} {
		if got := appendLength(nil, length); string(got) != want {
			t.Errorf("%d is %q, want %q", length, got, want)
		}
	}
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{" <a&b>\r\n\t\"", strings.Repeat("x", 65535)}))
	file := rapid.Custom(func(t *rapid.T) (f flowFile) {
		for range rapid.IntRange(0, 3).Draw(t, "attributes") {
			f.attributes = append(f.attributes, record.Attribute{Name: text.Draw(t, "name"), Value: text.Draw(t, "value")})
		}
		return flowFile{f.attributes, string(rapid.SliceOf(rapid.Byte()).Draw(t, "content"))}
	})
	rapid.Check(t, func(t *rapid.T) {
		v, files := rapid.SampledFrom([]Version{V1, V2, V3}).Draw(t, "version"), rapid.SliceOfN(file, 1, 3).Draw(t, "files")
		if v == V1 {
			files = files[:1]
		}
		data, err := pack(v, files...)
		if err != nil && v == V1 && strings.Contains(err.Error(), "XML") {
			return
		}
		if got, err := unpack(v, data); err != nil || fmt.Sprintf("%q", got) != fmt.Sprintf("%q", files) {
			t.Fatalf("got %.300q, %v", got, err)
		}
	})
}

func TestACutPackageIsAnError(t *testing.T) {
	for _, v := range []Version{V1, V2, V3} {
		data, _ := pack(v, sample)
		for end := 1; end < strings.LastIndex(data, "xyz")+3; end++ {
			if _, err := unpack(v, data[:end]); err == nil {
				t.Fatalf("version %d cut at %d gave no error", v, end)
			}
		}
	}
}

func TestContentThatWasNotReadIsSkipped(t *testing.T) {
	data, _ := pack(V3, sample, flowFile{content: "next"})
	r := V3.NewReader(strings.NewReader(data))
	_, _ = r.Next()
	if e, err := r.Next(); err != nil || e.Size != 4 {
		t.Errorf("got %v, %v", e, err)
	}
}

func TestBadPackagesAreRefusedByCause(t *testing.T) {
	v1, _ := pack(V1, sample)
	var other bytes.Buffer
	_ = tar.NewWriter(&other).WriteHeader(&tar.Header{Name: "notes.txt"})
	for _, c := range []struct {
		version    Version
		data, want string
	}{
		{V3, "plain text", `does not start with "NiFiFF3"`},
		{V2, "\xff\xff\x7f\xff\xff\xff", "at most 100000 attributes"},
		{V2, "\x00\x01\xff\xff\xff\xff\xff\xff", "of 16 MB in all"},
		{V2, "\x00\x00\x80\x00\x00\x00\x00\x00\x00\x00", "negative"},
		{V1, v1 + v1, "more follows its one FlowFile"},
		{V1, other.String(), `the entry "notes.txt"`},
	} {
		if _, err := unpack(c.version, c.data); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%.20q gave %v, want %q", c.data, err, c.want)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, v := range []Version{V1, V2, V3} {
		data, _ := pack(v, sample)
		f.Add(uint8(v-1), data)
	}
	f.Fuzz(func(t *testing.T, version uint8, data string) {
		v := Version(version%3 + 1)
		files, err := unpack(v, data)
		if err != nil {
			return
		}
		packed, err := pack(v, files...)
		if again, _ := unpack(v, packed); err != nil || fmt.Sprint(again) != fmt.Sprint(files) {
			t.Errorf("%q became %q, %v", files, again, err)
		}
	})
}
