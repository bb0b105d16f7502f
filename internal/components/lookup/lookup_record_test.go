package lookup

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/internal/mmdbtest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

// fake finds "a", and has an error for each of its first calls.
type fake struct {
	keys   []string
	faults []error
	asked  []string
}

func (f *fake) RequiredKeys() []string { return f.keys }

func (f *fake) Lookup(_ context.Context, coordinates []record.Entry, attributes record.Attributes) (record.Value, bool, error) {
	question, _ := attributes.Lookup("tenant")
	for _, c := range coordinates {
		question += c.Value.Text()
	}
	if f.asked = append(f.asked, question); len(f.asked) <= len(f.faults) {
		return record.Value{}, false, f.faults[len(f.asked)-1]
	}
	return record.Int(1), coordinates[0].Value.Text() == "a", nil
}

func enriching(t *testing.T, service, writer any, more props) *sdktest.Runner {
	if writer == nil {
		writer = use[records.JsonRecordSetWriter]()
	}
	settings := props{"Record Reader": use[records.JsonTreeReader](), "Record Writer": writer, "Lookup Service": service, "Result RecordPath": "/v"}
	if more["ip"] == nil {
		settings["key"] = "/k"
	}
	return sdktest.Start(t, sdk.Transform[LookupRecord](), settings, more)
}

var divided = props{"Routing Strategy": "route-to-matched-unmatched"}

func offsets(f sdktest.File) (text string) {
	for _, origin := range f.Origins {
		text += fmt.Sprint(origin.Offset, map[bool]string{true: "x"}[origin.Delete], " ")
	}
	return text
}

func TestTombstonesAndOriginsKeepTheirPlaces(t *testing.T) {
	in := sdktest.File{
		Content: "{\"k\":\"a\"}\n{\"k\":\"z\"}\n{oops}\n{\"k\":\"a\"}",
		Origins: []record.Origin{{Offset: 1}, {Offset: 2, Delete: true}, {Offset: 3}, {Offset: 4}, {Offset: 5}, {Offset: 6, Delete: true}},
	}
	result := enriching(t, &fake{}, nil, nil).PutFile(in).Run()
	equal(t, offsets(result.One("success"))+"| "+offsets(result.One("failure")), "1 2x 3 5 6x | 4 ")

	r := enriching(t, &fake{}, nil, divided)
	result = r.PutFile(in).Run()
	equal(t, offsets(result.One("matched"))+"| "+offsets(result.One("unmatched"))+"| "+offsets(result.One("failure")), "1 2x 5 6x | 3 | 4 ")
	equal(t, offsets(r.PutFile(sdktest.File{Origins: in.Origins[1:2]}).Run().One("matched")), "2x ")
	equal(t, r.Counter(sdk.CountTombstonesSkipped), 0)
}

func TestAServicesErrorDecidesWhatFails(t *testing.T) {
	const in, both = `[{"k":"a","n":1},{"k":"a","n":2}]`, `[{"k":"a","n":1,"v":1},{"k":"a","n":2,"v":1}]`
	with := func(faults ...error) *sdktest.Result {
		return enriching(t, &fake{faults: faults}, nil, nil).Put(in).Run()
	}
	with(sdk.Transient(errors.New("down"))).Want("success", both).Want("failure")
	with(&record.BadError{Err: errors.New("no such key")}).Want("success", `[{"k":"a","n":2,"v":1}]`).Want("failure", `{"k":"a","n":1}`)
	equal(t, with(errors.New("broken")).Want("success").Want("failure", in).One("failure").Reason, `record 1: look up "a": broken`)
}

func TestTheCacheRemembersHitsAndMissesWithinOneFlowFile(t *testing.T) {
	const in = `[{"k":"a","j":"bc"},{"k":"ab","j":"c"},{"k":"a","j":"bc"},{"k":"ab","j":"c"}]`
	service := &fake{keys: []string{"key", "more"}}
	r := enriching(t, service, nil, props{"more": "/j", "Cache Size": 2})
	got := r.Put(in, "tenant", "1:").Put(in, "tenant", "2:").Run().Files("success")[1].Content
	equal(t, strings.Count(got, `"k":"a","j":"bc","v":1`)+strings.Count(got, `"v"`), 4)
	equal(t, strings.Join(service.asked, " "), "1:abc 1:abc 2:abc 2:abc")
}

func TestDifferentCoordinatesHaveDifferentCacheKeys(t *testing.T) {
	values := []record.Value{
		record.String(""), record.String("1"), record.String("11"), record.String("true"), record.Int(1), record.Int(11),
		record.Decimal("1"), record.Decimal("1.0"), record.Bool(true), record.Bytes([]byte("1")), record.Bytes(nil),
		record.String(string(rune(record.KindString))), record.String(string(rune(record.KindString)) + "\x00"),
	}
	seen := map[string][2]int{}
	for i, first := range values {
		for j, second := range values {
			key, err := cacheKey([]record.Entry{{Key: "a", Value: first}, {Key: "b", Value: second}})
			if other, taken := seen[key]; err != nil || taken {
				t.Errorf("values %d and %d have the key %q, as do %v: %v", i, j, key, other, err)
			}
			seen[key] = [2]int{i, j}
		}
	}
}

func TestAWriterThatNeedsASchemaGetsOneWithTheResults(t *testing.T) {
	back := func(f sdktest.File) string {
		return formattest.Show(formattest.ReadAll(t, formattest.Service[records.AvroReader](t), f.Content)...)
	}
	const in = `[{"k":"z"},{"k":"a"}]`
	avro := use[records.AvroRecordSetWriter]()
	equal(t, back(enriching(t, &fake{}, avro, nil).Put(in).Run().One("success")), `{"k":"z","v":null} {"k":"a","v":1}`)
	result := enriching(t, &fake{}, avro, divided).Put(in).Run()
	equal(t, back(result.One("matched"))+back(result.One("unmatched")), `{"k":"a","v":1}{"k":"z"}`)

	places := use[IPLookupService](props{"MaxMind Database File": fileOf(t, string(mmdbtest.Sample()))})
	result = enriching(t, places, avro, props{"ip": "/k"}).Put(`[{"k":"-"},{"k":"203.0.113.9"}]`).Run().Want("failure")
	says(t, back(result.One("success")), `{"k":"-","v":null} {"k":"203.0.113.9","v":{"geo":{"city":"Osaka","accuracy":20,"latitude":34.69`)
}

func TestContentTooLargeForMemoryIsEnrichedToo(t *testing.T) {
	padding := strings.Repeat("x", 100_000)
	in := strings.Repeat(`{"k":"z","pad":"`+padding+`"}`, 50) + `{"k":"a"}`
	out := enriching(t, &fake{}, use[records.AvroRecordSetWriter](), nil).Put(in).Run().Want("failure").One("success")
	read := formattest.ReadAll(t, formattest.Service[records.AvroReader](t), out.Content)
	equal(t, formattest.Show(read[50:]...), `{"k":"a","pad":null,"v":1}`)
}
