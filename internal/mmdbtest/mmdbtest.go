// Package mmdbtest builds small MaxMind DB files, for tests and samples.
//
// A file is a binary tree over the bits of an IPv6 address, 16 zero bytes, the data that the tree points to, a marker
// and the metadata. IPv4 lies at ::/96.
package mmdbtest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"net/netip"
	"slices"
)

// Map is an entry or a part of one. A value is a Map, []any, string, bool, float64, uint16, uint32 or uint64.
type Map map[string]any

const (
	separator = 16
	marker    = "\xAB\xCD\xEFMaxMind.com"
)

// branch is one side of a node: another node, data at an offset, or else nothing.
type branch struct {
	node    int // the root is never a branch's target
	data    int
	hasData bool
}

// Build returns a database of the given type, such as "GeoIP2-City", with an entry for each network in CIDR notation.
// A network may lie within another. The same arguments give the same bytes. It panics on what it cannot write.
func Build(databaseType string, networks map[string]Map) []byte {
	nodes, data := make([][2]branch, 1), []byte(nil)
	widestFirst := slices.Sorted(maps.Keys(networks))
	slices.SortStableFunc(widestFirst, func(a, b string) int { return inTree(a).Bits() - inTree(b).Bits() })
	for _, network := range widestFirst {
		prefix, at := inTree(network), 0
		bit := func(i int) byte { return prefix.Addr().As16()[i/8] >> (7 - i%8) & 1 }
		for i := range prefix.Bits() - 1 {
			if wider := nodes[at][bit(i)]; wider.node == 0 {
				nodes = append(nodes, [2]branch{wider, wider})
				nodes[at][bit(i)] = branch{node: len(nodes) - 1}
			}
			at = nodes[at][bit(i)].node
		}
		nodes[at][bit(prefix.Bits()-1)] = branch{data: len(data), hasData: true}
		data = appendValue(data, networks[network])
	}

	var file []byte
	for _, node := range nodes {
		for _, b := range node {
			target := b.node
			if b.hasData {
				target = len(nodes) + separator + b.data
			} else if b.node == 0 {
				target = len(nodes)
			}
			file = binary.BigEndian.AppendUint32(file, uint32(target))
		}
	}
	return appendValue(slices.Concat(file, make([]byte, separator), data, []byte(marker)), Map{
		"binary_format_major_version": uint16(2), "binary_format_minor_version": uint16(0), "build_epoch": uint64(1),
		"database_type": databaseType, "description": Map{"en": "Made-up sample data"}, "languages": []any{"en"},
		"ip_version": uint16(6), "node_count": uint32(len(nodes)), "record_size": uint16(32),
	})
}

func inTree(network string) netip.Prefix {
	prefix := netip.MustParsePrefix(network)
	if !prefix.Addr().Is4() {
		return prefix
	}
	var address [16]byte
	copy(address[12:], prefix.Addr().AsSlice())
	return netip.PrefixFrom(netip.AddrFrom16(address), 96+prefix.Bits())
}

// The format's numbers for its types.
const (
	typeString = 2
	typeDouble = 3
	typeUint16 = 5
	typeUint32 = 6
	typeMap    = 7
	typeUint64 = 9
	typeArray  = 11
	typeBool   = 14
)

func appendValue(dst []byte, value any) []byte {
	switch v := value.(type) {
	case string:
		return append(appendControl(dst, typeString, len(v)), v...)
	case float64:
		return binary.BigEndian.AppendUint64(appendControl(dst, typeDouble, 8), math.Float64bits(v))
	case uint16:
		return appendUnsigned(dst, typeUint16, uint64(v))
	case uint32:
		return appendUnsigned(dst, typeUint32, uint64(v))
	case uint64:
		return appendUnsigned(dst, typeUint64, v)
	case bool:
		if v {
			return appendControl(dst, typeBool, 1)
		}
		return appendControl(dst, typeBool, 0)
	case []any:
		dst = appendControl(dst, typeArray, len(v))
		for _, item := range v {
			dst = appendValue(dst, item)
		}
		return dst
	case Map:
		dst = appendControl(dst, typeMap, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			dst = appendValue(appendValue(dst, key), v[key])
		}
		return dst
	}
	panic(fmt.Sprintf("a MaxMind DB file cannot hold a %T", value))
}

func appendUnsigned(dst []byte, kind byte, n uint64) []byte {
	digits := bytes.TrimLeft(binary.BigEndian.AppendUint64(nil, n), "\x00")
	return append(appendControl(dst, kind, len(digits)), digits...)
}

// appendControl writes a type in 3 bits and a size in 5. A larger type, and then a larger size, follow in a byte each.
func appendControl(dst []byte, kind byte, size int) []byte {
	const sizeFollows = 29
	if size > sizeFollows+math.MaxUint8 {
		panic(fmt.Sprintf("a value of size %d is too large for a sample", size))
	}
	if short := byte(min(size, sizeFollows)); kind <= typeMap {
		dst = append(dst, kind<<5|short)
	} else {
		dst = append(dst, short, kind-typeMap)
	}
	if size >= sizeFollows {
		dst = append(dst, byte(size-sizeFollows))
	}
	return dst
}
