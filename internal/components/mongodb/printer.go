package mongodb

import (
	"encoding/base64"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// printer writes documents as JSON, laid out as NiFi does it. The zero value writes relaxed Extended JSON on one line.
type printer struct {
	indent   bool
	standard *convert.JSONStyle
}

func (p printer) print(d bson.Raw) ([]byte, error) {
	if p.standard != nil {
		v, err := plain(bson.RawValue{Type: bson.TypeEmbeddedDocument, Value: d})
		if err != nil {
			return nil, err
		}
		return p.standard.Append(nil, v)
	}
	text, err := bson.MarshalExtJSON(d, false, false)
	if err != nil {
		return nil, err
	}
	layout := jsontext.SpaceAfterComma(true)
	if p.indent {
		layout = jsontext.WithIndent("  ")
	}
	return jsontext.AppendFormat(nil, text, layout, jsontext.SpaceAfterColon(true), jsontext.AllowDuplicateNames(true))
}

// plain gives a value the nearest type of JSON. The rare ones that have none keep their Extended JSON, as text.
func plain(v bson.RawValue) (record.Value, error) {
	switch v.Type {
	case bson.TypeEmbeddedDocument, bson.TypeArray:
		return plainNested(v)
	case bson.TypeNull, bson.TypeUndefined:
		return record.Value{}, nil
	case bson.TypeString:
		return record.String(v.StringValue()), nil
	case bson.TypeBoolean:
		return record.Bool(v.Boolean()), nil
	case bson.TypeInt32, bson.TypeInt64:
		return record.Int(v.AsInt64()), nil
	case bson.TypeDouble:
		return record.Float(v.Double(), 64), nil
	case bson.TypeDecimal128:
		if digits := v.Decimal128().String(); !strings.ContainsAny(digits, "NI") {
			return record.Decimal(digits), nil
		}
		return record.String(v.Decimal128().String()), nil
	case bson.TypeObjectID:
		return record.String(v.ObjectID().Hex()), nil
	case bson.TypeDateTime:
		return record.Instant(v.Time()), nil
	case bson.TypeBinary:
		subtype, data := v.Binary()
		if id, err := uuid.FromBytes(data); err == nil && subtype == bson.TypeBinaryUUID {
			return record.String(id.String()), nil
		}
		return record.Map([]record.Entry{
			{Key: "type", Value: record.Int(int64(subtype))},
			{Key: "data", Value: record.String(base64.StdEncoding.EncodeToString(data))},
		}), nil
	default:
		return record.String(v.String()), nil
	}
}

func plainNested(v bson.RawValue) (record.Value, error) {
	elements, err := bson.Raw(v.Value).Elements()
	var entries []record.Entry
	var items []record.Value
	for i := 0; i < len(elements) && err == nil; i++ {
		var item record.Value
		if item, err = plain(elements[i].Value()); v.Type == bson.TypeArray {
			items = append(items, item)
		} else {
			entries = append(entries, record.Entry{Key: elements[i].Key(), Value: item})
		}
	}
	if v.Type == bson.TypeArray {
		return record.Array(items), err
	}
	return record.Map(entries), err
}
