// Command sixsteps does the job of bench/flows/six-steps.yaml by hand, in one pass of a tokenizer over each line.
// It knows the fields, copies the others as they are, and stops at the first thing that goes wrong.
//
// Usage: sixsteps FROM TO
package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"log"
	"os"

	"github.com/go-json-experiment/json/jsontext"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: sixsteps FROM TO")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	in, out := bufio.NewReaderSize(source, 1<<20), bufio.NewWriterSize(target, 1<<20)
	var t transformer
	for {
		line, err := in.ReadSlice('\n')
		if errors.Is(err, io.EOF) && len(line) == 0 {
			return cmp.Or(out.Flush(), target.Sync(), target.Close(), source.Close())
		}
		if err == nil {
			line, err = t.apply(out.AvailableBuffer(), line)
		}
		if err != nil {
			return err
		}
		_, _ = out.Write(line) // Flush reports it
	}
}

var protocols = map[string]string{`"m1"`: `"old"`, `"m2"`: `"new"`}

type transformer struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
}

// next returns the next name or value as a part of the line, since the decoder's is good only until its next call.
func (t *transformer) next(line []byte) ([]byte, error) {
	value, err := t.decoder.ReadValue()
	end := t.decoder.InputOffset()
	return line[end-int64(len(value)) : end], err
}

func (t *transformer) apply(out, line []byte) ([]byte, error) {
	t.input = *bytes.NewBuffer(line)
	t.decoder.Reset(&t.input, jsontext.AllowDuplicateNames(true))
	if _, err := t.decoder.ReadToken(); err != nil {
		return nil, err
	}
	out = append(out, '{')
	var rpm, model []byte
	for t.decoder.PeekKind() != '}' {
		name, nameErr := t.next(line)
		value, err := t.next(line)
		if err := cmp.Or(nameErr, err); err != nil {
			return nil, err
		}
		switch string(name) {
		case `"status"`:
			if string(value) == `"off"` {
				return nil, nil
			}
		case `"debug"`:
			continue
		case `"A"`:
			rpm = value
		case `"model"`:
			model = value
		case `"device"`:
			value = bytes.ToUpper(value)
		}
		out = append(append(append(append(out, name...), ':'), value...), ',')
	}
	out = append(append(out, `"site":"plant-7","rpm":`...), rpm...)
	out = append(append(out, `,"protocol":`...), protocols[string(model)]...)
	return append(out, "}\n"...), nil
}
