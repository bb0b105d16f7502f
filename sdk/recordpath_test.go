package sdk_test

import (
	"fmt"
	"strings"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

func ExampleRecordPath() {
	text := record.Type{Kind: record.KindString}
	person := record.Record{
		Schema: &record.Schema{Fields: []record.Field{{Name: "name", Type: text}, {Name: "city", Type: text}}},
		Values: []record.Value{record.String("Ada"), record.String("London")},
	}
	var path, unset sdk.RecordPath // The engine fills in a property.
	fmt.Println(path.UnmarshalText([]byte("toUperCase(/name)")))
	fmt.Println(path.UnmarshalText([]byte("/*[startsWith(., 'L')]")), path)

	values, err := path.Select(person)
	fmt.Println(len(values), values[0].Text(), err)
	values, err = unset.Select(person)
	fmt.Println(len(values), err)

	changed, err := path.Update(person, func(v record.Value) (record.Value, error) {
		return record.String(strings.ToUpper(v.Text())), nil
	})
	fmt.Println(person.Values[1].Text(), changed.Values[1].Text(), err)
	// Output:
	// at character 1: unknown function "toUperCase"; did you mean toUpperCase?
	// <nil> /*[startsWith(., 'L')]
	// 1 London <nil>
	// 0 <nil>
	// London LONDON <nil>
}
