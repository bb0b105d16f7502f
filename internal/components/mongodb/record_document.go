package mongodb

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// recordEncoder turns records into BSON.
type recordEncoder struct{ truncate bool }

func (e recordEncoder) document(r *record.Record) (bsoncore.Document, error) {
	d, err := e.appendNested(make([]byte, 0, 256), record.Nested(r), nil, 1)
	if err == nil && len(d) > maxDocument {
		err = errTooLarge
	}
	return d, err
}

// appendNested appends a record, a map or a list. declared may be nil.
func (e recordEncoder) appendNested(dst []byte, v record.Value, declared *record.Type, depth int) (_ []byte, err error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	var element *record.Type
	if declared != nil {
		element = declared.Element
	}
	start, dst := bsoncore.AppendDocumentStart(dst)
	for i, item := range v.Array() {
		if dst, err = e.appendField(dst, strconv.Itoa(i), item, element, depth); err != nil {
			return nil, convert.InItem(i, err)
		}
	}
	for _, entry := range v.Map() {
		if dst, err = e.appendField(dst, entry.Key, entry.Value, element, depth); err != nil {
			return nil, convert.InField(entry.Key, err)
		}
	}
	for i, r := 0, v.Record(); r != nil && i < len(r.Values); i++ {
		field := &r.Schema.Fields[i]
		if depth == 1 && field.Name == "_id" && r.Values[i].Missing() { // or all such records would share the id null
			continue
		}
		if dst, err = e.appendField(dst, field.Name, r.Values[i], &field.Type, depth); err != nil {
			return nil, convert.InField(field.Name, err)
		}
	}
	return bsoncore.AppendDocumentEnd(dst, start)
}

func (e recordEncoder) appendField(dst []byte, name string, v record.Value, declared *record.Type, depth int) ([]byte, error) {
	if strings.ContainsRune(name, 0) {
		return nil, errors.New("a field's name cannot hold a NUL character")
	}
	switch v.Kind() {
	case record.KindRecord, record.KindMap:
		return e.appendNested(bsoncore.AppendHeader(dst, bsoncore.TypeEmbeddedDocument, name), v, declared, depth+1)
	case record.KindArray:
		return e.appendNested(bsoncore.AppendHeader(dst, bsoncore.TypeArray, name), v, declared, depth+1)
	case record.KindString:
		if !utf8.ValidString(v.Text()) {
			return nil, fmt.Errorf("%s is not UTF-8 text", convert.Describe(v))
		}
		return bsoncore.AppendStringElement(dst, name, v.Text()), nil
	default:
		scalar, err := e.scalar(v, declared)
		return bsoncore.AppendValueElement(dst, name, scalar), err
	}
}

func (e recordEncoder) scalar(v record.Value, declared *record.Type) (bsoncore.Value, error) {
	switch v.Kind() {
	case record.KindNull:
		return bsoncore.Value{Type: bsoncore.TypeNull}, nil
	case record.KindBool:
		return bsoncore.Value{Type: bsoncore.TypeBoolean, Data: bsoncore.AppendBoolean(nil, v.Bool())}, nil
	case record.KindInt:
		if declared != nil && declared.Kind == record.KindInt && declared.Precision > 32 {
			return long(v.Int()), nil
		}
		return integer(v.Int()), nil
	case record.KindFloat:
		f, bits := v.Float()
		if bits == 32 { // so that 0.1 does not become 0.10000000149
			f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'g', -1, 32), 64)
		}
		return double(f), nil
	case record.KindDecimal:
		return decimal(v.Text())
	case record.KindBytes:
		return binary(bson.TypeBinaryGeneric, v.Bytes()), nil
	case record.KindDate, record.KindDateTime, record.KindInstant:
		return date(v.Time(), e.truncate)
	case record.KindTime:
		return date(time.Unix(0, 0).UTC().Add(v.SinceMidnight()), e.truncate)
	default:
		return bsoncore.Value{}, fmt.Errorf("MongoDB has no type for a value of kind %s", v.Kind())
	}
}
