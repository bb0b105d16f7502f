package lookup

import (
	"log/slog"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weirflow/weir/internal/mmdbtest"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

type entry = mmdbtest.Map

func ipService(t *testing.T, database []byte, more props) *sdktest.Runner {
	return asking(t, use[IPLookupService](props{"database-file": fileOf(t, string(database))}, more))
}

func TestAnAddressIsFoundHoweverALogWritesIt(t *testing.T) {
	r := ipService(t, mmdbtest.Sample(), nil)
	const lisbon = `{"geo":{"city":"Lisbon","accuracy":20,"latitude":38.72,"longitude":-9.14,"subdivisions":[{"name":"Lisbon","isoCode":"11"}],` +
		`"country":{"name":"Portugal","isoCode":"PT"},"postalCode":"1100"},"isp":null,"domainName":null,"connectionType":null,"anonymousIp":null}`
	for _, address := range []string{"192.0.2.7", " 192.0.2.7 ", "192.0.2.7:443", "::ffff:192.0.2.7"} {
		equal(t, ask(r, address), lisbon)
	}
	for _, address := range []string{"2001:db8::1", "[2001:DB8::1]", "[2001:db8::1]:443", "2001:db8::1%eth0"} {
		says(t, ask(r, address), "Montréal")
	}
	for _, other := range []string{"10.0.0.1", "::1", "example.invalid", "-", "", "192.0.2.07"} {
		equal(t, ask(r, other), "null")
	}
	says(t, r.Log(), "host names are not resolved")
}

func TestEachKindOfDatabaseFillsItsPart(t *testing.T) {
	network := entry{
		"isp": "Net", "organization": "Org", "autonomous_system_number": uint32(4_200_000_000), "autonomous_system_organization": "AS",
		"domain": "example.com", "connection_type": "Cable/DSL",
	}
	const isp = `"isp":{"name":"Net","organization":"Org","asn":4200000000,"asnOrganization":"AS"}`
	for kind, c := range map[string]struct {
		entry entry
		on    []string
		want  string
	}{
		"GeoIP2-ISP":             {network, []string{"lookup-isp"}, `{"geo":null,` + isp + `,"domainName":null,`},
		"GeoLite2-ASN":           {entry{"autonomous_system_number": uint32(64496)}, []string{"lookup-isp"}, `{"name":null,"organization":null,"asn":64496,`},
		"GeoIP2-Domain":          {network, []string{"lookup-domain"}, `"isp":null,"domainName":"example.com"`},
		"GeoIP2-Connection-Type": {network, []string{"lookup-connection-type"}, `"connectionType":"CABLE_DSL"`},
		"GeoIP2-Enterprise":      {entry{"traits": network}, []string{"lookup-isp", "lookup-domain"}, isp + `,"domainName":"example.com"`},
		"GeoLite2-Country": {entry{"country": entry{"iso_code": "KE"}}, []string{"lookup-city"},
			`{"city":null,"accuracy":null,"latitude":null,"longitude":null,"subdivisions":[],"country":{"name":null,"isoCode":"KE"}`},
		"GeoIP2-Anonymous-IP": {entry{"is_anonymous": true, "is_tor_exit_node": true}, []string{"lookup-anonymous-ip"},
			`{"anonymous":true,"anonymousVpn":false,"hostingProvider":false,"publicProxy":false,"torExitNode":true}`},
	} {
		settings := props{"lookup-city": false}
		for _, property := range c.on {
			settings[property] = true
		}
		says(t, ask(ipService(t, mmdbtest.Build(kind, map[string]entry{"192.0.2.0/24": c.entry}), settings), "192.0.2.1"), c.want)
	}
}

func TestTheWrongDatabaseStopsTheStart(t *testing.T) {
	_, err := ipService(t, mmdbtest.Sample(), props{"Lookup ISP": true}).Put("").Try()
	says(t, err, `the type "Sample-City", and "Lookup ISP" needs one of these: ISP, ASN, Enterprise`)
	_, err = ipService(t, mmdbtest.Sample()[:500], nil).Put("").Try()
	says(t, err, "it is no whole .mmdb file")
}

func TestADatabaseThatIsOverwrittenIsReadAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		domains := func(name string) string {
			return string(mmdbtest.Build("Domain", map[string]entry{"192.0.2.0/24": {"domain": name}}))
		}
		s := &IPLookupService{File: fileOf(t, domains("old.example")), Domain: true}
		if err := s.database.open(slog.New(slog.DiscardHandler), s.File, s.parse); err != nil {
			t.Fatal(err)
		}
		defer s.database.close()
		domain := func() string {
			found, _, _ := s.Lookup(t.Context(), []record.Entry{{Key: ipKey, Value: record.Bytes([]byte{192, 0, 2, 1})}}, nil)
			name, _ := found.Record().Get("domainName")
			return name.Text()
		}
		save(t, s.File, domains("newer.example"))
		equal(t, domain(), "old.example")
		time.Sleep(3 * watchEvery)
		equal(t, domain(), "newer.example")
	})
}

func FuzzADamagedDatabaseGivesAnErrorOrARecord(f *testing.F) {
	f.Add(mmdbtest.Sample(), "192.0.2.1")
	f.Add([]byte(strings.Replace(string(mmdbtest.Sample()), "Lisbon", "\xff\xff", 1)), netip.IPv6Loopback().String())
	f.Fuzz(func(t *testing.T, data []byte, address string) {
		s := &IPLookupService{Geo: true, log: slog.New(slog.DiscardHandler)}
		db, err := s.parse(data)
		if err != nil {
			return
		}
		s.database.current.Store(db)
		value, found, err := s.Lookup(t.Context(), []record.Entry{{Key: ipKey, Value: record.String(address)}}, nil)
		equal(t, found, err == nil && value.Kind() == record.KindRecord)
	})
}
