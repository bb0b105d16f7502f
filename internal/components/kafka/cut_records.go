package kafka

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// recordLayout is how a record is laid out as a message.
type recordLayout struct {
	// USE_VALUE sends each record as a value. USE_WRAPPER takes the fields key, value and headers from each record.
	Strategy string `prop:"Publish Strategy" was:"publish-strategy" default:"USE_VALUE" values:"USE_VALUE|USE_WRAPPER" when:"Record Reader"`
	// The field that holds each message's key.
	KeyField sdk.Expr[string] `prop:"Message Key Field,optional" was:"message-key-field" when:"Publish Strategy=USE_VALUE"`
	// Writes a key that is itself a record. Without it, the Record Writer does.
	KeyWriter record.WriterService `prop:"Record Key Writer,optional" was:"record-key-writer" when:"Record Reader"`
	// With FROM_RECORD, the topic and partition in a wrapper's metadata field overrule the properties.
	Metadata string `prop:"Record Metadata Strategy" default:"FROM_PROPERTIES" values:"FROM_PROPERTIES|FROM_RECORD|Use Configured Values|Metadata From Record" when:"Publish Strategy=USE_WRAPPER"`
	// What fails when a record cannot be read or written: only the record or, as in NiFi, its whole FlowFile. Without
	// transactions, the records before it may have been sent.
	FailureScope string `prop:"Failure Scope" default:"record" values:"record|flowfile" when:"Record Reader"`
}

// recordCutter sends a message for each record and tombstone.
type recordCutter struct {
	recordLayout
	reader record.ReaderService
	writer record.WriterService
}

func (p *publisher) prepareRecords(reader record.ReaderService, writer record.WriterService, layout recordLayout) error {
	if layout.KeyWriter == nil {
		layout.KeyWriter = writer
	}
	var unused error
	if p.Key.String() != "" && (layout.Strategy == useWrapper || layout.KeyField.String() != "") {
		unused = sdk.Warning("Kafka Key", "has no effect, since keys come from the records")
	}
	return errors.Join(p.prepare(&recordCutter{layout, reader, writer}), unused)
}

// recordCut is the work on one FlowFile.
type recordCut struct {
	*recordCutter
	*envelope
	file     *sdk.File
	keyField string
	// ownKeys says that messages keep the keys of their source, without which a tombstone would delete nothing.
	ownKeys bool
	schema  func() (*record.Schema, error)
	buffer  bytes.Buffer
}

func (c *recordCutter) cut(f *sdk.File, e *envelope) error {
	keyField, err := c.KeyField.Eval(f)
	if err != nil {
		return err
	}
	records, err := f.ReadRecords(e.ctx, c.reader)
	if err != nil {
		return fmt.Errorf("read the records: %w", err)
	}
	defer records.Close() //nolint:errcheck // it only read
	v := &recordCut{recordCutter: c, envelope: e, file: f, keyField: keyField, schema: sync.OnceValues(records.Schema)}
	v.ownKeys = c.Strategy == useValue && keyField == "" && e.Key.String() == "" && e.KeyEncoding != noKey && !rekeyed(f)

	for n := 1; ; n++ {
		r, err := records.Next()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF tells of content that was cut short
			return nil
		}
		if err == nil {
			err = v.send(r)
		}
		if err != nil {
			if err := v.reject(r, fmt.Errorf("record %d: %w", n, err)); err != nil {
				return err
			}
		}
	}
}

// rekeyed tells whether kafka.key is a step's choice, and not just the key of the source as a consumer wrote it.
func rekeyed(f *sdk.File) bool {
	text, set := f.Lookup(attrKey)
	origins := f.Origins()
	if !set || len(origins) == 0 {
		return set
	}
	key := origins[0].Key
	return text != string(bytes.Runes(key)) && !strings.EqualFold(text, hex.EncodeToString(key))
}

// reject sets a record aside if the fault is its own, and otherwise returns the fault.
func (v *recordCut) reject(r record.Record, fault error) (err error) {
	bad, _ := errors.AsType[*record.BadError](fault)
	_, unfit := errors.AsType[unfitError](fault)
	if bad == nil && !unfit || v.OnFailure == "Rollback" || v.FailureScope == "flowfile" {
		return fault
	}
	var content []byte
	if bad != nil {
		content = bad.Content
	}
	if content == nil && r.Schema != nil {
		if content, err = v.reader.Excerpt(v.ctx, v.file.Input(), r); err != nil {
			return errors.Join(fault, err)
		}
	}
	v.shipment.rejected = append(v.shipment.rejected, rejection{content, r.Origin, fault})
	return nil
}

func (v *recordCut) send(r record.Record) (err error) {
	m := v.message(nil)
	if v.ownKeys && r.Origin != nil {
		m.Key = r.Origin.Key
	}
	switch {
	case r.Tombstone() && (!v.ownKeys || v.path != nil): // a path finds nothing in it to tell its partition
		v.shipment.skipped++
		return nil
	case r.Tombstone():
	case v.Strategy == useWrapper:
		err = v.unwrap(r, m)
	default:
		err = v.fill(r, m)
	}
	if err == nil && v.path != nil {
		err = v.hashRecord(r)
	}
	if err != nil {
		return err
	}
	return v.post(m)
}

func (v *recordCut) fill(r record.Record, m *outgoing) (err error) {
	if v.keyField != "" {
		key, _ := r.Get(v.keyField)
		if m.Key, err = v.bytesOf(key, v.KeyWriter); err != nil {
			return fmt.Errorf("write the key: %w", err)
		}
	}
	var attributes []record.Attribute
	if m.Value, attributes, err = v.write(r, v.writer, v.schema); err != nil {
		return err
	}
	for _, a := range attributes { // such as the schema's name
		if v.headerNames.matches(a.Name) {
			if m.Headers, err = v.withHeader(m.Headers, a.Name, a.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

// write returns one record as content of its own.
func (v *recordCut) write(r record.Record, service record.WriterService, schema func() (*record.Schema, error)) ([]byte, []record.Attribute, error) {
	v.buffer.Reset()
	writer, err := service.NewWriter(v.ctx, record.Output{To: &v.buffer, Attributes: v.file, Schema: schema, Single: true})
	if err != nil {
		return nil, nil, err
	}
	err = writer.Write(r)
	attributes, closeErr := writer.Close()
	if errors.Is(err, record.ErrSchemaChanged) {
		err = unfitError{err}
	}
	return append([]byte{}, v.buffer.Bytes()...), attributes, errors.Join(err, closeErr)
}
