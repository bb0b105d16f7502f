package txn

import "encoding/binary"

// EncodeState returns the stored form of a state value: its version, then its JSON.
func EncodeState(version int, value []byte) []byte {
	return append(binary.AppendUvarint(make([]byte, 0, len(value)+1), uint64(version)), value...)
}

// DecodeState splits what EncodeState made.
func DecodeState(stored []byte) (version int, value []byte) {
	number, n := binary.Uvarint(stored)
	return int(number), stored[max(n, 0):]
}
