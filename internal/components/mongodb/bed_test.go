package mongodb

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/kit/documents"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

var (
	putMongo   = sdk.Sink[PutMongo]()
	putRecords = sdk.Sink[PutMongoRecord]()
	getMongo   = sdk.Source[GetMongo](sdk.TakesInput())
)

func jsonReader(props ...sdktest.Setting) sdktest.Props {
	return sdktest.Props{"Record Reader": sdktest.Service(sdk.Service[records.JsonTreeReader](), props...)}
}

// bed is a database of the test's own, with the collection c.
type bed struct {
	t       *testing.T
	address string
	db      *mongo.Database
}

func newBed(t *testing.T) *bed {
	address, name := testserver.MongoDB(t)
	client, err := mongo.Connect(options.Client().ApplyURI("mongodb://" + address + "/?heartbeatFrequencyMS=500"))
	if err != nil {
		t.Fatal(err)
	}
	b := &bed{t: t, address: address, db: client.Database(name)}
	t.Cleanup(func() {
		for try := 0; b.db.Drop(context.Background()) != nil && try < 5; try++ { // its connections may predate a restart
		}
		b.must(client.Disconnect(context.Background()))
	})
	return b
}

func (b *bed) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bed) uri() string {
	return "mongodb://" + b.address + "/?serverSelectionTimeoutMS=300&appName=" + b.db.Name()
}

func (b *bed) names() sdktest.Props {
	return sdktest.Props{"Mongo Database Name": b.db.Name(), "Mongo Collection Name": "c"}
}

func (b *bed) settings(more ...sdktest.Setting) []sdktest.Setting {
	service := sdktest.Service(sdk.Service[MongoDBControllerService](), sdktest.Props{"Mongo URI": b.uri()})
	return merged(append([]sdktest.Setting{b.names(), sdktest.Props{"Client Service": service}}, more...)...)
}

func (b *bed) start(c sdk.Component, more ...sdktest.Setting) *sdktest.Runner {
	return sdktest.Start(b.t, c, b.settings(more...)...)
}

func (b *bed) document(text string) bson.Raw {
	b.t.Helper()
	d, err := parseDocument(documents.Filled{Text: text}, false)
	b.must(err)
	return bson.Raw(d)
}

func (b *bed) insert(texts ...string) {
	b.t.Helper()
	var all []bson.Raw
	for _, text := range texts {
		all = append(all, b.document(text))
	}
	_, err := b.db.Collection("c").InsertMany(b.t.Context(), all)
	b.must(err)
}

func (b *bed) command(text string) {
	b.t.Helper()
	b.must(b.db.RunCommand(b.t.Context(), b.document(text)).Err())
}

// failNext has the server answer the components' next commands as the fail point's data says.
func (b *bed) failNext(mode, data string) {
	b.t.Helper()
	set := func(mode string) {
		command := `{configureFailPoint: "failCommand", mode: ` + mode + `, data: {appName: "` + b.db.Name() + `", ` + data + `}}`
		b.must(b.db.Client().Database("admin").RunCommand(context.Background(), b.document(command)).Err())
	}
	set(mode)
	b.t.Cleanup(func() { set(`"off"`) })
}

// stored returns the collection in its natural order, without the ids that were made up.
func (b *bed) stored(canonical bool) (texts []string) {
	b.t.Helper()
	cursor, err := b.db.Collection("c").Find(b.t.Context(), bson.D{})
	b.must(err)
	for cursor.Next(b.t.Context()) {
		d := cursor.Current
		if id, ok := d.Lookup("_id").ObjectIDOK(); ok && id.Timestamp().Year() > 2020 {
			d = bson.Raw(without([]byte(d), "_id"))
		}
		text, err := bson.MarshalExtJSON(d, canonical, false)
		b.must(err)
		texts = append(texts, string(text))
	}
	b.must(cursor.Err())
	return texts
}

func (b *bed) want(texts ...string) {
	b.t.Helper()
	if got := b.stored(false); !slices.Equal(got, texts) {
		b.t.Errorf("the collection holds\n%.2000s\nwant\n%s", strings.Join(got, "\n"), strings.Join(texts, "\n"))
	}
}

// merged lets a later property take the place of an earlier one.
func merged(settings ...sdktest.Setting) []sdktest.Setting {
	props := sdktest.Props{}
	all := []sdktest.Setting{props}
	for _, setting := range settings {
		if more, ok := setting.(sdktest.Props); ok {
			maps.Copy(props, more)
		} else {
			all = append(all, setting)
		}
	}
	return all
}

func wantIn(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); !strings.Contains(text, want) {
		t.Errorf("got %.1000s, want %q in it", text, want)
	}
}
