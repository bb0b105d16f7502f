package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

const (
	secondsPerDay = 24 * 60 * 60
	// julianEpoch is the Julian day of 1970-01-01.
	julianEpoch = 2_440_588
	// maxDecimalBytes holds convert.MaxDigits, and keeps the arithmetic on a hostile number quick.
	maxDecimalBytes = 1024
)

var errNotText = errors.New("the text is not UTF-8")

// integer returns an INT32 or INT64. An unsigned INT64 keeps its bits.
func (c *column) integer(plain []byte) int64 {
	switch {
	case c.width == 8:
		return int64(binary.LittleEndian.Uint64(plain))
	case c.unsigned:
		return int64(binary.LittleEndian.Uint32(plain))
	}
	return int64(int32(binary.LittleEndian.Uint32(plain)))
}

func (c *column) float(plain []byte) float64 {
	switch c.width {
	case 8:
		return math.Float64frombits(binary.LittleEndian.Uint64(plain))
	case 4:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(plain)))
	}
	return fromHalf(binary.LittleEndian.Uint16(plain))
}

// value returns what the bytes of one value mean. Text and bytes share them.
func (c *column) value(plain []byte) (record.Value, error) {
	switch kind := c.typ.Kind; kind {
	case record.KindNull:
		return record.Value{}, nil
	case record.KindBool:
		return record.Bool(plain[0] != 0), nil
	case record.KindInt:
		return record.Int(c.integer(plain)), nil
	case record.KindFloat:
		return record.Float(c.float(plain), c.typ.Precision), nil
	case record.KindBytes:
		return record.Bytes(plain), nil
	case record.KindString:
		if c.uuid {
			return record.String(uuid.UUID(plain).String()), nil
		} else if !utf8.Valid(plain) {
			return record.Value{}, errNotText
		}
		return record.String(formats.Share(plain)), nil
	case record.KindDecimal:
		return c.decimal(plain)
	case record.KindDate:
		return record.Date(time.Unix(c.integer(plain)*secondsPerDay, 0).UTC()), nil
	default:
		if c.physical == format.Int96 {
			days := int64(int32(binary.LittleEndian.Uint32(plain[8:]))) - julianEpoch
			return record.Instant(time.Unix(days*secondsPerDay, int64(binary.LittleEndian.Uint64(plain)))), nil
		}
		return convert.FromCount(c.integer(plain), kind, c.typ.Precision)
	}
}

func (c *column) isInteger() bool { return c.physical == format.Int32 || c.physical == format.Int64 }

func (c *column) decimal(plain []byte) (record.Value, error) {
	var room [40]byte
	var unscaled []byte
	switch {
	case c.unsigned:
		unscaled = strconv.AppendUint(room[:0], uint64(c.integer(plain)), 10)
	case c.isInteger():
		unscaled = strconv.AppendInt(room[:0], c.integer(plain), 10)
	case len(plain) > maxDecimalBytes:
		return record.Value{}, fmt.Errorf("a decimal has more than the limit of %d bytes", maxDecimalBytes)
	default:
		unscaled = avro.AppendInteger(room[:0], plain)
	}
	return record.Decimal(formats.Share(convert.AppendScaled(nil, string(unscaled), c.typ.Scale))), nil
}

// appendPlain is the reverse of value, for one of the column's type. Bytes of varying size follow their length.
func (c *column) appendPlain(dst []byte, v record.Value) ([]byte, error) {
	switch v.Kind() {
	case record.KindBool:
		if v.Bool() {
			return append(dst, 1), nil
		}
		return append(dst, 0), nil
	case record.KindInt, record.KindDecimal:
		if c.typ.Kind == record.KindDecimal {
			return c.appendDecimal(dst, v)
		}
		return c.appendInteger(dst, v.Int()), nil
	case record.KindFloat:
		return c.appendFloat(dst, v), nil
	case record.KindBytes:
		return appendBytes(c, dst, v.Bytes())
	case record.KindString:
		if c.uuid {
			id, err := uuid.Parse(v.Text())
			return append(dst, id[:]...), err
		} else if !utf8.ValidString(v.Text()) {
			return dst, errNotText
		}
		return appendBytes(c, dst, v.Text())
	default:
		return c.appendTemporal(dst, v)
	}
}

func (c *column) appendInteger(dst []byte, n int64) []byte {
	if c.width == 4 {
		return binary.LittleEndian.AppendUint32(dst, uint32(n))
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(n))
}

func (c *column) appendFloat(dst []byte, v record.Value) []byte {
	switch f, _ := v.Float(); c.width {
	case 8:
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(f))
	case 4:
		return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(f)))
	default:
		return binary.LittleEndian.AppendUint16(dst, toHalf(f))
	}
}

func appendBytes[T string | []byte](c *column, dst []byte, data T) ([]byte, error) {
	if c.width == 0 {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(len(data)))
	} else if len(data) != c.width {
		return dst, fmt.Errorf("it has %d bytes, and must have %d", len(data), c.width)
	}
	return append(dst, data...), nil
}

func (c *column) appendDecimal(dst []byte, v record.Value) ([]byte, error) {
	var digitRoom, binaryRoom [48]byte
	digits, err := convert.AppendUnscaled(digitRoom[:0], v, &c.typ)
	switch {
	case err != nil:
		return dst, err
	case c.unsigned:
		n, err := strconv.ParseUint(string(digits), 10, 64)
		return c.appendInteger(dst, int64(n)), err
	case c.isInteger():
		n, err := strconv.ParseInt(string(digits), 10, 8*c.width)
		return c.appendInteger(dst, n), err
	}
	number := avro.AppendTwosComplement(binaryRoom[:0], digits)
	if missing := c.width - len(number); missing > 0 {
		number = append(slices.Repeat([]byte{byte(int8(number[0]) >> 7)}, missing), number...)
	}
	return appendBytes(c, dst, number)
}

func (c *column) appendTemporal(dst []byte, v record.Value) ([]byte, error) {
	if c.physical != format.Int96 && v.Kind() != record.KindDate {
		if n, fits := convert.Count(v, c.typ.Precision); fits {
			return c.appendInteger(dst, n), nil
		}
		return dst, convert.Mismatch(v, &c.typ)
	}
	midnight := record.Date(v.Time()).Time()
	days := midnight.Unix() / secondsPerDay
	if c.physical == format.Int96 {
		dst, days = binary.LittleEndian.AppendUint64(dst, uint64(v.Time().Sub(midnight))), days+julianEpoch
	}
	if days != int64(int32(days)) {
		return dst, convert.Mismatch(v, &c.typ)
	}
	return binary.LittleEndian.AppendUint32(dst, uint32(days)), nil
}

// fromHalf widens an IEEE float of 16 bits.
func fromHalf(bits uint16) float64 {
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	f := math.Ldexp(fraction+1024, exponent-25)
	switch {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent == 0x1f && fraction == 0:
		f = math.Inf(1)
	case exponent == 0x1f:
		return math.NaN()
	}
	return math.Copysign(f, -float64(bits>>15)+0.5)
}

// toHalf is the reverse of fromHalf, for a value that came from there.
func toHalf(f float64) (bits uint16) {
	if math.Signbit(f) {
		bits = 0x8000
	}
	switch fraction, exponent := math.Frexp(math.Abs(f)); {
	case math.IsNaN(f):
		return 0x7e00
	case math.IsInf(f, 0):
		return bits | 0x7c00
	case exponent < -13 || f == 0:
		return bits | uint16(math.Ldexp(math.Abs(f), 24))
	default:
		return bits | uint16(exponent+14)<<10 | uint16(fraction*2048)&0x3ff
	}
}
