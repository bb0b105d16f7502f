package schemas

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weirflow/weir/sdk/record"
)

const hortonworksForm = "Hortonworks'"

// The protocol versions of Hortonworks' references. In content, that byte is followed by numbers, high byte first.
const (
	nameAndVersion = 1 // the name's id in 64 bits, and the version in 32
	longVersionID  = 2 // the version's id in 64 bits
	shortVersionID = 3 // the version's id in 32 bits
)

var hortonworksSizes = [...]int{nameAndVersion: 13, longVersionID: 9, shortVersionID: 5}

const (
	attrProtocol  = "schema.protocol.version"
	attrNameID    = "schema.identifier"
	attrVersionID = "schema.version.id"
	attrVersion   = "schema.version"
	attrBranch    = "schema.branch"
)

// hortonworksPrefix is a reference at the start of the content. It reads every protocol version, and writes one.
type hortonworksPrefix struct {
	numeric
	protocol int
}

func (hortonworksPrefix) ReadSchemaReference(_ context.Context, _ record.Attributes, head []byte) (id record.SchemaID, size int, err error) {
	if len(head) == 0 || head[0] < nameAndVersion || head[0] > shortVersionID {
		return id, 0, unframed(hortonworksForm, "1, 2 or 3", head)
	}
	if size = hortonworksSizes[head[0]]; len(head) < size {
		return id, 0, cutShort(hortonworksForm, size, head)
	}
	switch head[0] {
	case nameAndVersion:
		id.NameNumber, id.Version = int64(binary.BigEndian.Uint64(head[1:])), int(int32(binary.BigEndian.Uint32(head[9:])))
		return id, size, positive(id.NameNumber, int64(id.Version))
	case longVersionID:
		id.Number = int64(binary.BigEndian.Uint64(head[1:]))
	default:
		id.Number = int64(int32(binary.BigEndian.Uint32(head[1:])))
	}
	return id, size, positive(id.Number)
}

func (h hortonworksPrefix) WriteSchemaReference(_ context.Context, id record.SchemaID) ([]byte, []record.Attribute, error) {
	if err := checkHortonworks(h.protocol, id); err != nil {
		return nil, nil, err
	}
	switch order := binary.BigEndian; {
	case h.protocol == nameAndVersion:
		return order.AppendUint32(order.AppendUint64([]byte{nameAndVersion}, uint64(id.NameNumber)), uint32(id.Version)), nil, nil
	case h.protocol == longVersionID || id.Number > math.MaxInt32: // as Hortonworks' own serializer does
		return order.AppendUint64([]byte{longVersionID}, uint64(id.Number)), nil, nil
	default:
		return order.AppendUint32([]byte{shortVersionID}, uint32(id.Number)), nil, nil
	}
}

// hortonworksLabels is the same reference in attributes.
type hortonworksLabels struct {
	numeric
	protocol int
}

func (hortonworksLabels) ReadSchemaReference(_ context.Context, attributes record.Attributes, _ []byte) (id record.SchemaID, _ int, err error) {
	protocol, err := numberIn(attributes, attrProtocol, shortVersionID)
	switch {
	case err != nil:
	case protocol == nameAndVersion:
		version, versionErr := numberIn(attributes, attrVersion, math.MaxInt32)
		id.NameNumber, err = numberIn(attributes, attrNameID, math.MaxInt64)
		id.Version, err = int(version), errors.Join(err, versionErr)
	default:
		id.Number, err = numberIn(attributes, attrVersionID, math.MaxInt64)
	}
	return id, 0, err
}

func numberIn(attributes record.Attributes, name string, most int64) (int64, error) {
	text := strings.TrimSpace(attribute(attributes, name))
	if text == "" {
		return 0, fmt.Errorf("there is no schema, since the attribute %s is not set", name)
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 1 || n > most {
		return 0, fmt.Errorf("the attribute %s is %.40q, which is not a whole number from 1 to %d", name, text, most)
	}
	return n, nil
}

func (h hortonworksLabels) WriteSchemaReference(_ context.Context, id record.SchemaID) ([]byte, []record.Attribute, error) {
	if err := checkHortonworks(h.protocol, id); err != nil {
		return nil, nil, err
	}
	attributes := []record.Attribute{numberAttribute(attrProtocol, int64(h.protocol))}
	if h.protocol == nameAndVersion {
		attributes = append(attributes, numberAttribute(attrNameID, id.NameNumber), numberAttribute(attrVersion, int64(id.Version)))
	} else {
		attributes = append(attributes, numberAttribute(attrVersionID, id.Number))
	}
	if id.Branch != "" {
		attributes = append(attributes, record.Attribute{Name: attrBranch, Value: id.Branch})
	}
	return nil, attributes, nil
}

func numberAttribute(name string, n int64) record.Attribute {
	return record.Attribute{Name: name, Value: strconv.FormatInt(n, 10)}
}

// checkHortonworks tells whether id has the parts that a protocol version writes.
func checkHortonworks(protocol int, id record.SchemaID) error {
	switch {
	case protocol == nameAndVersion && id.NameNumber > 0 && id.Version > 0, protocol != nameAndVersion && id.Number > 0:
		return nil
	case id.Number > 0:
		return errors.New("the schema's registry has no ids for names, which protocol version 1 needs; set schema-protocol-version to 3")
	}
	return errUnregistered
}
