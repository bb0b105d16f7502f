package format

import (
	"bytes"
	"encoding/json"

	"github.com/weirflow/weir/internal/nifi"
)

// object is a JSON object that keeps its order, which matters among a component's properties.
type object []member

type member struct {
	key   string
	value any
}

func (o object) withResidue(kept nifi.Residue) object {
	if kept == nil {
		return o
	}
	return append(o, member{residueKey, json.RawMessage(kept)})
}

// MarshalJSON leaves < and & as they are, for people who read a query or a rule in the file.
func (o object) MarshalJSON() ([]byte, error) {
	out := bytes.NewBufferString("{")
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for i, m := range o {
		if i > 0 {
			out.WriteByte(',')
		}
		if err := encoder.Encode(m.key); err != nil {
			return nil, err
		}
		out.WriteByte(':')
		if err := encoder.Encode(m.value); err != nil {
			return nil, err
		}
	}
	return append(out.Bytes(), '}'), nil
}

// writeEach and writeNames give an empty list, and never the null that NiFi would stumble on.
func writeEach[T any](all []T, write func(T) object) []object {
	written := make([]object, len(all))
	for i, each := range all {
		written[i] = write(each)
	}
	return written
}

func writeNames(names []string) []string { return append([]string{}, names...) }
