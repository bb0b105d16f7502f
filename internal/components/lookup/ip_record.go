package lookup

import (
	"cmp"
	"strings"

	"github.com/weirflow/weir/sdk/record"
)

// ipEntry is what any of MaxMind's databases may say of a network.
type ipEntry struct {
	City         ipPlace   `maxminddb:"city"`
	Country      ipPlace   `maxminddb:"country"`
	Subdivisions []ipPlace `maxminddb:"subdivisions"`
	Location     struct {
		Accuracy  *int64   `maxminddb:"accuracy_radius"`
		Latitude  *float64 `maxminddb:"latitude"`
		Longitude *float64 `maxminddb:"longitude"`
	} `maxminddb:"location"`
	Postal struct {
		Code string `maxminddb:"code"`
	} `maxminddb:"postal"`

	// An Enterprise database has under traits what the others have at the top.
	ipNetwork
	Traits ipNetwork `maxminddb:"traits"`

	Anonymous   bool `maxminddb:"is_anonymous"`
	VPN         bool `maxminddb:"is_anonymous_vpn"`
	Hosting     bool `maxminddb:"is_hosting_provider"`
	PublicProxy bool `maxminddb:"is_public_proxy"`
	TorExit     bool `maxminddb:"is_tor_exit_node"`
}

type ipPlace struct {
	Code  string `maxminddb:"iso_code"`
	Names struct {
		English string `maxminddb:"en"`
	} `maxminddb:"names"`
}

type ipNetwork struct {
	ISP            string `maxminddb:"isp"`
	Organization   string `maxminddb:"organization"`
	ASN            *int64 `maxminddb:"autonomous_system_number"`
	ASOrganization string `maxminddb:"autonomous_system_organization"`
	Domain         string `maxminddb:"domain"`
	Connection     string `maxminddb:"connection_type"`
}

var (
	textType   = record.Type{Kind: record.KindString}
	boolType   = record.Type{Kind: record.KindBool}
	doubleType = record.Type{Kind: record.KindFloat, Precision: 64}

	placeType = recordType(field("name", textType), field("isoCode", textType))
	geoType   = recordType(
		field("city", textType), field("accuracy", record.Type{Kind: record.KindInt, Precision: 32}),
		field("latitude", doubleType), field("longitude", doubleType),
		field("subdivisions", record.Type{Kind: record.KindArray, Element: &placeType}),
		field("country", placeType), field("postalCode", textType))
	ispType = recordType(
		field("name", textType), field("organization", textType),
		field("asn", record.Type{Kind: record.KindInt, Precision: 64}), field("asnOrganization", textType))
	anonymousType = recordType(
		field("anonymous", boolType), field("anonymousVpn", boolType), field("hostingProvider", boolType),
		field("publicProxy", boolType), field("torExitNode", boolType))
	ipType = recordType(
		field("geo", geoType), field("isp", ispType), field("domainName", textType),
		field("connectionType", textType), field("anonymousIp", anonymousType))
)

func field(name string, t record.Type) record.Field {
	return record.Field{Name: name, Type: t, Nullable: true}
}

func recordType(fields ...record.Field) record.Type {
	return record.Type{Kind: record.KindRecord, Schema: &record.Schema{Fields: fields}}
}

func nested(t record.Type, values ...record.Value) record.Value {
	return record.Nested(&record.Record{Schema: t.Schema, Values: values})
}

func (s *IPLookupService) recordOf(e *ipEntry) record.Value {
	var geo, isp, domain, connection, anonymous record.Value
	network := cmp.Or(e.ipNetwork, e.Traits)
	if s.Geo {
		subdivisions := make([]record.Value, len(e.Subdivisions))
		for i, subdivision := range e.Subdivisions {
			subdivisions[i] = subdivision.value()
		}
		geo = nested(geoType, textOrNull(e.City.Names.English), orNull(e.Location.Accuracy, record.Int),
			orNull(e.Location.Latitude, double), orNull(e.Location.Longitude, double),
			record.Array(subdivisions), e.Country.value(), textOrNull(e.Postal.Code))
	}
	if s.ISP {
		isp = nested(ispType, textOrNull(network.ISP), textOrNull(network.Organization),
			orNull(network.ASN, record.Int), textOrNull(network.ASOrganization))
	}
	if s.Domain {
		domain = textOrNull(network.Domain)
	}
	if s.Connection { // NiFi writes Cable/DSL as CABLE_DSL
		connection = textOrNull(strings.ToUpper(strings.ReplaceAll(network.Connection, "/", "_")))
	}
	if s.Anonymous {
		anonymous = nested(anonymousType, record.Bool(e.Anonymous), record.Bool(e.VPN), record.Bool(e.Hosting),
			record.Bool(e.PublicProxy), record.Bool(e.TorExit))
	}
	return nested(ipType, geo, isp, domain, connection, anonymous)
}

func (p ipPlace) value() record.Value {
	return nested(placeType, textOrNull(p.Names.English), textOrNull(p.Code))
}

func double(f float64) record.Value { return record.Float(f, 64) }

func textOrNull(text string) record.Value {
	if text == "" {
		return record.Value{}
	}
	return record.String(text)
}

func orNull[T any](given *T, value func(T) record.Value) record.Value {
	if given == nil {
		return record.Value{}
	}
	return value(*given)
}
