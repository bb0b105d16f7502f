package nifi

import (
	"cmp"
	"fmt"
)

// Version is a release of NiFi. The zero Version is one from before 1.2, whose files name no bundles.
type Version struct{ Major, Minor int }

// ParseVersion reads a bundle's version, such as 1.28.1 or 2.0.0-M2.
func ParseVersion(text string) (v Version, ok bool) {
	_, err := fmt.Sscanf(text, "%d.%d", &v.Major, &v.Minor)
	return v, err == nil
}

// Before tells whether v is older than a release.
func (v Version) Before(major, minor int) bool {
	return cmp.Or(cmp.Compare(v.Major, major), cmp.Compare(v.Minor, minor)) < 0
}

func (v Version) String() string {
	if v == (Version{}) {
		return "before 1.2"
	}
	return fmt.Sprintf("%d.%d", v.Major, v.Minor)
}
