package file

import (
	"os/user"
	"strconv"
)

// accountNames remembers the names of user and group ids. An id without a name stands for itself.
type accountNames map[string]string

func (a accountNames) user(id string) string {
	key := "user " + id
	if _, known := a[key]; !known {
		a[key] = id
		if found, err := user.LookupId(id); err == nil {
			a[key] = found.Username
		}
	}
	return a[key]
}

func (a accountNames) group(id string) string {
	key := "group " + id
	if _, known := a[key]; !known {
		a[key] = id
		if found, err := user.LookupGroupId(id); err == nil {
			a[key] = found.Name
		}
	}
	return a[key]
}

// userID takes a name or a number.
func userID(name string) (int, error) {
	found, err := user.Lookup(name)
	if err == nil {
		return strconv.Atoi(found.Uid)
	}
	return numberOr(name, err)
}

// groupID takes a name or a number.
func groupID(name string) (int, error) {
	found, err := user.LookupGroup(name)
	if err == nil {
		return strconv.Atoi(found.Gid)
	}
	return numberOr(name, err)
}

func numberOr(name string, unknown error) (int, error) {
	if id, err := strconv.Atoi(name); err == nil && id >= 0 {
		return id, nil
	}
	return 0, unknown
}
