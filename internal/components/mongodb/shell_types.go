package mongodb

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// isWrapper tells whether a document is Extended JSON's way to write another type.
func isWrapper(d bsoncore.Document) bool {
	const firstNameAt = 5
	if len(d) <= firstNameAt || d[firstNameAt] != '$' {
		return false
	}
	switch firstName(d) {
	case "$oid", "$date", "$numberInt", "$numberLong", "$numberDouble", "$numberDecimal", "$binary", "$uuid", "$timestamp",
		"$regularExpression", "$minKey", "$maxKey", "$undefined", "$symbol", "$code", "$dbPointer":
		return true
	case "$type":
		return d.Lookup("$binary").Type != 0
	}
	return false
}

func (p *parser) unwrap(wrapper bsoncore.Document) (bsoncore.Value, error) {
	name := firstName(wrapper)
	if values, _ := wrapper.Values(); len(values) == 1 {
		switch v := values[0]; name {
		case "$date":
			return p.dateOf(v)
		case "$oid":
			return objectID(argumentText(v))
		case "$numberInt", "$numberLong", "$numberDecimal":
			return numberOf("N"+name[2:], argumentText(v))
		}
	}
	// The driver reads the rare ones, from JSON.
	extended, err := bson.MarshalExtJSON(bson.Raw(documentOf("v", embedded(wrapper))), false, false)
	var read bson.Raw
	if err == nil {
		err = bson.UnmarshalExtJSON(extended, false, &read)
	}
	if err == nil {
		err = read.Validate()
	}
	if err != nil {
		return bsoncore.Value{}, fmt.Errorf("this is no %s: %w", name, err)
	}
	return bsoncore.Document(read).LookupErr("v")
}

// argumentText returns a string, or the digits of a number.
func argumentText(v bsoncore.Value) string {
	switch v.Type {
	case bsoncore.TypeString:
		return v.StringValue()
	case bsoncore.TypeInt32, bsoncore.TypeInt64:
		return strconv.FormatInt(v.AsInt64(), 10)
	case bsoncore.TypeDouble:
		return strconv.FormatFloat(v.Double(), 'g', -1, 64)
	case bsoncore.TypeDecimal128:
		return bson.NewDecimal128(v.Decimal128()).String()
	default:
		return ""
	}
}

func (p *parser) construct(name string, list bsoncore.Document) (bsoncore.Value, error) {
	values, _ := list.Values() // the parser made it
	arguments := make([]string, len(values))
	for i, v := range values {
		arguments[i] = argumentText(v)
	}
	switch fmt.Sprint(name, "/", len(values)) {
	case "ObjectId/0":
		return objectID(bson.NewObjectID().Hex())
	case "ObjectId/1":
		return objectID(arguments[0])
	case "ISODate/0", "Date/0":
		return date(time.Now(), true)
	case "ISODate/1", "Date/1":
		return p.dateOf(values[0])
	case "NumberInt/1", "NumberLong/1", "NumberDecimal/1", "Int32/1", "Long/1", "Decimal128/1", "Double/1":
		return numberOf(name, arguments[0])
	case "UUID/1":
		id, err := uuid.Parse(arguments[0])
		return binary(bson.TypeBinaryUUID, id[:]), err
	case "BinData/2":
		return binaryOf(arguments, base64.StdEncoding.DecodeString)
	case "HexData/2":
		return binaryOf(arguments, hex.DecodeString)
	case "RegExp/1", "RegExp/2":
		return regex(arguments[0], strings.Join(arguments[1:], ""))
	case "Timestamp/2":
		return timestampOf(arguments)
	case "MinKey/0":
		return bsoncore.Value{Type: bsoncore.TypeMinKey}, nil
	case "MaxKey/0":
		return bsoncore.Value{Type: bsoncore.TypeMaxKey}, nil
	}
	return bsoncore.Value{}, fmt.Errorf("there is no constructor %.40s with %d arguments", name, len(values))
}

// dateOf reads milliseconds since 1970, or ISO 8601. A time without a zone is in UTC.
func (p *parser) dateOf(v bsoncore.Value) (bsoncore.Value, error) {
	if v.Type == bsoncore.TypeInt32 || v.Type == bsoncore.TypeInt64 {
		return date(time.UnixMilli(v.AsInt64()), false)
	}
	t, ok := convert.ParseISO(argumentText(v))
	if !ok || t.Kind() == record.KindTime {
		return bsoncore.Value{}, fmt.Errorf("%.40q is no date such as 2024-03-01T12:00:00Z", argumentText(v))
	}
	return date(t.Time(), p.truncate)
}

func numberOf(constructor, digits string) (bsoncore.Value, error) {
	switch constructor {
	case "NumberDecimal", "Decimal128":
		return decimal(digits)
	case "Double":
		f, err := strconv.ParseFloat(digits, 64)
		return double(f), err
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	isLong := strings.HasSuffix(constructor, "Long")
	if err != nil || !isLong && (n < math.MinInt32 || n > math.MaxInt32) {
		return bsoncore.Value{}, fmt.Errorf("%.40q does not fit a %s", digits, constructor)
	}
	if isLong {
		return long(n), nil
	}
	return integer(n), nil
}

func binaryOf(arguments []string, decode func(string) ([]byte, error)) (bsoncore.Value, error) {
	subtype, err := strconv.ParseUint(arguments[0], 10, 8)
	if err != nil {
		return bsoncore.Value{}, fmt.Errorf("%.20q is no subtype of binary data", arguments[0])
	}
	data, err := decode(arguments[1])
	return binary(byte(subtype), data), err
}

func timestampOf(arguments []string) (bsoncore.Value, error) {
	var parts [2]uint32
	for i := range parts {
		n, err := strconv.ParseUint(arguments[i], 10, 32)
		if err != nil {
			return bsoncore.Value{}, fmt.Errorf("%.20q does not fit a Timestamp", arguments[i])
		}
		parts[i] = uint32(n)
	}
	return bsoncore.Value{Type: bsoncore.TypeTimestamp, Data: bsoncore.AppendTimestamp(nil, parts[0], parts[1])}, nil
}
