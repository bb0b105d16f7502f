package lookup

import (
	"context"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/oschwald/maxminddb-golang/v2"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/kit/lookups"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

const (
	ipKey = "ip"
	// maxPlaces is how many decoded entries are kept. Many networks share one.
	maxPlaces = 4096
)

// IPLookupService tells where an IP address is and who runs it, from a MaxMind database file. Its coordinate is "ip".
//
// The result is a record of geo, isp, domainName, connectionType and anonymousIp. A host name is never resolved, and so
// never found. The file is read again when it changes.
type IPLookupService struct {
	// The .mmdb file.
	File string `prop:"MaxMind Database File,env" was:"database-file"`
	// Fill geo, from a City, Country or Enterprise database.
	Geo bool `prop:"Lookup Geo Enrichment" was:"lookup-city" default:"true"`
	// Fill isp, from an ISP, ASN or Enterprise database.
	ISP bool `prop:"Lookup ISP" was:"lookup-isp" default:"false"`
	// Fill domainName, from a Domain or Enterprise database.
	Domain bool `prop:"Lookup Domain Name" was:"lookup-domain" default:"false"`
	// Fill connectionType, from a Connection-Type or Enterprise database.
	Connection bool `prop:"Lookup Connection Type" was:"lookup-connection-type" default:"false"`
	// Fill anonymousIp, from an Anonymous-IP database.
	Anonymous bool `prop:"Lookup Anonymous IP Information" was:"lookup-anonymous-ip" default:"false"`

	database watched[ipDatabase]
	log      *slog.Logger
	warning  sync.Once
}

type ipDatabase struct {
	*maxminddb.Reader
	places *lookups.Cache[uintptr, record.Value]
}

func (s *IPLookupService) RequiredKeys() []string { return []string{ipKey} }

func (s *IPLookupService) Validate() error {
	if !s.Geo && !s.ISP && !s.Domain && !s.Connection && !s.Anonymous {
		return sdk.Invalid("Lookup Geo Enrichment", "is false like the other four lookups, so nothing would be found")
	}
	return nil
}

func (s *IPLookupService) Open(_ context.Context, env *sdk.Env) error {
	s.log = env.Log()
	return s.database.open(s.log, s.File, s.parse)
}

func (s *IPLookupService) Close(context.Context) error {
	s.database.close()
	return nil
}

func (s *IPLookupService) parse(data []byte) (*ipDatabase, error) {
	reader, err := maxminddb.OpenBytes(data)
	if err != nil {
		return nil, fmt.Errorf("it is no whole .mmdb file; a download must be unpacked first: %w", err)
	}
	kind := reader.Metadata.DatabaseType
	for _, part := range []struct {
		wanted   bool
		property string
		kinds    []string
	}{
		{s.Geo, "Lookup Geo Enrichment", []string{"City", "Country", "Enterprise"}},
		{s.ISP, "Lookup ISP", []string{"ISP", "ASN", "Enterprise"}},
		{s.Domain, "Lookup Domain Name", []string{"Domain", "Enterprise"}},
		{s.Connection, "Lookup Connection Type", []string{"Connection-Type", "Enterprise"}},
		{s.Anonymous, "Lookup Anonymous IP Information", []string{"Anonymous"}},
	} {
		if part.wanted && !slices.ContainsFunc(part.kinds, func(word string) bool { return strings.Contains(kind, word) }) {
			return nil, fmt.Errorf("it is a database of the type %.100q, and %q needs one of these: %s", kind, part.property, strings.Join(part.kinds, ", "))
		}
	}
	return &ipDatabase{reader, lookups.NewCache[uintptr, record.Value](maxPlaces, 0)}, nil
}

func (s *IPLookupService) Lookup(_ context.Context, coordinates []record.Entry, _ record.Attributes) (record.Value, bool, error) {
	key, err := lookups.Coordinate(coordinates, ipKey)
	if err != nil {
		return record.Value{}, false, err
	}
	address, ok := addressIn(key)
	if !ok {
		s.warning.Do(func() {
			s.log.Warn("what is no IP address is not found, as host names are not resolved", "first", convert.Describe(key))
		})
	}
	db := s.database.current.Load()
	if !ok || address.Is6() && db.Metadata.IPVersion == 4 {
		return record.Value{}, false, nil
	}
	result := db.Lookup(address)
	if !result.Found() {
		return record.Value{}, false, s.damaged(result.Err())
	}
	value, known := db.places.Get(result.Offset())
	if !known {
		var entry ipEntry
		if err := result.Decode(&entry); err != nil {
			return value, false, s.damaged(err)
		}
		value = s.recordOf(&entry)
		db.places.Put(result.Offset(), value)
	}
	return value, true, nil
}

func (s *IPLookupService) damaged(err error) error {
	if err != nil {
		return fmt.Errorf("read %s: %w", s.File, err)
	}
	return nil
}

// addressIn reads an address as logs write it, perhaps with brackets, a zone or a port, or as its 4 or 16 bytes.
func addressIn(key record.Value) (netip.Addr, bool) {
	if key.Kind() == record.KindBytes {
		address, ok := netip.AddrFromSlice(key.Bytes())
		return address.Unmap(), ok
	}
	text := strings.TrimSpace(key.Text())
	address, err := netip.ParseAddr(strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"))
	if err != nil {
		var withPort netip.AddrPort
		withPort, err = netip.ParseAddrPort(text)
		address = withPort.Addr()
	}
	return address.WithZone("").Unmap(), err == nil
}
