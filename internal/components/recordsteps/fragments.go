package recordsteps

import (
	"strconv"

	"github.com/google/uuid"

	"github.com/weirflow/weir/internal/kit/fragment"
	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// finish closes a part and tells whether it holds anything. One that does not is dropped.
func finish(part *recordstep.Output) (kept bool, err error) {
	if part.Written == 0 {
		part.File.Drop()
		return false, nil
	}
	return true, part.Close()
}

// routeFragments numbers the parts of a FlowFile and sends them on. It returns the attributes that they share with it.
func routeFragments(whole *sdk.File, parts []*sdk.File, to sdk.Rel) []record.Attribute {
	shared := []record.Attribute{
		{Name: fragment.ID, Value: uuid.NewString()},
		{Name: fragment.Count, Value: strconv.Itoa(len(parts))},
		{Name: fragment.Filename, Value: whole.Get("filename")},
	}
	for i, part := range parts {
		part.SetAll(shared)
		part.Set(fragment.Index, strconv.Itoa(i))
		part.Route(to)
	}
	return shared[:2]
}
