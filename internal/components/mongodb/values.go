package mongodb

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"github.com/weirflow/weir/internal/formats/convert"
)

// number reads one in JSON's syntax as an integer or a double, or as a decimal if those would change its digits.
func number(text string) (bsoncore.Value, error) {
	if !strings.ContainsAny(text, ".eE") {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return integer(n), nil
		}
		return decimal(text)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && len(text) <= convert.MaxDigits {
		written := digits(text)
		if written == digits(strconv.FormatFloat(f, 'e', -1, 64)) || written == digits(strconv.FormatFloat(f, 'e', len(written)-1, 64)) {
			return double(f), nil
		}
	}
	return decimal(text)
}

// digits returns the significant ones.
func digits(number string) string {
	if exponent := strings.IndexAny(number, "eE"); exponent >= 0 {
		number = number[:exponent]
	}
	return strings.Trim(strings.Replace(number, ".", "", 1), "-0")
}

func integer(n int64) bsoncore.Value {
	if n < math.MinInt32 || n > math.MaxInt32 {
		return long(n)
	}
	return bsoncore.Value{Type: bsoncore.TypeInt32, Data: bsoncore.AppendInt32(nil, int32(n))}
}

func long(n int64) bsoncore.Value {
	return bsoncore.Value{Type: bsoncore.TypeInt64, Data: bsoncore.AppendInt64(nil, n)}
}

func double(f float64) bsoncore.Value {
	return bsoncore.Value{Type: bsoncore.TypeDouble, Data: bsoncore.AppendDouble(nil, f)}
}

func decimal(text string) (bsoncore.Value, error) {
	if len(text) <= convert.MaxDigits && len(text)-strings.IndexAny(text+"e", "eE") <= len("e-9999") {
		if d, err := bson.ParseDecimal128(text); err == nil {
			high, low := d.GetBytes()
			return bsoncore.Value{Type: bsoncore.TypeDecimal128, Data: bsoncore.AppendDecimal128(nil, high, low)}, nil
		}
	}
	return bsoncore.Value{}, fmt.Errorf("%.50q is no number that fits a decimal of MongoDB, which has 34 digits", text)
}

func text(s string) bsoncore.Value {
	return bsoncore.Value{Type: bsoncore.TypeString, Data: bsoncore.AppendString(nil, s)}
}

func binary(subtype byte, data []byte) bsoncore.Value {
	return bsoncore.Value{Type: bsoncore.TypeBinary, Data: bsoncore.AppendBinary(nil, subtype, data)}
}

func objectID(hex string) (bsoncore.Value, error) {
	id, err := bson.ObjectIDFromHex(hex)
	if err != nil {
		return bsoncore.Value{}, fmt.Errorf("%.40q is no ObjectId, which has 24 hexadecimal digits", hex)
	}
	return bsoncore.Value{Type: bsoncore.TypeObjectID, Data: id[:]}, nil
}

func date(t time.Time, truncate bool) (bsoncore.Value, error) {
	if !truncate && t.Nanosecond()%int(time.Millisecond) != 0 {
		return bsoncore.Value{}, fmt.Errorf("the time %s is finer than MongoDB's milliseconds; set Finer Times to truncate", t.Format(time.RFC3339Nano))
	}
	return bsoncore.Value{Type: bsoncore.TypeDateTime, Data: bsoncore.AppendDateTime(nil, t.UnixMilli())}, nil
}

func regex(source, flags string) (bsoncore.Value, error) {
	if strings.ContainsRune(source, 0) || strings.Trim(flags, "ilmsux") != "" {
		return bsoncore.Value{}, fmt.Errorf("the pattern %.40q has a NUL character, or a flag other than i, l, m, s, u and x", source)
	}
	sorted := []byte(flags)
	slices.Sort(sorted)
	return bsoncore.Value{Type: bsoncore.TypeRegex, Data: bsoncore.AppendRegex(nil, source, string(sorted))}, nil
}

// documentOf makes a document of one field.
func documentOf(name string, v bsoncore.Value) bsoncore.Document {
	return bsoncore.BuildDocument(nil, bsoncore.AppendValueElement(nil, name, v))
}

func embedded(d bsoncore.Document) bsoncore.Value {
	return bsoncore.Value{Type: bsoncore.TypeEmbeddedDocument, Data: d}
}

// without returns a document that lacks the named fields.
func without(d bsoncore.Document, names ...string) bsoncore.Document {
	elements, _ := d.Elements() // this package made it
	start, rest := bsoncore.AppendDocumentStart(make([]byte, 0, len(d)))
	for _, e := range elements {
		if !slices.Contains(names, e.Key()) {
			rest = append(rest, e...)
		}
	}
	rest, _ = bsoncore.AppendDocumentEnd(rest, start)
	return rest
}

func firstName(d bsoncore.Document) string {
	first, err := d.IndexErr(0)
	if err != nil {
		return ""
	}
	return first.Key()
}
