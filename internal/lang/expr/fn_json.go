package expr

import (
	"encoding/json"

	"github.com/weirflow/weir/internal/lang/java"
)

var jsonFunctions = map[string]function{
	"isJson": testSubject(func(v value) bool {
		s := java.Trim(v.text)
		return s != "" && (s[0] == '{' || s[0] == '[') && json.Valid([]byte(s))
	}),
}
