package provenance

import (
	"bytes"
	"strings"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/sdk/record"
)

// Sample is a FlowFile as it was before or after a step.
type Sample struct {
	Attributes []flowfile.Attribute
	// Content is the first MaxContent bytes, of Size in all. It is empty if the content was in a content file.
	Content []byte
	Size    int64
	// Extent is where such content was. The file lasts only while a queued FlowFile needs it.
	Extent *flowfile.Extent
	// Origins is the first MaxOrigins, of OriginCount in all.
	Origins     []record.Origin
	OriginCount int
}

func (s storedSample) detach() *Sample {
	f := s.file
	if f == nil {
		return nil
	}
	sample := &Sample{
		Attributes: f.All(), Content: bytes.Clone(f.Content.Data), Size: s.size, Extent: f.Content.Extent,
		OriginCount: s.origins,
	}
	for i, a := range sample.Attributes {
		sample.Attributes[i] = flowfile.Attribute{Name: strings.Clone(a.Name), Value: strings.Clone(a.Value)}
	}
	for _, origin := range f.Origins {
		sample.Origins = append(sample.Origins, detachOrigin(origin))
	}
	return sample
}

func detachOrigin(o record.Origin) record.Origin {
	o.Stream, o.Key = strings.Clone(o.Stream), bytes.Clone(o.Key)
	return o
}

// storedSample is a FlowFile as a Detail keeps it. file is nil if that side is missing.
type storedSample struct {
	file    *flowfile.FlowFile
	size    int64
	origins int
}

func sampleOf(f *flowfile.FlowFile) storedSample {
	if f == nil {
		return storedSample{}
	}
	return storedSample{f, f.Content.Size(), len(f.Origins)}
}

// cut returns as much of the FlowFile as is stored.
func (s storedSample) cut() flowfile.FlowFile {
	kept := *s.file
	kept.Content.Data, kept.Content.Parsed = kept.Content.Data[:min(len(kept.Content.Data), MaxContent)], nil
	kept.Origins = cutOriginKeys(kept.Origins[:min(len(kept.Origins), MaxOrigins)])
	return kept
}

func (s storedSample) compact() storedSample {
	if s.file != nil {
		s.file = new(s.cut()).Compact()
	}
	return s
}
