package merge

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/sdk"
)

// avroFile joins container files block by block, without decoding their records.
type avroFile struct {
	strategy string
	first    *avro.Container
	counts   []int
}

func (a *avroFile) add(f *sdk.File) error {
	if f.Size() == 0 {
		a.counts = append(a.counts, 0)
		return nil
	}
	container, err := avro.Inspect(f.Input())
	if err != nil {
		return err
	}
	if a.first == nil {
		a.first = container
	}
	if !a.first.SameSchema(container) {
		return errors.New(`its Avro schema is not that of the first file in its bin; set a "Correlation Attribute Name" that tells them apart, or use MergeRecord`)
	}
	if err := a.checkMetadata(container.Metadata); err != nil {
		return err
	}
	a.counts = append(a.counts, container.Records)
	return nil
}

func (a *avroFile) checkMetadata(metadata map[string]string) error {
	strict := a.strategy == "Do Not Merge Uncommon Metadata"
	if !strict && a.strategy != "Keep Only Common Metadata" {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if first, shared := a.first.Metadata[key]; shared && first != metadata[key] || !shared && strict {
			return fmt.Errorf(`its Avro metadata %.100q is not that of the first file in its bin, and "Metadata Strategy" is %s`, key, a.strategy)
		}
	}
	return nil
}

func (a *avroFile) write(merged *sdk.File, parts []*sdk.File) error {
	if a.first == nil {
		return nil
	}
	if a.strategy == "Ignore Metadata" {
		a.first.Metadata = nil
	}
	return merged.Write(func(w io.Writer) error {
		err := a.first.WriteHeader(w)
		for _, f := range parts {
			if err == nil && f.Size() > 0 {
				err = a.first.CopyBlocks(w, f.Input())
			}
		}
		return err
	})
}

func (a *avroFile) records(i int, _ *sdk.File) (int, bool) { return a.counts[i], true }

func (*avroFile) describe([]*sdk.File) (mimeType, extension string) {
	return "application/avro-binary", ""
}
