package json

import "github.com/weirflow/weir/sdk/record"

// AsWritten implements formats.Unconformed.
func (r *reader) AsWritten() (record.Reader, func(record.Value, *record.Type) (record.Value, error)) {
	r.scanner.builder.declared = nil
	return r, r.owner.options.Formats.To
}
