package convert

import "errors"

// IsMisfit tells whether err is about the value of one field, and not about the syntax around it.
func IsMisfit(err error) bool {
	_, ok := errors.AsType[*pathError](err)
	return ok
}
