package parquet

import (
	"fmt"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// column is a leaf of the schema: how its values are stored, and what they mean.
type column struct {
	position
	physical format.Type
	width    int // of a value in bytes, or 0 if that varies. A boolean is held in a byte.
	unsigned bool
	uuid     bool
	typ      record.Type
}

func (c *column) String() string { return strings.Join(c.path, ".") }

func newColumn(e element, at position) (*column, error) {
	c := &column{position: at, physical: e.Type.V}
	switch c.physical {
	case format.Boolean:
		c.width, c.typ = 1, record.Type{Kind: record.KindBool}
	case format.Int32:
		c.width, c.typ = 4, record.Type{Kind: record.KindInt, Precision: 32}
	case format.Int64:
		c.width, c.typ = 8, record.Type{Kind: record.KindInt, Precision: 64}
	case format.Int96:
		c.width, c.typ = 12, record.Type{Kind: record.KindInstant, Precision: 9}
	case format.Float:
		c.width, c.typ = 4, record.Type{Kind: record.KindFloat, Precision: 32}
	case format.Double:
		c.width, c.typ = 8, record.Type{Kind: record.KindFloat, Precision: 64}
	case format.ByteArray:
		c.typ.Kind = record.KindBytes
	case format.FixedLenByteArray:
		if c.width, c.typ.Kind = int(e.TypeLength.V), record.KindBytes; c.width <= 0 {
			return nil, fmt.Errorf("a value of fixed size cannot have %d bytes", c.width)
		}
	default:
		return nil, damaged("it has the unknown type %d", c.physical)
	}
	logical := e.LogicalType.Value
	if logical == nil && e.ConvertedType.Valid {
		logical = fromConverted(e)
	}
	if !c.annotate(logical) {
		return nil, fmt.Errorf("%s cannot be read from %s", logical, c.physical)
	}
	return c, nil
}

// annotate gives the column the meaning of a logical type, and tells whether the two go together. A type that records
// have nothing for, such as BSON, an interval or a geometry, stays bytes.
func (c *column) annotate(logical format.LogicalTypeValue) bool {
	isInt, isBytes := c.typ.Kind == record.KindInt, c.typ.Kind == record.KindBytes
	switch t := logical.(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		c.typ.Kind = record.KindString
		return isBytes
	case *format.UUIDType:
		c.typ.Kind, c.uuid = record.KindString, true
		return c.width == 16
	case *format.Float16Type:
		c.typ = record.Type{Kind: record.KindFloat, Precision: 32}
		return c.width == 2
	case *format.NullType:
		c.typ = record.Type{}
	case *format.DecimalType:
		c.typ = record.Type{Kind: record.KindDecimal, Precision: int(t.Precision), Scale: int(t.Scale)}
		return (isInt || isBytes) && t.Scale >= 0 && t.Precision >= max(t.Scale, 1) && t.Precision <= convert.MaxDigits
	case *format.DateType:
		c.typ = record.Type{Kind: record.KindDate}
		return c.physical == format.Int32
	case *format.TimeType:
		c.typ = record.Type{Kind: record.KindTime, Precision: digitsOf(t.Unit)}
		return isInt && t.Unit.Value != nil
	case *format.TimestampType:
		if c.typ = (record.Type{Kind: record.KindDateTime, Precision: digitsOf(t.Unit)}); t.IsAdjustedToUTC {
			c.typ.Kind = record.KindInstant
		}
		return c.physical == format.Int64 && t.Unit.Value != nil
	case *format.IntType:
		if c.unsigned = !t.IsSigned; c.unsigned && c.physical == format.Int64 {
			const digits = 20
			c.typ = record.Type{Kind: record.KindDecimal, Precision: digits}
		} else if c.unsigned && t.BitWidth >= 32 {
			c.typ.Precision = 64
		}
		return isInt
	}
	return true
}

func digitsOf(unit format.TimeUnit) (digits int) {
	if unit.Value != nil {
		for d := unit.Value.Duration(); d < time.Second; d *= 10 {
			digits++
		}
	}
	return digits
}

func unitOf(digits int) format.TimeUnit {
	switch digits {
	case 3:
		return format.TimeUnit{Value: &format.MilliSeconds{}}
	case 6:
		return format.TimeUnit{Value: &format.MicroSeconds{}}
	}
	return format.TimeUnit{Value: &format.NanoSeconds{}}
}

// fromConverted returns the logical type that an annotation of the format's first version stands for.
func fromConverted(e element) format.LogicalTypeValue {
	switch t := e.ConvertedType.V; t {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &format.StringType{}
	case deprecated.Decimal:
		return &format.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: unitOf(3)}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: unitOf(6)}
	case deprecated.TimestampMillis:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: unitOf(3)}
	case deprecated.TimestampMicros:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: unitOf(6)}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{BitWidth: 8 << (t - deprecated.Uint8)}
	}
	return nil
}

// adopt takes the type that the Avro schema gives, if the column agrees with it or says less, as those of older
// writers do.
func (c *column) adopt(hint *record.Type) bool {
	if hint == nil {
		return false
	}
	agrees := hint.Kind == c.typ.Kind && hint.Precision == c.typ.Precision && hint.Scale == c.typ.Scale
	switch bareInt := c.typ.Kind == record.KindInt && !c.unsigned; hint.Kind {
	case record.KindDate:
		agrees = agrees || bareInt && c.physical == format.Int32
	case record.KindTime:
		agrees = agrees || bareInt
	case record.KindDateTime, record.KindInstant:
		agrees = agrees || bareInt && c.physical == format.Int64
	case record.KindDecimal:
		agrees = agrees || c.typ.Kind == record.KindBytes && hint.Precision > 0
	case record.KindString:
		agrees = agrees || c.typ.Kind == record.KindBytes && c.width == 0
	}
	if agrees {
		c.typ = *hint
	}
	return agrees
}
