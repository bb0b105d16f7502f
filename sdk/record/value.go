// Package record holds Weir's record model, and the interfaces of the services that read and write records.
//
// A record is a slice of typed values beside a shared, ordered schema. Integers and decimals never pass through a
// float. Dates, zone-less times and instants are separate kinds, so no value depends on the machine's time zone.
package record

import (
	"math"
	"time"
	"unsafe"
)

// Kind is what a Value holds. Later releases may add kinds.
type Kind uint8

// The kinds of value.
const (
	KindNull     Kind = iota
	KindBool          // true or false
	KindInt           // a signed integer of up to 64 bits
	KindFloat         // a binary floating-point number of 32 or 64 bits
	KindDecimal       // an exact number of any size
	KindString        // UTF-8 text
	KindBytes         // binary data
	KindDate          // a day, without a time or zone
	KindTime          // a time of day, without a zone
	KindDateTime      // a day and time, without a zone
	KindInstant       // a point in time
	KindArray         // a list of values
	KindMap           // values under text keys, in order
	KindRecord        // a nested record
	KindChoice        // only in a Type: a value of any of its Choices
)

func (k Kind) String() string {
	names := [...]string{
		"null", "boolean", "integer", "float", "decimal", "string", "bytes",
		"date", "time", "date-time", "instant", "array", "map", "record", "choice",
	}
	if int(k) < len(names) {
		return names[k]
	}
	return "unknown"
}

// Value is one immutable, typed value. The zero Value is null. It shares the strings and slices it is made from.
// An accessor for another kind than the value's returns zero.
type Value struct {
	_    [0]func() // == would compare addresses
	tag  tag
	n    int64 // the number, or the length of what data points to
	data unsafe.Pointer
}

// tag keeps a Value to four fields, the most that the compiler holds in registers.
type tag struct {
	kind  Kind
	extra int32 // nanoseconds of a time, or the width of a float
}

// Entry is one key and value of a map.
type Entry struct {
	Key   string
	Value Value
}

// Missing returns the null that fills a field which a schema has and the data lacked.
func Missing() Value { return Value{n: 1} }

// Bool returns a boolean value.
func Bool(b bool) Value {
	if b {
		return Value{tag: tag{kind: KindBool}, n: 1}
	}
	return Value{tag: tag{kind: KindBool}}
}

// Int returns an integer value. A larger integer is a Decimal.
func Int(n int64) Value { return Value{tag: tag{kind: KindInt}, n: n} }

// Float returns a floating-point value. Its width, 32 or 64 bits, decides how many digits it prints with.
func Float(f float64, bits int) Value {
	return Value{tag: tag{KindFloat, int32(bits)}, n: int64(math.Float64bits(f))}
}

// Decimal returns an exact number. The text must be a number in JSON's syntax.
func Decimal(text string) Value { return textual(KindDecimal, text) }

// String returns a text value.
func String(s string) Value { return textual(KindString, s) }

// Bytes returns a binary value.
func Bytes(b []byte) Value { return sliced(KindBytes, b) }

// Date returns the day that t shows in its own zone.
func Date(t time.Time) Value {
	year, month, day := t.Date()
	return Value{tag: tag{kind: KindDate}, n: time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix()}
}

// Time returns the time of day that lies d after midnight.
func Time(d time.Duration) Value { return Value{tag: tag{kind: KindTime}, n: int64(d)} }

// DateTime returns the day and time that t shows in its own zone, without the zone.
func DateTime(t time.Time) Value {
	_, offset := t.Zone()
	return Value{tag: tag{KindDateTime, int32(t.Nanosecond())}, n: t.Unix() + int64(offset)}
}

// Instant returns the point in time t.
func Instant(t time.Time) Value {
	return Value{tag: tag{KindInstant, int32(t.Nanosecond())}, n: t.Unix()}
}

// Array returns a list value.
func Array(items []Value) Value { return sliced(KindArray, items) }

// Map returns a map value.
func Map(entries []Entry) Value { return sliced(KindMap, entries) }

// Nested returns a value that holds a record.
func Nested(r *Record) Value { return Value{tag: tag{kind: KindRecord}, data: unsafe.Pointer(r)} }

// Kind tells what v holds.
func (v Value) Kind() Kind { return v.tag.kind }

// Missing tells whether v is a null that the data did not spell out.
func (v Value) Missing() bool { return v.tag.kind == KindNull && v.n != 0 }

// Bool returns a boolean.
func (v Value) Bool() bool { return v.tag.kind == KindBool && v.n != 0 }

// Int returns an integer.
func (v Value) Int() int64 {
	if v.tag.kind != KindInt {
		return 0
	}
	return v.n
}

// Float returns a floating-point number and its width in bits.
func (v Value) Float() (f float64, bits int) {
	if v.tag.kind != KindFloat {
		return 0, 0
	}
	return math.Float64frombits(uint64(v.n)), int(v.tag.extra)
}

// Text returns a string, or the digits of a decimal.
func (v Value) Text() string {
	if v.tag.kind != KindString && v.tag.kind != KindDecimal {
		return ""
	}
	return unsafe.String((*byte)(v.data), v.n)
}

// Bytes returns binary data, which must not be changed.
func (v Value) Bytes() []byte { return slice[byte](v, KindBytes) }

// Time returns a date, a date-time or an instant, in UTC.
func (v Value) Time() time.Time {
	if v.tag.kind != KindDate && v.tag.kind != KindDateTime && v.tag.kind != KindInstant {
		return time.Time{}
	}
	return time.Unix(v.n, int64(v.tag.extra)).UTC()
}

// SinceMidnight returns a time of day.
func (v Value) SinceMidnight() time.Duration {
	if v.tag.kind != KindTime {
		return 0
	}
	return time.Duration(v.n)
}

// Array returns the items of a list, which must not be changed.
func (v Value) Array() []Value { return slice[Value](v, KindArray) }

// Map returns the entries of a map, which must not be changed.
func (v Value) Map() []Entry { return slice[Entry](v, KindMap) }

// Record returns a nested record, which must not be changed.
func (v Value) Record() *Record {
	if v.tag.kind != KindRecord {
		return nil
	}
	return (*Record)(v.data)
}

func textual(kind Kind, s string) Value {
	return Value{tag: tag{kind: kind}, n: int64(len(s)), data: unsafe.Pointer(unsafe.StringData(s))}
}

func sliced[T any](kind Kind, items []T) Value {
	return Value{tag: tag{kind: kind}, n: int64(len(items)), data: unsafe.Pointer(unsafe.SliceData(items))}
}

func slice[T any](v Value, kind Kind) []T {
	if v.tag.kind != kind {
		return nil
	}
	return unsafe.Slice((*T)(v.data), v.n)
}
