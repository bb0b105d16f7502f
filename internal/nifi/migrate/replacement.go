package migrate

import (
	"maps"
	"slices"
	"strings"
)

// A replacement is a phrase. The components that it names stand in brackets, so that a test can hold them to the catalog.
type replacement string

const plugIn = "a plug-in"

// Replacement names the nearest thing that works in place of a class, or of one of its properties. For a class that is at
// worst a plug-in. For a property it may be empty.
func Replacement(class, property string) string {
	_, simple := splitClass(class)
	simple = versionSuffix.ReplaceAllString(simple, "")
	keys := []string{simple}
	if property != "" {
		keys = []string{simple + "/" + property, "/" + property}
	}
	for _, key := range keys {
		if found, ok := families().nearest[key]; ok {
			return strings.NewReplacer("[", "", "]", "").Replace(string(found))
		}
	}
	if property != "" {
		return ""
	}
	return plugIn
}

// Replaced lists the types for which Replacement knows something nearer than a plug-in.
func Replaced() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(families().nearest)), func(key string) bool { return strings.Contains(key, "/") })
}
