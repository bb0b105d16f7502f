package wire

import (
	"context"

	"github.com/weirflow/weir/sdk/record"
)

type registryStandIn struct{ *Service }

func (s registryStandIn) Schema(ctx context.Context, id record.SchemaID) (schema *record.Schema, err error) {
	err = s.call(ctx, opFindSchema, nil, func(w *Writer) { writeSchemaID(w, id) },
		func(t *Talk, answer *Reader) { schema = (&recordReader{known: &t.link.schemas}).schema(answer) })
	return schema, err
}

func serveRegistry(service record.SchemaRegistry, t *Talk, in *Reader, out *Writer) error {
	schema, err := service.Schema(t.ctx, readSchemaID(in))
	new(recordWriter).schema(out, schema)
	return err
}

type lookupStandIn struct{ *Service }

func (s lookupStandIn) RequiredKeys() []string { return s.Keys }

func (s lookupStandIn) Lookup(ctx context.Context, coordinates []record.Entry, attributes record.Attributes) (value record.Value, found bool, err error) {
	err = s.call(ctx, opLookup, &lender{attributes: attributes},
		func(w *Writer) { new(recordWriter).entries(w.Bool(attributes != nil), coordinates) },
		func(t *Talk, answer *Reader) {
			found, value = answer.Bool(), (&recordReader{known: &t.link.schemas}).value(answer, 0)
		})
	return value, found, err
}

func serveLookup(service record.LookupService, t *Talk, in *Reader, out *Writer) error {
	attributes, coordinates := readAttributes(t, in), (&recordReader{known: &t.link.schemas}).entries(in, 0)
	if in.err != nil {
		return in.err
	}
	value, found, err := service.Lookup(t.ctx, coordinates, attributes)
	new(recordWriter).value(out.Bool(found), value)
	return err
}

type referenceReaderStandIn struct{ *Service }

func (s referenceReaderStandIn) ReadSchemaReference(ctx context.Context, attributes record.Attributes, head []byte) (id record.SchemaID, size int, err error) {
	err = s.call(ctx, opReadReference, &lender{attributes: attributes}, func(w *Writer) { w.Bool(attributes != nil).Bytes(head) },
		func(_ *Talk, answer *Reader) { id, size = readSchemaID(answer), int(answer.Int()) })
	return id, size, err
}

func serveReferenceReader(service record.SchemaReferenceReader, t *Talk, in *Reader, out *Writer) error {
	id, size, err := service.ReadSchemaReference(t.ctx, readAttributes(t, in), in.Bytes())
	writeSchemaID(out, id).Int(int64(size))
	return err
}

type referenceWriterStandIn struct{ *Service }

func (s referenceWriterStandIn) WriteSchemaReference(ctx context.Context, id record.SchemaID) (prefix []byte, attributes []record.Attribute, err error) {
	err = s.call(ctx, opWriteReference, nil, func(w *Writer) { writeSchemaID(w, id) },
		func(_ *Talk, answer *Reader) { prefix, attributes = answer.Bytes(), readAttributeList(answer) })
	return prefix, attributes, err
}

func serveReferenceWriter(service record.SchemaReferenceWriter, t *Talk, in *Reader, out *Writer) error {
	prefix, attributes, err := service.WriteSchemaReference(t.ctx, readSchemaID(in))
	writeAttributeList(out.Bytes(prefix), attributes)
	return err
}
