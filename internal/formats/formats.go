// Package formats holds what the record formats below it share: their limits, and the means to read without garbage.
package formats

import (
	"fmt"
	"unsafe"
)

const (
	// MaxDepth is how deep lists, maps and records may nest in one record.
	MaxDepth = 256
	// MaxValues is how many values one record may hold, at all depths together.
	MaxValues = 4_000_000
	// MaxHeld is the most bytes that a reader holds of one record or block, even to reject it.
	MaxHeld = 128 << 20
	// MaxPooled is the most items or bytes that a buffer may have grown to, and still be kept for the next content.
	MaxPooled = 256 << 10
)

// The refusals of a record past MaxDepth or MaxValues.
var (
	ErrTooDeep       = fmt.Errorf("the record nests deeper than the limit of %d levels", MaxDepth)
	ErrTooManyValues = fmt.Errorf("the record holds more than the limit of %d values", MaxValues)
)

// Share returns data as a string, without a copy. The bytes must never change again.
func Share(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }
