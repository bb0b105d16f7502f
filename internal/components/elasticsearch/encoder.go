package elasticsearch

import (
	"slices"
	"strconv"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// encoder writes values as JSON on one line, with every digit of their numbers.
type encoder struct {
	style *convert.JSONStyle
	// suppress is a value of Suppress Null and Empty Values, or empty to leave nothing out.
	suppress string
}

func newEncoder(formats convert.Formats, suppress string) encoder {
	return encoder{style: &convert.JSONStyle{Formats: formats, Scientific: true}, suppress: suppress}
}

func (e encoder) append(dst []byte, v record.Value) (_ []byte, err error) {
	switch v.Kind() {
	case record.KindRecord:
		dst = append(dst, '{')
		for i, r := 0, v.Record(); i < len(r.Values) && err == nil; i++ {
			dst, err = e.appendField(dst, r.Schema.Fields[i].Name, r.Values[i])
		}
		return append(dst, '}'), err
	case record.KindMap:
		dst = append(dst, '{')
		for i, entries := 0, v.Map(); i < len(entries) && err == nil; i++ {
			dst, err = e.appendField(dst, entries[i].Key, entries[i].Value)
		}
		return append(dst, '}'), err
	case record.KindArray:
		dst = append(dst, '[')
		for i, item := range v.Array() {
			if i > 0 {
				dst = append(dst, ',')
			}
			if dst, err = e.append(dst, item); err != nil {
				return dst, convert.InItem(i, err)
			}
		}
		return append(dst, ']'), nil
	case record.KindDate, record.KindTime, record.KindDateTime, record.KindInstant:
		text, err := e.style.Text(v)
		if err != nil {
			return dst, err
		}
		v = numberIfDigits(text)
	default:
	}
	return e.style.Append(dst, v)
}

func (e encoder) appendField(dst []byte, name string, v record.Value) (_ []byte, err error) {
	if e.suppress == "suppress-nulls" && v.Kind() == record.KindNull || e.suppress == "suppress-missing" && v.Missing() {
		return dst, nil
	}
	start := len(dst)
	if dst[start-1] != '{' {
		dst = append(dst, ',')
	}
	if dst, err = e.style.Append(dst, record.String(name)); err != nil {
		return dst, err
	}
	valueAt := len(dst) + 1
	if dst, err = e.append(append(dst, ':'), v); err != nil {
		return dst, convert.InField(name, err)
	}
	switch string(dst[valueAt:]) {
	case "null", `""`, "[]", "{}":
		if e.suppress == "always-suppress" { // judged last, since an object may have become empty
			dst = dst[:start]
		}
	}
	return dst, nil
}

// numberIfDigits is how NiFi sends a time whose text is a whole number. One with a leading zero stays text.
func numberIfDigits(text string) record.Value {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && strconv.FormatInt(n, 10) == text {
		return record.Int(n)
	}
	return record.String(text)
}

func isObject(v record.Value) bool {
	return v.Kind() == record.KindRecord || v.Kind() == record.KindMap
}

func isEmptyObject(v record.Value) bool {
	fields, _ := convert.Entries(v)
	return len(fields) == 0
}

// scalarText is empty for a value that cannot be an id or a name.
func scalarText(v record.Value) string {
	if isObject(v) || v.Kind() == record.KindArray {
		return ""
	}
	text, _ := new(convert.Formats).Text(v) // bytes that are not text give none
	return text
}

func field(object record.Value, name string) record.Value {
	if object.Kind() == record.KindRecord {
		v, _ := object.Record().Get(name)
		return v
	}
	for _, entry := range object.Map() {
		if entry.Key == name {
			return entry.Value
		}
	}
	return record.Value{}
}

// withField returns a copy of an object in which a field has a value, or is gone if that is null.
func withField(object record.Value, name string, v record.Value) record.Value {
	fields, _ := convert.Entries(object)
	fields = slices.Clone(fields)
	switch i := slices.IndexFunc(fields, func(e record.Entry) bool { return e.Key == name }); {
	case i >= 0 && v.Kind() == record.KindNull:
		fields = slices.Delete(fields, i, i+1)
	case i >= 0:
		fields[i].Value = v
	case v.Kind() != record.KindNull:
		fields = append(fields, record.Entry{Key: name, Value: v})
	}
	return record.Map(fields)
}
