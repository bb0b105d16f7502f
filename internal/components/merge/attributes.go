package merge

import (
	"slices"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// attributeStrategy returns the attributes that a merge takes from its inputs.
type attributeStrategy func(files []*sdk.File) []record.Attribute

func (attributeStrategy) Options() map[string]attributeStrategy {
	return map[string]attributeStrategy{"Keep Only Common Attributes": commonAttributes, "Keep All Unique Attributes": uniqueAttributes}
}

func commonAttributes(files []*sdk.File) (kept []record.Attribute) {
	for name, value := range files[0].Attributes() {
		if isCommon(files[1:], name, value) {
			kept = append(kept, record.Attribute{Name: name, Value: value})
		}
	}
	return kept
}

func isCommon(files []*sdk.File, name, value string) bool {
	for _, f := range files {
		if other, set := f.Lookup(name); !set || other != value {
			return false
		}
	}
	return true
}

func uniqueAttributes(files []*sdk.File) (kept []record.Attribute) {
	values, disputed := map[string]string{}, map[string]bool{}
	for _, f := range files {
		for name, value := range f.Attributes() {
			if first, seen := values[name]; !seen {
				values[name], kept = value, append(kept, record.Attribute{Name: name, Value: value})
			} else if first != value {
				disputed[name] = true
			}
		}
	}
	return slices.DeleteFunc(kept, func(a record.Attribute) bool { return disputed[a.Name] })
}
