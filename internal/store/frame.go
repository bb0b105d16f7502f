package store

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
)

// A frame is a payload after its length and checksum, both 32 bits, little-endian.
const frameHeader = 8

// maxFrame bounds a frame of provenance.
const maxFrame = 1 << 30

var (
	errChecksum = errors.New("a checksum does not match")
	errCutShort = errors.New("it is cut short")
	errMissing  = errors.New("it is missing")
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum is CRC-32C, started from the owner of the data, so that sound data in the wrong place fails too.
func checksum(owner uint64, data []byte) uint32 {
	return crc32.Update(^uint32(owner^owner>>32), castagnoli, data)
}

// putFrameHeader fills in the header that belongs before payload.
func putFrameHeader(header []byte, owner uint64, payload []byte) {
	binary.LittleEndian.PutUint32(header, uint32(len(payload)))
	binary.LittleEndian.PutUint32(header[4:], checksum(owner, payload))
}

func frameSize(header []byte) int64 { return frameHeader + int64(binary.LittleEndian.Uint32(header)) }

// cutFrame returns the checked payload of the first frame in data, and what follows it.
func cutFrame(owner uint64, data []byte) (payload, rest []byte, err error) {
	if len(data) < frameHeader || frameSize(data) > int64(len(data)) {
		return nil, nil, errCutShort
	}
	payload, rest = data[frameHeader:frameSize(data)], data[frameSize(data):]
	if len(payload) == 0 || checksum(owner, payload) != binary.LittleEndian.Uint32(data[4:]) {
		return nil, nil, errChecksum
	}
	return payload, rest, nil
}

// seal appends the checksum of data to it.
func seal(owner uint64, data []byte) []byte {
	return binary.LittleEndian.AppendUint32(data, checksum(owner, data))
}

// unseal checks and removes what seal added.
func unseal(owner uint64, sealed []byte) ([]byte, error) {
	end := len(sealed) - crc32.Size
	if end < 0 {
		return nil, errCutShort
	}
	if checksum(owner, sealed[:end]) != binary.LittleEndian.Uint32(sealed[end:]) {
		return nil, errChecksum
	}
	return sealed[:end:end], nil
}
