package store

var (
	EncodeSegment = encodeSegment
	DecodeSegment = decodeSegment
	SealNumbers   = sealNumbers
)
