package debug

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/sdk"
)

// GenerateFlowFile makes FlowFiles of a given text or of random data, to try a flow or to set one off on a schedule.
// Without a schedule it runs once a minute. In a run that ends when idle, it runs once.
type GenerateFlowFile struct {
	// The size of random content.
	Size sdk.Size `prop:"File Size,env" default:"0B"`
	// How many FlowFiles to make each time.
	Batch int `prop:"Batch Size" default:"1" min:"1" max:"1000000"`
	// Whether random content is ASCII text, or any bytes.
	Format string `prop:"Data Format" default:"Text" values:"Binary|Text"`
	// Whether each FlowFile gets random content of its own. Otherwise all have the same, which is quicker.
	Unique bool `prop:"Unique FlowFiles" default:"false"`
	// The content, in place of random data. Its expressions are evaluated once for each batch.
	Text sdk.Expr[string] `prop:"Custom Text,optional" was:"generate-ff-custom-text"`
	// The character set in which the Custom Text is written.
	Charset charset.Charset `prop:"Character Set" was:"character-set" default:"UTF-8"`
	// The value of the attribute mime.type.
	MimeType string `prop:"Mime Type,optional" was:"mime-type"`
	// Each property of your own sets the attribute of that name. It is evaluated once for each batch.
	Attributes sdk.Dynamic[sdk.Expr[string]]

	// Every FlowFile.
	Success sdk.Rel

	seed   [32]byte // of the content that all FlowFiles have
	shared []byte   // that content, unless it is large
}

// maxShared is the most random content that is kept in memory. More is made again from its seed for each FlowFile.
const maxShared = 4 << 20

const maxBatch sdk.Size = 1 << 30

func (p *GenerateFlowFile) custom() bool { return p.Text.String() != "" }

func (p *GenerateFlowFile) Validate() error {
	if !p.custom() {
		if p.Unique && p.Size <= maxShared && p.Size*sdk.Size(p.Batch) > maxBatch {
			return sdk.Invalid("Batch Size", "times the File Size is over %s, the most unique content that is made in memory at once", maxBatch)
		}
		return nil
	}
	if p.Unique || p.Format != "Text" {
		return sdk.Invalid("Custom Text", `needs "Data Format" to be Text and "Unique FlowFiles" to be false`)
	}
	text, _ := p.Text.Constant()
	if _, err := p.Charset.Encode([]byte(text)); err != nil {
		return sdk.Invalid("Custom Text", "cannot be written: %v", err)
	}
	if p.Size != 0 {
		return sdk.Warning("File Size", `has no effect with a "Custom Text"`)
	}
	return nil
}

func (p *GenerateFlowFile) Traits() sdk.Traits { return sdk.Traits{Endless: true, Period: time.Minute} }

func (p *GenerateFlowFile) Open(context.Context, *sdk.Env) (err error) {
	p.seed = newSeed()
	if !p.custom() && !p.Unique && p.Size <= maxShared {
		p.shared = make([]byte, p.Size)
		_, err = io.ReadFull(p.random(p.seed), p.shared)
	}
	return err
}

func (p *GenerateFlowFile) Poll(ctx context.Context, tx *sdk.Tx) error {
	attributes, err := p.attributes()
	if err != nil {
		return err
	}
	fill, err := p.content()
	if err != nil {
		return err
	}
	for range p.Batch {
		f := tx.Create()
		if err := cmp.Or(ctx.Err(), fill(f)); err != nil {
			return fmt.Errorf("make content: %w", err)
		}
		for _, a := range attributes {
			f.Set(a.Name, a.Value)
		}
		f.Route(p.Success)
	}
	return nil
}

func (p *GenerateFlowFile) attributes() (all []sdk.Named[string], err error) {
	for _, a := range p.Attributes {
		value, err := a.Value.Eval(nil)
		if err != nil {
			return nil, err
		}
		all = append(all, sdk.Named[string]{Name: a.Name, Value: value})
	}
	if p.MimeType != "" {
		all = append(all, sdk.Named[string]{Name: "mime.type", Value: p.MimeType})
	}
	return all, nil
}

// content returns what gives each FlowFile of one batch its content.
func (p *GenerateFlowFile) content() (func(*sdk.File) error, error) {
	data := p.shared
	if p.custom() {
		text, err := p.Text.Eval(nil)
		if err != nil {
			return nil, err
		}
		if data, err = p.Charset.Encode([]byte(text)); err != nil {
			return nil, fmt.Errorf("write the Custom Text: %w", err)
		}
	} else if data == nil {
		return p.writeRandom, nil
	}
	return func(f *sdk.File) error {
		f.SetContent(data)
		return nil
	}, nil
}

func (p *GenerateFlowFile) writeRandom(f *sdk.File) error {
	seed := p.seed
	if p.Unique {
		seed = newSeed()
	}
	return f.Write(func(w io.Writer) error {
		_, err := io.CopyN(w, p.random(seed), int64(p.Size))
		return err
	})
}

func (p *GenerateFlowFile) random(seed [32]byte) io.Reader {
	if p.Format == "Text" {
		return asText{rand.NewChaCha8(seed)}
	}
	return rand.NewChaCha8(seed)
}

func newSeed() (seed [32]byte) {
	for i := 0; i < len(seed); i += 8 {
		binary.LittleEndian.PutUint64(seed[i:], rand.Uint64())
	}
	return seed
}

// asText turns random bytes into random text.
type asText struct{ bytes io.Reader }

func (t asText) Read(p []byte) (int, error) {
	const alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz \n"
	n, err := t.bytes.Read(p)
	for i, b := range p[:n] {
		p[i] = alphabet[int(b)%len(alphabet)]
	}
	return n, err
}
