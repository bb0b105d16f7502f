package avro

import (
	"encoding/binary"

	"github.com/twmb/avro"
)

// CRC64 returns the CRC-64-AVRO fingerprint of a schema's canonical form, low byte first as in Java.
func CRC64(canonical []byte) []byte {
	hash := avro.NewRabin()
	hash.Write(canonical)
	return binary.LittleEndian.AppendUint64(nil, hash.Sum64())
}
