package mongodb

import (
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/weirflow/weir/internal/connectortest"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestSettingsAreRefusedByName(t *testing.T) {
	for want, props := range map[string]sdktest.Props{
		"must start with mongodb://": {"Mongo URI": "localhost:27017"},
		"SSL Context Service":        {"Mongo URI": "mongodb://h/?tlsCAFile=ca.pem"},
		"MONGODB-AWS":                {"Mongo URI": "mongodb://h/?authMechanism=MONGODB-AWS"},
		"GSSAPI":                     {"Mongo URI": "mongodb://u@h/?w=1;authMechanism=GSSAPI"},
		"wtimeoutMS":                 {"Mongo URI": "mongodb://h/?wtimeoutMS=5"},
		"socket file":                {"Mongo URI": "mongodb://%2Frun%2Fm.sock"},
		"%40":                        {"Mongo URI": "mongodb://u:s3cret@x@h"},
		"%3F":                        {"Mongo URI": "mongodb://u:x?s3cret@h"},
		"maxPoolSize":                {"Mongo URI": "mongodb+srv://u:s3cret@a.example.test?maxPoolSize=x"},
		"and not both":               {},
		"column 4":                   {"Mongo URI": "mongodb://h", "Query": "{a 1}"},
	} {
		_, err := sdktest.Check(getMongo, sdktest.Props{"Mongo Database Name": "d", "Mongo Collection Name": "c"}, props)
		if wantIn(t, err, want); strings.Contains(fmt.Sprint(err), "s3cret") {
			t.Errorf("the password shows in %v", err)
		}
	}
}

func TestURIsAsServicesHandThemOut(t *testing.T) {
	for _, uri := range []string{
		"mongodb+srv://u:p%40ss@cluster.example.test/?retryWrites=true&w=majority&appName=Cluster0",
		"mongodb://u:a2V5==@db.example.test:10255/?ssl=true&replicaSet=globaldb&retrywrites=false&maxIdleTimeMS=120000&appName=@u@",
		" mongodb://a,[::1]:27018?replicaSet=main ",
	} {
		if _, err := sdktest.Check(putMongo, sdktest.Props{"Mongo URI": uri, "Mongo Database Name": "d", "Mongo Collection Name": "c"}); err != nil {
			t.Errorf("%s: %v", uri, err)
		}
	}
}

type trust struct{ config *tls.Config }

func (t trust) TLSConfig() *tls.Config { return t.config.Clone() }

func TestLoginAndTLS(t *testing.T) {
	b := newBed(t)
	const password = "p@ss: w/rd+%"
	b.command(`{createUser: "u", pwd: "` + password + `", roles: ["readWrite"], mechanisms: ["SCRAM-SHA-256"]}`)
	defer b.command(`{dropUser: "u"}`)
	trusting := trust{testserver.Certs(t).ClientTLS(t)}
	for want, props := range map[string]sdktest.Props{
		"":                      {"Password": password, "SSL Context Service": trusting},
		"Authentication failed": {"Password": "wrong password"},
		"certificate":           {"Password": password, "SSL Context Service": trust{&tls.Config{MinVersion: tls.VersionTLS12}}},
	} {
		uri := strings.Replace(b.uri(), "=300", "=2000", 1) + "&authSource=" + b.db.Name()
		service := sdktest.Service(sdk.Service[MongoDBControllerService](), sdktest.Props{"Mongo URI": uri, "Database User": "u"}, props)
		r := sdktest.Start(t, putMongo, b.names(), sdktest.Props{"Client Service": service}, sdktest.GiveUp(time.Hour))
		result, err := r.Put(`{v: 1}`).Try()
		if result.Want("failure"); want != "" {
			wantIn(t, err, want)
		} else if err := errors.Join(err, r.Verify()); err != nil {
			t.Error(err)
		}
	}
	b.want(`{"v":1}`)
}

func TestAStalledServerIsGivenUpOn(t *testing.T) {
	b := newBed(t)
	proxy := testserver.NewProxy(t, b.address)
	uri := "mongodb://" + proxy.Addr() + "/?directConnection=true&socketTimeoutMS=500&serverSelectionTimeoutMS=500"
	r := sdktest.Start(t, putMongo, b.names(), sdktest.Props{"Mongo URI": uri}, sdktest.GiveUp(time.Minute))
	b.must(r.Verify())
	live := r.Put(`{_id: 1}`).Go()
	live.Await(func(r *sdktest.Result) bool { return len(r.Files("success")) == 1 })
	proxy.Stall()
	before := r.Put(`{_id: 2}`).Log()
	live.Await(func(*sdktest.Result) bool { return strings.Contains(r.Log()[len(before):], "write to") })
	proxy.Resume()
	live.Await(func(r *sdktest.Result) bool { return len(r.Files("success")) == 1 })
	_, err := live.Stop()
	b.must(err)
	b.want(`{"_id":1}`, `{"_id":2}`)
}

func (b *bed) sink(c sdk.Component, more ...sdktest.Setting) connectortest.Sink {
	return connectortest.Sink{
		Component: c, Settings: b.settings(more...), Server: testserver.Control(b.t, "mongodb"), Idempotent: true,
		Good: func(item string) sdktest.File { return sdktest.File{Content: `{"_id":"` + item + `"}`} },
		Bad:  sdktest.File{Content: `{"_id":[1]}`},
		Stored: func() (items []string) {
			for _, text := range b.stored(false) {
				items = append(items, connectortest.ItemsIn(text)...)
			}
			return items
		},
	}
}

func TestPutMongoIsASink(t *testing.T) {
	testserver.Slow(t)
	connectortest.Sinks(t, func(t *testing.T) connectortest.Sink { return newBed(t).sink(putMongo) })
}

func TestPutMongoRecordIsASink(t *testing.T) {
	testserver.Slow(t)
	connectortest.Sinks(t, func(t *testing.T) connectortest.Sink {
		sink := newBed(t).sink(putRecords, jsonReader())
		sink.ByRecord = true
		return sink
	})
}

func TestGetMongoIsASource(t *testing.T) {
	testserver.Slow(t)
	connectortest.Sources(t, func(t *testing.T) connectortest.Source {
		b := newBed(t)
		return connectortest.Source{
			Component: getMongo, Settings: b.settings(sdktest.Every(50 * time.Millisecond)),
			Delivery: connectortest.Rereads, Server: testserver.Control(t, "mongodb"),
			Produce: func(item string) error {
				_, err := b.db.Collection("c").InsertOne(t.Context(), bson.D{{Key: "item", Value: item}})
				return err
			},
		}
	})
}
