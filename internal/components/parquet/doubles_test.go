package parquet_test

import (
	"testing"

	"github.com/weirflow/weir/internal/components/csv"
	"github.com/weirflow/weir/internal/components/parquet"
	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/components/xml"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestInferredNumbersCanBeDoubles(t *testing.T) {
	convert := func(reader, writer any) *sdktest.Runner {
		return sdktest.Start(t, sdk.Transform[records.ConvertRecord](), sdktest.Props{"Record Reader": reader, "Record Writer": writer})
	}
	doubles := sdktest.Props{"Inferred Fraction Type": "double"}
	writer := sdktest.Service(sdk.Service[parquet.ParquetRecordSetWriter](), sdktest.Props{"Mixed Number Type": "double"})
	back := convert(sdktest.Service(sdk.Service[parquet.ParquetReader]()), sdktest.Service(sdk.Service[records.JsonRecordSetWriter]()))
	for content, reader := range map[string]any{
		`{"n":1}{"n":2.50}`: sdktest.Service(sdk.Service[records.JsonTreeReader](), doubles),
		"n\n1\n2.50\n":      sdktest.Service(sdk.Service[csv.CSVReader](), doubles),
		"<a><r><n>1</n></r><r><n>2.50</n></r></a>": sdktest.Service(sdk.Service[xml.XMLReader](), doubles,
			sdktest.Props{"Expect Records as Array": true}),
	} {
		back.PutFile(convert(reader, writer).Put(content).Run().One("success")).Run().Want("success", `[{"n":1.0},{"n":2.5}]`)
	}
}
