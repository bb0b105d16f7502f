package scalar

import (
	"fmt"
	"slices"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/internal/lang/sqlselect"
	"github.com/weirflow/weir/sdk/record"
)

// pathTypes has the type that each typed form of RPATH gives. As in NiFi, a date is its milliseconds since 1970.
var pathTypes = map[string]string{
	"RPATH_STRING": "VARCHAR", "RPATH_INT": "INT", "RPATH_LONG": "BIGINT", "RPATH_DATE": "BIGINT",
	"RPATH_DOUBLE": "DOUBLE", "RPATH_FLOAT": "REAL",
}

func addPathFunctions(all map[string]function) {
	all["RPATH"] = pathFunction(func(_ *recordpath.Path, found []value) (value, error) {
		switch len(found) {
		case 0:
			return null, nil
		case 1:
			return found[0], nil
		}
		return record.Array(found), nil
	})
	for name, typeName := range pathTypes {
		to, _ := newTarget(typeName, nil)
		all[name] = pathFunction(func(path *recordpath.Path, found []value) (value, error) {
			switch found = slices.DeleteFunc(found, isNull); {
			case len(found) == 0:
				return null, nil
			case len(found) > 1:
				return null, fmt.Errorf("%s needs one value, and %s selects %d; RPATH gives them as an array", name, path, len(found))
			case name == "RPATH_DATE" && found[0].Kind() == record.KindString:
				return null, fmt.Errorf("%s is text; read it in the path, as in toDate(/day, \"yyyy-MM-dd\")", convert.Describe(found[0]))
			case to.Kind == record.KindInt && found[0].Kind() == record.KindDate:
				return to.cast(record.Int(found[0].Time().UnixMilli()))
			case to.Kind == record.KindString && found[0].Kind() == record.KindBool:
				return record.String(fmt.Sprint(found[0].Bool())), nil // in small letters, unlike a CAST
			}
			return to.cast(found[0])
		})
	}
}

func pathFunction(result func(*recordpath.Path, []value) (value, error)) function {
	return function{least: 2, most: 2, prepare: func(_ *sqlselect.Expr, operands []Operand) (body, error) {
		var paths recordpath.Cache
		pathOf, err := compiledFrom(operands, func(args []value) (*recordpath.Path, error) {
			path, err := paths.Compile(args[0].Text())
			if err != nil {
				return nil, fmt.Errorf("the RecordPath %s: %w", convert.Describe(args[0]), err)
			}
			return path, nil
		})
		return func(args []value) (value, error) {
			path, err := pathOf(args)
			if err != nil {
				return null, err
			}
			found, err := selectIn(args[0], path)
			if err != nil {
				return null, err
			}
			return result(path, found)
		}, err
	}}
}

// selectIn applies a path to a record or a map, or to each of an array of them.
func selectIn(v value, path *recordpath.Path) (found []value, err error) {
	roots := v.Array()
	if v.Kind() != record.KindArray {
		roots = []value{v}
	}
	var fields []recordpath.Field
	for _, root := range roots {
		if r, ok := convert.AsRecord(root); ok {
			// As the current field a map stays a map, so that .['key'] finds a key as well as /key does.
			fields, err = path.SelectFrom(fields, *r, recordpath.Field{Value: root})
		} else if !isNull(root) {
			err = fmt.Errorf("RPATH needs a record, a map or an array of them, and %s is none", convert.Describe(root))
		}
		if err != nil {
			return nil, err
		}
	}
	for _, field := range fields {
		if !field.Value.Missing() {
			found = append(found, field.Value)
		}
	}
	return found, nil
}
