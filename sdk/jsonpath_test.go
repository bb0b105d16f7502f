package sdk_test

import (
	"fmt"

	"github.com/weirflow/weir/sdk"
)

func ExampleJSONPath() {
	order := []byte(`{"id": "A1", "lines": [{"qty": 1.50}, {"qty": 7}]}`)
	for _, text := range []string{"$.id", "$.lines[?(@.qty < 5)]", "$.note", "$.id.sum()", "$.lines[?("} {
		var path sdk.JSONPath // The engine does this for a property.
		if err := path.UnmarshalText([]byte(text)); err != nil {
			fmt.Println(err)
			continue
		}
		result, err := path.Read(order)
		fmt.Printf("%q %v\n", result, err)
	}
	// Output:
	// "\"A1\"" <nil>
	// "[{\"qty\":1.50}]" <nil>
	// "" <nil>
	// "" sum(): there are no numbers to work on
	// invalid JsonPath "$.lines[?(": at character 11: expected a path or a value; text goes in quotes
}
