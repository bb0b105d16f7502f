package mmdbtest

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/oschwald/maxminddb-golang/v2"
)

func TestAReaderFindsTheNarrowestNetwork(t *testing.T) {
	long := strings.Repeat("x", 200)
	reader, err := maxminddb.OpenBytes(Build("Test", map[string]Map{
		"192.0.2.128/25": {"n": "inner"}, "192.0.2.0/24": {"n": "outer"}, "2001:db8::/32": {"n": long},
	}))
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]string{"192.0.2.127": "outer", "192.0.2.128": "inner", "2001:db8::1": long, "198.51.100.1": ""} {
		var got string
		if err := reader.Lookup(netip.MustParseAddr(address)).DecodePath(&got, "n"); err != nil || got != want {
			t.Errorf("%s gave %q, %v, want %q", address, got, err, want)
		}
	}
}

func TestTheSampleIsAValidDatabase(t *testing.T) {
	reader, err := maxminddb.OpenBytes(Sample())
	if err == nil {
		err = reader.Verify()
	}
	if err != nil {
		t.Fatal(err)
	}
}
