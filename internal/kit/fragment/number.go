package fragment

import (
	"strconv"

	"github.com/google/uuid"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// Number marks parts as the fragments of whole, counting from 1. filename is what their merge is to be called.
func Number(whole *sdk.File, parts []*sdk.File, filename string) {
	shared := []record.Attribute{{Name: ID, Value: uuid.NewString()}, {Name: Count, Value: strconv.Itoa(len(parts))}, {Name: Filename, Value: filename}}
	for i, part := range parts {
		part.SetAll(shared)
		part.Set(Index, strconv.Itoa(i+1))
	}
	whole.SetAll(shared[:2])
}
