package recordsteps

import (
	"strconv"

	"github.com/google/uuid"

	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

const (
	attrFragmentID       = "fragment.identifier"
	attrFragmentIndex    = "fragment.index"
	attrFragmentCount    = "fragment.count"
	attrOriginalFilename = "segment.original.filename"
)

// newPart starts an output that takes some of the input's records.
func newPart(pass *recordstep.Pass, writer record.WriterService, schema func() (*record.Schema, error)) *recordstep.Output {
	part := pass.Output(writer, schema)
	part.File.SetOrigins(nil) // or each part would make room for the origins of all
	return part
}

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
		{Name: attrFragmentID, Value: uuid.NewString()},
		{Name: attrFragmentCount, Value: strconv.Itoa(len(parts))},
		{Name: attrOriginalFilename, Value: whole.Get("filename")},
	}
	for i, part := range parts {
		part.SetAll(shared)
		part.Set(attrFragmentIndex, strconv.Itoa(i))
		part.Route(to)
	}
	return shared[:2]
}
