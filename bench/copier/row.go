package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/twmb/franz-go/pkg/kgo"
)

// The places of the columns.
const (
	device = iota
	seq
	at
	rpm
	firstGauge
	columns = firstGauge + 16
)

var postgresEpoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

type parser struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
}

func placeOf(quotedName []byte, rpmName string) int {
	switch name := quotedName[1 : len(quotedName)-1]; {
	case string(name) == "device":
		return device
	case string(name) == "seq":
		return seq
	case string(name) == "at":
		return at
	case string(name) == rpmName:
		return rpm
	case len(name) == len("gauge_00") && string(name[:6]) == "gauge_":
		return firstGauge + int(name[6]-'0')*10 + int(name[7]-'0')
	}
	return -1
}

// pick returns the JSON of each column, as parts of the message.
func (p *parser) pick(message *kgo.Record) (row [columns][]byte, err error) {
	rpmName := "B"
	if bytes.Contains(message.Key, []byte(".m1-")) {
		rpmName = "A"
	}
	p.input = *bytes.NewBuffer(message.Value)
	p.decoder.Reset(&p.input, jsontext.AllowDuplicateNames(true))
	for _, err = p.decoder.ReadToken(); err == nil && p.decoder.PeekKind() != '}'; {
		var text jsontext.Value
		if text, err = p.decoder.ReadValue(); err != nil {
			break
		}
		place := placeOf(text, rpmName)
		if text, err = p.decoder.ReadValue(); place >= 0 {
			end := p.decoder.InputOffset()
			row[place] = message.Value[end-int64(len(text)) : end]
		}
	}
	return row, err
}

func (p *parser) appendRow(dst []byte, message *kgo.Record) ([]byte, error) {
	row, err := p.pick(message)
	if err != nil {
		return nil, err
	}
	wire := binary.BigEndian
	append64 := func(n uint64) { dst = wire.AppendUint64(wire.AppendUint32(dst, 8), n) }
	name := bytes.Trim(row[device], `"`)
	dst = append(wire.AppendUint32(wire.AppendUint16(dst, columns), uint32(len(name))), name...)
	number, numberErr := strconv.ParseInt(string(row[seq]), 10, 64)
	append64(uint64(number))
	var when time.Time
	whenErr := when.UnmarshalJSON(row[at])
	append64(uint64(when.Sub(postgresEpoch).Microseconds()))
	turns, err := strconv.ParseInt(string(row[rpm]), 10, 32)
	dst = wire.AppendUint32(wire.AppendUint32(dst, 4), uint32(turns))
	for _, text := range row[firstGauge:] {
		value, valueErr := strconv.ParseFloat(string(text), 64)
		append64(math.Float64bits(value))
		err = cmp.Or(err, valueErr)
	}
	return dst, cmp.Or(numberErr, whenErr, err)
}
