package mqtt

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// maxJoined is the most messages in one FlowFile, as in NiFi.
const maxJoined = 10_000

// pack makes FlowFiles of messages. An error is no message's own.
func (p *ConsumeMQTT) pack(ctx context.Context, tx *sdk.Tx, messages []*message) error {
	for run := range slices.Chunk(messages, maxJoined) {
		switch {
		case p.Reader != nil:
			if err := p.packRecords(ctx, tx, run); err != nil {
				return err
			}
		case p.Demarcator != "":
			payloads := make([][]byte, len(run))
			for i, m := range run {
				payloads[i] = m.payload
			}
			p.joined(tx, bytes.Join(payloads, []byte(p.Demarcator))).Route(p.Message)
		default:
			for _, m := range run {
				p.single(tx, m).Route(p.Message)
			}
		}
	}
	return nil
}

func (p *ConsumeMQTT) joined(tx *sdk.Tx, content []byte) *sdk.File {
	f := tx.Receive(p.label+"/"+p.wanted.Filter, content)
	f.Set("mqtt.broker", p.label)
	return f
}

func (p *ConsumeMQTT) single(tx *sdk.Tx, m *message) *sdk.File {
	f := tx.Receive(p.label+"/"+m.topic, m.payload)
	f.Set("mqtt.broker", p.label)
	f.Set("mqtt.topic", m.topic)
	for i, segment := range strings.Split(m.topic, "/") {
		f.Set("mqtt.topic.segment."+strconv.Itoa(i), segment)
	}
	f.Set("mqtt.qos", strconv.Itoa(int(m.qos)))
	f.Set("mqtt.isDuplicate", strconv.FormatBool(m.duplicate))
	f.Set("mqtt.isRetained", strconv.FormatBool(m.retained))
	return f
}

// parsed is a message as records.
type parsed struct {
	*message
	records []record.Record
	schema  func() (*record.Schema, error)
	err     error
}

func (p *ConsumeMQTT) packRecords(ctx context.Context, tx *sdk.Tx, messages []*message) error {
	var run []parsed
	wide := widener{}
	reject := func(m parsed, err error) error {
		if sdk.IsTransient(err) || sdk.IsHalt(err) {
			return err
		}
		f := p.single(tx, m.message)
		f.Route(p.ParseFailure)
		f.Fail(err)
		return nil
	}
	for _, m := range messages {
		switch each := p.parse(ctx, m, wide); {
		case each.err != nil:
			if err := reject(each, each.err); err != nil {
				return err
			}
		case len(each.records) == 0:
			tx.Count("empty messages", 1)
		default:
			run = append(run, each)
		}
	}
	for len(run) > 0 {
		// A writer cannot take records back, so the messages before one that does not fit are written again without it.
		out, fit, err := p.write(ctx, run)
		if err != nil && fit > 0 {
			out, fit, err = p.write(ctx, run[:fit])
		}
		if err == nil {
			out.into(p.joined(tx, nil)).Route(p.Message)
			tx.Count(sdk.CountRecords, int64(out.count))
			run = run[fit:]
		} else if err := reject(run[0], err); err != nil {
			return err
		} else {
			run = run[1:]
		}
	}
	return nil
}

func (p *ConsumeMQTT) parse(ctx context.Context, m *message, wide widener) parsed {
	result := parsed{message: m}
	reader, err := p.Reader.NewReader(ctx, record.Input{Data: m.payload})
	if err != nil {
		return parsed{message: m, err: err}
	}
	defer reader.Close() //nolint:errcheck // it only read
	for {
		r, err := reader.Next()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF tells of content that was cut short
			break
		} else if err != nil {
			return parsed{message: m, err: err}
		}
		if p.AddFields {
			r = wide.record(r, m)
		}
		result.records = append(result.records, r)
	}
	// It is costly, and wanted only of a FlowFile's first message.
	result.schema = sync.OnceValues(func() (*record.Schema, error) {
		reader, err := p.Reader.NewReader(ctx, record.Input{Data: m.payload})
		if err != nil {
			return nil, err
		}
		defer reader.Close() //nolint:errcheck // it only read
		schema, err := reader.Schema()
		if err == nil && p.AddFields {
			schema = wide.schema(schema)
		}
		return schema, err
	})
	return result
}

type written struct {
	content    bytes.Buffer
	attributes []record.Attribute
	count      int
}

func (w *written) into(f *sdk.File) *sdk.File {
	f.SetContent(w.content.Bytes())
	f.SetAll(w.attributes)
	f.Set("record.count", strconv.Itoa(w.count))
	return f
}

// write tells how many of the messages went in whole.
func (p *ConsumeMQTT) write(ctx context.Context, run []parsed) (out *written, fit int, err error) {
	out = new(written)
	writer, err := p.Writer.NewWriter(ctx, record.Output{To: &out.content, Schema: run[0].schema})
	if err != nil {
		return nil, 0, err
	}
	for i, m := range run {
		for _, r := range m.records {
			if err := writer.Write(r); err != nil {
				_, _ = writer.Close() // its output is not used
				return nil, i, err
			}
			out.count++
		}
	}
	if out.attributes, err = writer.Close(); err != nil {
		return nil, 0, err
	}
	return out, len(run), nil
}

// Transform reads a retried failure again.
func (p *ConsumeMQTT) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	if p.Reader == nil {
		return p.Message, nil
	}
	payload, err := f.Bytes()
	qos, _ := strconv.ParseUint(f.Get("mqtt.qos"), 10, 2)
	m := p.parse(ctx, &message{
		topic: f.Get("mqtt.topic"), payload: payload, qos: byte(qos),
		retained: f.Get("mqtt.isRetained") == "true", duplicate: f.Get("mqtt.isDuplicate") == "true",
	}, widener{})
	if err := errors.Join(err, m.err); err != nil {
		return p.ParseFailure, err
	}
	out, _, err := p.write(ctx, []parsed{m})
	if err != nil {
		return p.ParseFailure, err
	}
	out.into(f)
	return p.Message, nil
}
