package catalog

import (
	_ "embed" // for the help text
	"encoding/json"
	"reflect"
	"strings"
	"sync"
)

//go:generate go run ./gen

//go:embed help.json
var helpJSON []byte

// Help holds doc comments by [HelpKey].
type Help map[string]string

// BuiltinHelp returns the doc comments of the built-in components, as `go generate` copied them.
var BuiltinHelp = sync.OnceValue(func() (help Help) {
	_ = json.Unmarshal(helpJSON, &help) // a test holds the file equal to the generator's output
	return help
})

// comment returns a doc comment, or what a plug-in sent for a struct that is not in this process.
func (c *Catalog) comment(builtin Help, owner reflect.Type, field, sent string) string {
	if owner == nil {
		return sent
	}
	key := HelpKey(owner, field)
	if text, known := builtin[key]; known {
		return text
	}
	return c.ownHelp[strings.TrimPrefix(key, owner.PkgPath()+".")]
}

// HelpKey names the doc comment of a struct, or of its field if one is given.
func HelpKey(owner reflect.Type, field string) string {
	name, _, _ := strings.Cut(owner.Name(), "[") // a generic type has one comment for all its instances
	return strings.TrimSuffix(owner.PkgPath()+"."+name+"."+field, ".")
}
