package csv

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/record"
)

// readings returns rows of 60 columns and about 1 KB, and their fields.
func readings(rows int) (content, fields string) {
	var text, types strings.Builder
	for row := range rows + 1 {
		for column := range 60 {
			kind := [...]string{"long", "decimal", "string", "string", "instant", "long"}[column%6]
			switch {
			case row == 0:
				fmt.Fprintf(&text, "c%d", column)
				fmt.Fprintf(&types, "c%d:%s ", column, kind)
			case kind == "long":
				fmt.Fprint(&text, row*column*7919)
			case kind == "decimal":
				fmt.Fprintf(&text, "%d.%02d", row*column, row%100)
			case kind == "instant":
				fmt.Fprintf(&text, "2024-03-01T12:%02d:%02dZ", column, row%60)
			case column%12 == 2:
				fmt.Fprintf(&text, `"device %d, in the second hall"`, row)
			default:
				fmt.Fprintf(&text, "a reading of sensor %d on line %d", column, row)
			}
			text.WriteByte(",\n"[column/59])
		}
	}
	return text.String(), types.String()
}

func BenchmarkRead(b *testing.B) {
	content, fields := readings(5000)
	b.Run("encoding/csv", func(b *testing.B) {
		b.SetBytes(int64(len(content)))
		for b.Loop() {
			rows := csv.NewReader(strings.NewReader(content))
			for _, err := rows.Read(); err == nil; _, err = rows.Read() {
			}
		}
	})
	for name, settings := range map[string]props{"text": {"Schema Access Strategy": "csv-header-derived"}, "given": withSchema(fields), "inferred": {}} {
		service := reader(b, settings)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				records, err := service.NewReader(b.Context(), formattest.Streamed(content))
				for err == nil {
					_, err = records.Next()
				}
				if !errors.Is(err, io.EOF) {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkWrite(b *testing.B) {
	content, _ := readings(5000)
	records, service := formattest.ReadAll(b, reader(b), content), writer(b)
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		w, err := service.NewWriter(b.Context(), record.Output{To: io.Discard})
		for i := 0; i < len(records) && err == nil; i++ {
			err = w.Write(records[i])
		}
		if _, closeErr := w.Close(); err != nil || closeErr != nil {
			b.Fatal(err, closeErr)
		}
	}
}
