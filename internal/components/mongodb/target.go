package mongodb

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"

	"github.com/weirflow/weir/sdk"
)

const (
	maxDatabaseName = 63
	maxNamespace    = 255
)

// Target is the properties that every processor has.
type Target struct {
	// The connection. Set this or Mongo URI.
	Client ClientService `prop:"Client Service,optional" was:"mongo-client-service"`
	// A connection string, for a step with a connection of its own.
	URI string `prop:"Mongo URI,env,optional"`
	// Turns TLS on for that connection.
	TLS sdk.TLSService `prop:"SSL Context Service,optional" was:"ssl-context-service" when:"Mongo URI"`
	// A setting of NiFi 1.
	ClientAuth sdk.Unsupported `prop:"Client Auth" was:"ssl-client-auth" default:"REQUIRED" why:"the server decides whether to ask for a certificate"`
	// The database.
	Database sdk.Expr[string] `prop:"Mongo Database Name"`
	// The collection.
	Collection sdk.Expr[string] `prop:"Mongo Collection Name"`

	own *MongoDBControllerService
}

func (t *Target) validate() error {
	database, fixedDatabase := t.Database.Constant()
	collection, fixedCollection := t.Collection.Constant()
	switch {
	case fixedDatabase && !isDatabaseName(database):
		return sdk.Invalid("Mongo Database Name", "cannot name a database")
	case fixedCollection && !isCollectionName(collection):
		return sdk.Invalid("Mongo Collection Name", "cannot name a collection")
	case (t.Client == nil) == (t.URI == ""):
		return sdk.Invalid("Client Service", "or Mongo URI must be set, and not both")
	case t.Client != nil:
		return nil
	}
	t.own = &MongoDBControllerService{URI: t.URI, TLS: t.TLS}
	t.Client = t.own
	return t.own.Validate()
}

// Open makes the step's own pool, if it has one.
func (t *Target) Open(ctx context.Context, env *sdk.Env) error {
	if t.own == nil {
		return nil
	}
	return t.own.Open(ctx, env)
}

// Close ends that pool.
func (t *Target) Close(ctx context.Context) error {
	if t.own == nil {
		return nil
	}
	return t.own.Close(ctx)
}

// Verify tries the step's own connection, if it has one.
func (t *Target) Verify(ctx context.Context) error {
	if t.own == nil {
		return nil
	}
	if err := t.own.Open(ctx, nil); err != nil {
		return err
	}
	return errors.Join(t.own.Verify(ctx), t.own.Close(ctx))
}

// namespace names a collection.
type namespace struct{ database, collection string }

func (t *Target) namespace(attributes sdk.Attributes) (n namespace, err error) {
	if n.database, err = t.Database.Eval(attributes); err != nil {
		return n, err
	}
	switch n.collection, err = t.Collection.Eval(attributes); {
	case err != nil:
		return n, err
	case !isDatabaseName(n.database):
		return n, fmt.Errorf("%.80q cannot name a database", n.database)
	case !isCollectionName(n.collection) || len(n.database)+1+len(n.collection) > maxNamespace:
		return n, fmt.Errorf("%.80q cannot name a collection", n.collection)
	}
	return n, nil
}

func isDatabaseName(name string) bool {
	return name != "" && len(name) <= maxDatabaseName && !strings.ContainsAny(name, "/\\. \"$\x00")
}

func isCollectionName(name string) bool {
	return name != "" && name[0] != '.' && !strings.ContainsAny(name, "$\x00")
}

// collection is a namespace at a deployment.
type collection struct {
	*mongo.Collection
	address string
}

func (t *Target) open(n namespace, concern *writeconcern.WriteConcern) collection {
	d := t.Client.Deployment()
	return collection{
		Collection: d.client.Database(n.database).Collection(n.collection, options.Collection().SetWriteConcern(concern)),
		address:    d.address + "/" + n.database + "." + n.collection,
	}
}
