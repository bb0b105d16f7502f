package charset

import (
	"io"
	"strings"
	"testing"
)

func TestStrictReaderBelievesAMarkAndRefusesInvalidBytes(t *testing.T) {
	for _, c := range []struct{ set, content, want, fault string }{
		{"windows-1252", "Zo\xeb", "Zoë", ""},
		{"windows-1252", "\xef\xbb\xbfZoë", "Zoë", ""},
		{"windows-1252", "\xff\xfeZ\x00\xeb\x00", "Zë", ""},
		{"UTF-8", "\xff\xfe\xfd\xff", "\ufffd", ""},
		{"UTF-8", "a\xeb", "a\xeb", ""},
		{"US-ASCII", "Zo\xeb", "Zo", "not valid in the Character Set US-ASCII"},
		{"UTF-8", "\xff\xfea\x00\x00\xd8b\x00", "a", "not valid in UTF-16"},
	} {
		set, _ := Lookup(c.set)
		got, err := io.ReadAll(set.NewStrictReader(strings.NewReader(c.content)))
		if string(got) != c.want || (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%q in %s gave %q, %v", c.content, c.set, got, err)
		}
	}
}
