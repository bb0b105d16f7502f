package record

import "context"

// MaxSchemaReference is the most bytes of content that a reference to a schema may take.
const MaxSchemaReference = 1024

// SchemaReferenceReader finds which schema of a registry some content was written with. It is safe for concurrent use.
type SchemaReferenceReader interface {
	// ReadSchemaReference is given the content's attributes, which may be nil, and up to MaxSchemaReference of its first
	// bytes, which it must not change. size is how many of them the reference takes.
	ReadSchemaReference(ctx context.Context, attributes Attributes, head []byte) (id SchemaID, size int, err error)
}

// SchemaReferenceWriter tells the readers of some content which schema it was written with. It is safe for concurrent use.
type SchemaReferenceWriter interface {
	// WriteSchemaReference returns the bytes to put before the content, and the attributes to set. It fails if id lacks a
	// part that it needs.
	WriteSchemaReference(ctx context.Context, id SchemaID) (prefix []byte, attributes []Attribute, err error)
}
