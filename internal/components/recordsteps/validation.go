package recordsteps

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

const (
	// maxDetails bounds the faults that are kept for the details of one FlowFile.
	maxDetails = 1000
	// maxMisfits bounds the invalid records that leave one by one.
	maxMisfits = 10_000
)

// validation is the work on one FlowFile.
type validation struct {
	*ValidateRecord
	pass          *recordstep.Pass
	source        *asWritten
	findSchema    func() (*record.Schema, error)
	detailsName   string
	detailsLength int

	// These wait for the first record, since content that carries only tombstones may name no schema.
	wanted, readers *record.Schema
	// This waits for the first null in an array or a map.
	requiredElements map[*record.Type]bool

	judge          judge
	valid, invalid *recordstep.Output
	misfits        []*sdk.File
	details        []string
	told           map[string]bool // the places of the faults in details
}

func (v *validation) run() error {
	invalidWriter := v.InvalidWriter
	if invalidWriter == nil {
		invalidWriter = v.Writer
	}
	v.valid = v.pass.Output(v.Writer, sync.OnceValues(v.validSchema))
	v.invalid = v.pass.Output(invalidWriter, sync.OnceValues(v.invalidSchema))
	if err := v.pass.Each(v.sort); err != nil {
		return err
	}
	anyValid, err := finish(v.valid)
	if err != nil {
		return err
	}
	anyInvalid, err := finish(v.invalid)
	if err != nil {
		return err
	}
	if anyValid {
		v.valid.File.Route(v.Valid)
	}
	if anyInvalid {
		v.explain(v.invalid.File, strings.Join(v.details, "; "))
		v.invalid.File.Route(v.Invalid)
	}
	for _, f := range v.misfits {
		f.Route(v.Invalid)
	}
	return nil
}

func (v *validation) loadSchemas() (err error) {
	if v.wanted != nil {
		return nil
	}
	wanted, err := v.findSchema()
	if err == nil && (wanted == nil || v.Force) {
		v.readers, err = v.pass.Schema()
	}
	if v.wanted = wanted; wanted == nil {
		v.wanted = v.readers
	}
	return err
}

// check returns r in the schema's types. Its faults, if any, are left in j.
func (v *validation) check(j *judge, r record.Record) (record.Record, error) {
	if err := v.loadSchemas(); err != nil {
		return r, err
	}
	if j.required == nil {
		j.required = v.required
	}
	if j.convert = v.source.convert; v.Force {
		r = j.examine(r, v.readers, rules{allowExtra: true})
	}
	return j.examine(r, v.wanted, rules{strict: v.Strict, allowExtra: v.AllowExtra}), nil
}

// required asks the schema's Avro text. One without any, such as an inferred one, forbids no null.
func (v *validation) required(element *record.Type) bool {
	if v.requiredElements == nil && v.wanted.Avro != "" {
		v.requiredElements = map[*record.Type]bool{}
		if compiled, err := v.texts.Get(v.wanted.Avro); err == nil {
			v.requiredElements = compiled.RequiredElements(v.wanted)
		}
	}
	return v.requiredElements[element]
}

func (v *validation) sort(r record.Record) error {
	if r.Tombstone() {
		return v.valid.Write(r)
	}
	if content, reason, ok := misfit(r); ok {
		return v.setAside(content, r.Origin, reason)
	}
	typed, err := v.check(&v.judge, r)
	if err != nil {
		return err
	}
	faults := v.judge.faults
	if len(faults) == 0 {
		return v.writeValid(typed)
	}
	if err := v.invalid.Write(r); err != nil {
		return fmt.Errorf("%v, and the writer for invalid records refuses it: %w", faults[0], err)
	}
	v.note(faults)
	return nil
}

// writeValid puts a record without extra fields in the schema itself, so that a writer can name that.
func (v *validation) writeValid(r record.Record) error {
	if r.Schema == v.wanted || v.judge.extra || !declared(v.wanted) {
		return v.valid.Write(r)
	}
	conformed, err := isoTimes.Conform(r, v.wanted, make([]record.Value, len(v.wanted.Fields)))
	if err != nil {
		return recordstep.Bad(err)
	}
	if r.JSON != nil && convert.EqualRecords(&r, &conformed) {
		conformed.JSON = r.JSON
	}
	return v.valid.Write(conformed)
}

// note keeps the first fault of each place.
func (v *validation) note(faults []fault) {
	if v.told == nil {
		v.told = map[string]bool{}
	}
	for _, f := range faults {
		if place := f.kind + f.path; v.detailsName != "" && len(v.details) < maxDetails && !v.told[place] {
			v.told[place] = true
			v.details = append(v.details, fmt.Sprintf("record %d: %v", v.invalid.Written, f))
		}
	}
}

func (v *validation) explain(f *sdk.File, details string) {
	if runes := []rune(details); v.detailsName != "" {
		f.Set(v.detailsName, string(runes[:min(len(runes), v.detailsLength)]))
	}
}

// setAside makes a FlowFile of a record that no writer can be given, in the format that it came in.
func (v *validation) setAside(content []byte, origin *record.Origin, reason string) error {
	if len(v.misfits) == maxMisfits {
		return fmt.Errorf("more than %d records do not fit the reader's schema; the last: %s", maxMisfits, reason)
	}
	f := v.pass.Fork()
	f.SetContent(bytes.Clone(content))
	if f.SetOrigins(nil); origin != nil {
		f.SetOrigins([]record.Origin{*origin})
	}
	f.Set(attrRecordCount, "1")
	v.explain(f, reason)
	v.misfits = append(v.misfits, f)
	return nil
}

// validSchema is the one that records must fit, widened by any extra fields that they may have.
func (v *validation) validSchema() (*record.Schema, error) {
	if err := v.loadSchemas(); err != nil {
		return nil, err
	}
	if !declared(v.wanted) || !v.AllowExtra {
		return v.wanted, nil
	}
	var j judge
	return v.pass.SchemaAfter(func(dst []record.Record, r record.Record) ([]record.Record, error) {
		dst = append(dst, record.Record{Schema: v.wanted})
		typed, err := v.check(&j, r)
		if len(j.faults) == 0 && j.extra && r.Schema != misfitSchema {
			dst = append(dst, typed)
		}
		return dst, err
	})()
}

// invalidSchema holds the invalid records as they are.
func (v *validation) invalidSchema() (*record.Schema, error) {
	var j judge
	return v.pass.SchemaAfter(func(dst []record.Record, r record.Record) ([]record.Record, error) {
		_, err := v.check(&j, r)
		if len(j.faults) > 0 && r.Schema != misfitSchema {
			dst = append(dst, unenforced(r))
		}
		return dst, err
	})()
}

// unenforced has r described by its values, since what its schema declares may be the very thing that it breaks.
func unenforced(r record.Record) record.Record {
	r.Schema = &record.Schema{Fields: r.Schema.Fields}
	return r
}
