package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/internal/formats/convert"
	jsonrecords "github.com/weirflow/weir/internal/formats/json"
	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/sdk/record"
)

// recordCase is the part of a case that only a RecordPath reads.
type recordCase struct {
	Record json.RawMessage `json:"record"`
	Schema json.RawMessage `json:"schema"`

	isoTimes bool // the cases of --lines have dates and times as milliseconds, as NiFi gives them
}

func (a *app) recordPathCommand() *cobra.Command {
	var schemaFile string
	command := a.languageCommand(evalRecordPath, 2, func(args []string) (c evalCase, err error) {
		c.Path, c.isoTimes = &args[0], true
		if schemaFile != "" {
			if c.Schema, err = a.readInput([]string{schemaFile}); err != nil {
				return c, err
			}
		}
		c.Record, err = a.readInput(args[1:])
		return c, err
	})
	command.Use, command.Short = "recordpath PATH [FILE]", "List what a RecordPath selects in JSON records"
	command.Example = `  echo '{"name": "Ada"}' | weir eval recordpath 'toUpperCase(/name)'`
	command.Flags().StringVar(&schemaFile, "schema", "", "read the records in the Avro schema of this `file`")
	command.MarkFlagsMutuallyExclusive("schema", "lines")
	return command
}

// evalRecordPath lists the values selected in each record, one after the other.
func evalRecordPath(c evalCase) (any, error) {
	if c.Path == nil {
		return nil, errors.New(`the case has no "path"`)
	}
	path, err := recordpath.Compile(*c.Path)
	if err != nil {
		return nil, err
	}
	style := convert.JSONStyle{Formats: convert.Formats{EpochMillis: !c.isoTimes}, Scientific: true, Suppress: convert.SuppressMissing}
	reader, err := c.open(style.Formats)
	if err != nil {
		return nil, err
	}
	defer reader.Close() //nolint:errcheck // it was only read
	var values []record.Value
	for number := 1; ; number++ {
		var fields []recordpath.Field
		r, err := reader.Next()
		if err == nil {
			fields, err = path.Select(nil, r)
		}
		switch {
		case errors.Is(err, io.EOF) && number == 1:
			return nil, errors.New("there is no record to read")
		case errors.Is(err, io.EOF):
			text, err := style.Append(nil, record.Array(values))
			return json.RawMessage(text), err
		case err != nil:
			return nil, fmt.Errorf("record %d: %w", number, err)
		}
		for _, f := range fields {
			values = append(values, f.Value)
		}
	}
}

func (c recordCase) open(times convert.Formats) (record.Reader, error) {
	var declared *record.Schema
	if c.Schema != nil {
		schema, err := avro.ParseLax(string(c.Schema))
		if err != nil {
			return nil, fmt.Errorf("read the schema: %w", err)
		}
		declared = schema.Record
	}
	options := jsonrecords.ReadOptions{Formats: times, MaxRecordBytes: maxEvalInput, MaxStringBytes: maxEvalInput}
	return jsonrecords.NewReaders(options).Open(record.Input{Data: c.Record}, declared), nil
}
