package store

var (
	EncodeSegment = encodeSegment
	DecodeSegment = decodeSegment
)
