package recordsteps

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// maxPartitions bounds memory, since the writers of all partitions are open at once.
const maxPartitions = 10_000

// partitioner sorts the records of one FlowFile.
type partitioner struct {
	pass   *recordstep.Pass
	writer record.WriterService
	paths  []sdk.Named[recordpath.Path]

	all      []*partition // in the order that they leave
	byValues map[string]*partition
	// deleted has only the keys that a tombstone of the FlowFile names.
	deleted map[messageKey]*history

	identity   []byte
	fields     []recordpath.Field
	attributes []record.Value // for each path, what the last record would give its attribute
}

type partition struct {
	*recordstep.Output
	place      int
	attributes []record.Attribute
}

type messageKey struct{ stream, key string }

// history holds the places of the last partitions with a key's tombstone, and with anything of that key.
type history struct{ tombstone, anything int }

func newPartitioner(pass *recordstep.Pass, writer record.WriterService, paths []sdk.Named[recordpath.Path], origins []record.Origin) *partitioner {
	p := &partitioner{
		pass: pass, writer: writer, paths: paths, byValues: map[string]*partition{}, attributes: make([]record.Value, len(paths)),
	}
	for i := range origins {
		if !origins[i].Delete {
			continue
		}
		if p.deleted == nil {
			p.deleted = map[messageKey]*history{}
			p.open() // for the tombstones that follow no record, so at place 0
		}
		p.deleted[keyOf(&origins[i])] = new(history)
	}
	return p
}

func keyOf(origin *record.Origin) messageKey { return messageKey{origin.Stream, string(origin.Key)} }

func (p *partitioner) open() *partition {
	opened := &partition{Output: p.pass.Output(p.writer, p.pass.Schema), place: len(p.all)}
	p.all = append(p.all, opened)
	return opened
}

func (p *partitioner) add(r record.Record) error {
	past := new(history)
	if p.deleted != nil && r.Origin != nil {
		if known := p.deleted[keyOf(r.Origin)]; known != nil {
			past = known
		}
	}
	if r.Tombstone() {
		past.tombstone = past.anything
		return p.all[past.anything].Write(r)
	}
	if err := p.identify(r); err != nil {
		return recordstep.Bad(err)
	}
	to := p.byValues[string(p.identity)]
	// A partition that leaves before the key's tombstone goes on in a new FlowFile, or that would delete this record.
	if to == nil || to.place < past.tombstone {
		if len(p.all) >= maxPartitions+min(len(p.deleted), 1) {
			return fmt.Errorf("there are more than the limit of %d partitions; split the FlowFile first", maxPartitions)
		}
		to = p.open()
		to.attributes, p.byValues[string(p.identity)] = p.describe(), to
	}
	past.anything = max(past.anything, to.place)
	return to.Write(r)
}

// identify spells out what the paths select in r. Values that read alike, such as 7 and "7", are one partition.
func (p *partitioner) identify(r record.Record) (err error) {
	p.identity = p.identity[:0]
	for i := range p.paths {
		path := &p.paths[i]
		if p.fields, err = path.Value.Select(p.fields[:0], r); err != nil {
			return fmt.Errorf("evaluate %q: %w", path.Name, err)
		}
		if p.attributes[i] = (record.Value{}); len(p.fields) == 1 && isPlain(p.fields[0].Value) {
			p.attributes[i] = p.fields[0].Value
		}
		for j := range p.fields {
			if p.identity, err = appendIdentity(p.identity, p.fields[j].Value); err != nil {
				return fmt.Errorf("evaluate %q: %w", path.Name, err)
			}
		}
		p.identity = binary.BigEndian.AppendUint32(p.identity, uint32(len(p.fields)))
	}
	return nil
}

// appendIdentity ends each value with its length, so that no two lists of values are spelled alike.
func appendIdentity(dst []byte, v record.Value) (_ []byte, err error) {
	start, class := len(dst), byte(v.Kind())
	if isPlain(v) {
		class = byte(record.KindString)
	}
	if v.Kind() == record.KindBytes {
		dst = append(dst, v.Bytes()...)
	} else {
		dst, err = isoTimes.AppendText(dst, v)
	}
	return append(binary.BigEndian.AppendUint32(dst, uint32(len(dst)-start)), class), err
}

func isPlain(v record.Value) bool {
	switch v.Kind() {
	case record.KindNull, record.KindBytes, record.KindArray, record.KindMap, record.KindRecord:
		return false
	default:
		return true
	}
}

// describe returns the attributes for the record that was identified last.
func (p *partitioner) describe() (attributes []record.Attribute) {
	for i, v := range p.attributes {
		if text, err := forExpressions.Text(v); err == nil && v.Kind() != record.KindNull {
			attributes = append(attributes, record.Attribute{Name: p.paths[i].Name, Value: strings.Clone(text)})
		}
	}
	return attributes
}

func (p *partitioner) close() (parts []*sdk.File, err error) {
	for _, each := range p.all {
		kept, err := finish(each.Output)
		if err != nil {
			return nil, err
		}
		if kept {
			for _, a := range each.attributes {
				each.File.Set(a.Name, a.Value)
			}
			parts = append(parts, each.File)
		}
	}
	return parts, nil
}
