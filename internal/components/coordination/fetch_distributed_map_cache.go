package coordination

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/sdk"
)

// FetchDistributedMapCache puts a value from a cache in the content, or values in attributes.
type FetchDistributedMapCache struct {
	// The key, or several with commas between them.
	Key sdk.Expr[string] `prop:"Cache Entry Identifier" default:"${hash.value}"`
	cacheChoice
	// The attribute that gets the value, in place of the content. With several keys, each adds a dot and itself to this name.
	Attribute sdk.Expr[string] `prop:"Put Cache Value In Attribute,optional"`
	// The most characters in that attribute. The rest is left out.
	Longest int `prop:"Max Length To Put In Attribute" default:"256" min:"1"`
	// The character set of a value that goes into an attribute.
	Charset charset.Charset `prop:"Character Set" default:"UTF-8"`

	// FlowFiles whose keys all have a value.
	Success sdk.Rel
	// FlowFiles with a key that has none.
	NotFound sdk.Rel `rel:"not-found"`
	// FlowFiles without a key.
	Failure sdk.Rel
}

func (p *FetchDistributedMapCache) Validate() error {
	if list, constant := p.Key.Constant(); constant && !p.Attribute.IsSet() && strings.Contains(list, ",") {
		return sdk.Invalid("Cache Entry Identifier", "has several keys, which needs Put Cache Value In Attribute")
	}
	return nil
}

func (p *FetchDistributedMapCache) Traits() sdk.Traits { return sdk.Traits{OneWorker: !p.isOutside()} }

func (p *FetchDistributedMapCache) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	keys, err := p.keys(f)
	if err != nil {
		return p.Failure, err
	}
	cache, err := p.entries(ctx, f.Tx())
	if err != nil {
		return p.Failure, err
	}
	name, err := p.Attribute.Eval(f)
	if err != nil {
		return p.Failure, err
	} else if name == "" && p.Attribute.IsSet() {
		return p.Failure, errors.New("the name in Put Cache Value In Attribute is empty")
	}
	to := p.Success
	for _, key := range keys {
		value, err := cache.get(ctx, key)
		switch {
		case err != nil:
		case len(value) == 0:
			to = p.NotFound
		case name == "":
			f.SetContent(value)
		case len(keys) == 1:
			err = p.set(f, name, value)
		default:
			err = p.set(f, name+"."+key, value)
		}
		if err != nil {
			return p.Failure, err
		}
	}
	return to, nil
}

// keys leaves a single key as it is, with its spaces, since that is how it was stored.
func (p *FetchDistributedMapCache) keys(f *sdk.File) ([]string, error) {
	list, err := keyOf(f, p.Key, "Cache Entry Identifier")
	if err != nil {
		return nil, err
	}
	keys := strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
	for i := range keys {
		keys[i] = strings.TrimSpace(keys[i])
	}
	switch {
	case len(keys) == 0 || slices.Contains(keys, ""):
		return nil, errors.New("one of the keys in the Cache Entry Identifier is empty")
	case len(keys) == 1:
		return []string{list}, nil
	case !p.Attribute.IsSet():
		return nil, errors.New("the Cache Entry Identifier has several keys, which needs Put Cache Value In Attribute")
	}
	return keys, nil
}

func (p *FetchDistributedMapCache) set(f *sdk.File, name string, value []byte) error {
	text, err := p.Charset.Decode(value)
	characters := bytes.Runes(text[:min(len(text), 4*min(p.Longest, len(text)))])
	f.Set(name, string(characters[:min(len(characters), p.Longest)]))
	return err
}
