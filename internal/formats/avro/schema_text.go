package avro

import (
	"cmp"
	standard "encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/twmb/avro"

	"github.com/weirflow/weir/internal/formats/json"
)

// MaxSchemaBytes is the longest schema text.
const MaxSchemaBytes = 4 << 20

// Parse compiles a schema that obeys the Avro specification. As in Java, a name may have the letters of any script.
func Parse(text string) (*Schema, error) { return parse(text, false) }

// ParseLax also accepts any names, and passes over a default that does not fit its field.
func ParseLax(text string) (*Schema, error) { return parse(text, true) }

// ParseAny is ParseLax for a schema of any type, such as a file of strings has. Its Record is nil unless it is one.
func ParseAny(text string) (*Schema, error) {
	parsed, text, err := parseText(text, true)
	if err != nil {
		return nil, err
	}
	top := parsed.Root()
	schema, err := compile(top, text)
	if err != nil {
		return nil, err
	}
	schema.Type, schema.Name = top.Type, cmp.Or(top.Name[strings.LastIndexByte(top.Name, '.')+1:], top.Type)
	if schema.Record != nil { // "error" is a record too
		schema.Type = "record"
	}
	schema.Canonical = parsed.Canonical()
	return schema, nil
}

// ParseWith is ParseLax for a schema that uses the named types of others. Each of those comes after the ones that it
// uses in turn. The result's text stands on its own.
func ParseWith(text string, used []string) (*Schema, error) {
	if len(used) == 0 {
		return ParseLax(text)
	}
	var known avro.SchemaCache
	var last *avro.Schema
	for _, each := range append(slices.Clip(used), text) {
		each, err := plainText(each)
		if err != nil {
			return nil, err
		}
		if last, err = parseChecked(known.Parse, each, true); err != nil {
			return nil, err
		}
	}
	return ParseLax(last.String())
}

func parse(text string, lax bool) (*Schema, error) {
	parsed, text, err := parseText(text, lax)
	if err != nil {
		return nil, err
	}
	schema, err := compile(parsed.Root(), text)
	if err == nil && schema.Record == nil {
		return nil, errors.New(`the Avro schema must be of type "record"`)
	}
	return schema, err
}

func parseText(text string, lax bool) (parsed *avro.Schema, plain string, err error) {
	if plain, err = plainText(text); err == nil {
		parsed, err = parseChecked(avro.Parse, plain, lax)
	}
	return parsed, plain, err
}

// plainText takes out comments. Java's parser allows them, so many .avsc files start with one.
func plainText(text string) (string, error) {
	if len(text) > MaxSchemaBytes {
		return "", fmt.Errorf("the Avro schema is longer than the limit of %d MB", MaxSchemaBytes>>20)
	}
	text, err := json.StripComments(strings.TrimPrefix(text, "\uFEFF"))
	if err != nil {
		return "", fmt.Errorf("not a valid Avro schema: %w", err)
	}
	return text, nil
}

func parseChecked(parse func(string, ...avro.SchemaOpt) (*avro.Schema, error), text string, lax bool) (*avro.Schema, error) {
	parsed, err := parse(text, avro.WithLaxNames(checkName))
	if err != nil && lax {
		parsed, err = parse(setDefaultsAside(text), laxNames())
	}
	if wrong, ok := errors.AsType[*standard.UnmarshalTypeError](err); ok && wrong.Type.Kind() == reflect.Int {
		err = fmt.Errorf("a precision, scale or size must be a whole number, and one is a %s", wrong.Value)
	}
	if err != nil {
		return nil, fmt.Errorf("not a valid Avro schema: %w", err)
	}
	return parsed, nil
}

func checkName(name string) error {
	if legalName(name) != name {
		return errors.New("a name has only letters, digits and _, and starts with no digit")
	}
	return nil
}

func laxNames() avro.SchemaOpt { return avro.WithLaxNames(nil) }
