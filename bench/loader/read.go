package main

import (
	"bytes"
	"context"
	"database/sql/driver"
	"fmt"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/twmb/franz-go/pkg/kgo"
)

// batch is the rows of one transaction.
type batch struct {
	values []driver.NamedValue
	text   []byte // holds the strings that had escapes
	last   map[int32]*kgo.Record
}

var spare = sync.Pool{New: func() any { return &batch{last: map[int32]*kgo.Record{}} }}

const transactionRows = 10_000

func read(ctx context.Context, client *kgo.Client, count int, tidy bool, to chan<- *batch) error {
	defer close(to)
	var p parser
	for count > 0 {
		fetches := client.PollRecords(ctx, transactionRows)
		if err := fetches.Err(); err != nil {
			return err
		}
		b := spare.Get().(*batch)
		b.values, b.text = b.values[:0], b.text[:0]
		clear(b.last)
		for message := range fetches.RecordsAll() {
			if err := p.appendRow(b, message.Value, tidy); err != nil {
				return fmt.Errorf("partition %d, offset %d: %w", message.Partition, message.Offset, err)
			}
			b.last[message.Partition] = message
			count--
		}
		select {
		case to <- b:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

type parser struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
}

// The places of the columns.
const (
	mo = iota
	family
	so
	quantity
	note
	provider
	document
)

func width(tidy bool) int {
	if tidy {
		return document + 1
	}
	return note + 1
}

func (p *parser) appendRow(b *batch, message []byte, tidy bool) error {
	var row [document + 1]driver.NamedValue
	p.input = *bytes.NewBuffer(message)
	p.decoder.Reset(&p.input, jsontext.AllowDuplicateNames(true))
	if _, err := p.decoder.ReadToken(); err != nil {
		return err
	}
	for p.decoder.PeekKind() != '}' {
		name, err := p.decoder.ReadValue()
		if err != nil {
			return err
		}
		place := placeOf(name)
		value, err := p.decoder.ReadValue()
		if err != nil {
			return err
		}
		if place < 0 || value.Kind() == 'n' {
			continue
		}
		if place == quantity {
			if row[place].Value, err = strconv.ParseInt(string(value), 10, 64); err != nil {
				return err
			}
			continue
		}
		// The decoder's value is good only until its next call, and the message's bytes stay.
		end := p.decoder.InputOffset()
		text, err := b.unquote(message[end-int64(len(value)) : end])
		if err != nil {
			return err
		}
		if tidy && place == so {
			text = bytes.TrimLeft(text, "0")
		}
		row[place].Value = text
	}
	if tidy {
		row[provider].Value, row[document].Value = "SAP", message
		if row[note].Value == nil {
			row[note].Value = ""
		}
	}
	b.values = append(b.values, row[:width(tidy)]...)
	return nil
}

func placeOf(name jsontext.Value) int {
	switch string(name) {
	case `"MO"`:
		return mo
	case `"MODELFAMILY"`:
		return family
	case `"SO"`:
		return so
	case `"QTY"`:
		return quantity
	case `"NOTE"`:
		return note
	}
	return -1
}

func (b *batch) unquote(quoted []byte) (text []byte, err error) {
	if quoted[0] == '"' && bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1], nil
	}
	start := len(b.text)
	b.text, err = jsontext.AppendUnquote(b.text, quoted)
	return b.text[start:], err
}
