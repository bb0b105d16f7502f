package flowfile

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"

	"github.com/google/uuid"
)

// ID names a FlowFile within its store: the store's boot count above a counter, so none is ever given twice.
type ID uint64

// CounterBits is how many low bits of an ID count within one boot. A boot that needs more goes on past them.
const CounterBits = 36

// FirstID returns the lowest ID of a boot.
func FirstID(boot uint64) ID { return ID(boot << CounterBits) }

// StoreID is the random identity of a data folder.
type StoreID uint64

func (s StoreID) String() string { return fmt.Sprintf("%016x", uint64(s)) }

// An odd multiplier and its inverse modulo 2^64. Flows spread work by a uuid's first characters, so they must vary.
const (
	scatter   = 0x9e3779b97f4a7c15
	unscatter = 0xf1de83e19937733d
)

// UUID returns the uuid attribute of a FlowFile. It is computed, so it costs no memory or disk.
func (s StoreID) UUID(id ID) string {
	mixed := (uint64(id) ^ uint64(s)) * scatter
	var raw [16]byte
	binary.BigEndian.PutUint32(raw[0:], uint32(mixed>>32))
	binary.BigEndian.PutUint64(raw[4:], uint64(s))
	binary.BigEndian.PutUint32(raw[12:], uint32(mixed))
	raw[6] = raw[6]&0x0f | 0x80 // version 8: custom layout
	raw[8] = raw[8]&0x3f | 0x80

	text := [36]byte{8: '-', 13: '-', 18: '-', 23: '-'}
	hex.Encode(text[0:], raw[0:4])
	hex.Encode(text[9:], raw[4:6])
	hex.Encode(text[14:], raw[6:8])
	hex.Encode(text[19:], raw[8:10])
	hex.Encode(text[24:], raw[10:])
	return string(text[:])
}

// ParseUUID returns the FlowFile of this store that has the given uuid.
func (s StoreID) ParseUUID(text string) (ID, bool) {
	raw, err := uuid.Parse(text)
	if err != nil {
		return 0, false
	}
	mixed := uint64(binary.BigEndian.Uint32(raw[0:]))<<32 | uint64(binary.BigEndian.Uint32(raw[12:]))
	id := ID(mixed*unscatter ^ uint64(s))
	return id, s.UUID(id) == raw.String()
}
