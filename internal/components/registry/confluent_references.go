package registry

import "github.com/weirflow/weir/internal/kit/schemas"

// ConfluentEncodedSchemaReferenceReader reads which schema a message has from its first five bytes, as Confluent's
// serializers write them: a zero, and the schema's id.
//
// Give it to a record reader whose Schema Access Strategy is schema-reference-reader. The strategy confluent-encoded
// does the same without a service.
type ConfluentEncodedSchemaReferenceReader struct{ schemas.ConfluentReader }

// ConfluentEncodedSchemaReferenceWriter starts content with the five bytes that Confluent's deserializers expect: a
// zero, and the schema's id. The schema must come from a registry; none is ever registered.
//
// Give it to a record writer whose Schema Write Strategy is schema-reference-writer. The strategy confluent-encoded
// does the same without a service.
type ConfluentEncodedSchemaReferenceWriter struct{ schemas.ConfluentWriter }
