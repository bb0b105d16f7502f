package formats

import "github.com/weirflow/weir/sdk/record"

// Unconformed is a reader that can give records as the content has them, for a step that judges them itself.
type Unconformed interface {
	// AsWritten is called before the first record, and its result takes the reader's place. That keeps the fields which
	// the reader's schema lacks, and the values which do not fit it. Its Schema is still the reader's.
	//
	// convert reads a value as a type by the reader's own rules, such as its date formats.
	AsWritten() (reader record.Reader, convert func(record.Value, *record.Type) (record.Value, error))
}

// TextKeeper is a reader service whose records may keep their JSON text although their values were converted.
type TextKeeper interface{ KeepsText() bool }

// KeepsText tells whether a step that passes records on in their schema's types must clear their text.
func KeepsText(service record.ReaderService) bool {
	keeper, ok := service.(TextKeeper)
	return ok && keeper.KeepsText()
}
