package mongodb

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

const (
	// The engine tries again with back-off, so a long wait here would only hide an outage.
	selectionLimit = 5 * time.Second
	closeLimit     = 2 * time.Second
)

// ClientService is what a processor needs of a MongoDBControllerService.
type ClientService interface{ Deployment() *Deployment }

// Deployment is an open pool of connections to a server, a replica set or a sharded cluster.
type Deployment struct {
	client  *mongo.Client
	address string // without secrets
}

// MongoDBControllerService connects to MongoDB.
type MongoDBControllerService struct {
	// The connection string, such as mongodb://db1,db2/?replicaSet=main or mongodb+srv://cluster.example.com.
	URI string `prop:"Mongo URI,env" was:"mongo-uri"`
	// The user to log in as, in place of any in the URI.
	User string `prop:"Database User,env,optional"`
	// That user's password.
	Password sdk.Secret `prop:"Password,env,optional"`
	// Turns TLS on, with whom to trust and the certificate to show.
	TLS sdk.TLSService `prop:"SSL Context Service,optional" was:"ssl-context-service"`
	// How safe a write must be to count. ACKNOWLEDGED leaves that to the URI, or else the server.
	Concern sdk.Choice[concern] `prop:"Write Concern" was:"mongo-write-concern" default:"ACKNOWLEDGED"`
	// A setting of NiFi 1.
	ClientAuth sdk.Unsupported `prop:"Client Auth" was:"ssl-client-auth" default:"REQUIRED" why:"the server decides whether to ask for a certificate"`

	parsed     uri
	deployment *Deployment
}

// concern is nil where the next level decides.
type concern struct{ *writeconcern.WriteConcern }

func (concern) Options() map[string]concern {
	return map[string]concern{
		"ACKNOWLEDGED": {}, "UNACKNOWLEDGED": {writeconcern.Unacknowledged()}, "MAJORITY": {writeconcern.Majority()},
		"JOURNALED": {writeconcern.Journaled()}, "FSYNCED": {writeconcern.Journaled()},
		"REPLICA_ACKNOWLEDGED": {&writeconcern.WriteConcern{W: 2}},
		"W1":                   {writeconcern.W1()}, "W2": {&writeconcern.WriteConcern{W: 2}}, "W3": {&writeconcern.WriteConcern{W: 3}},
	}
}

func (c concern) check() error {
	if !c.Acknowledged() {
		return sdk.Warning("Write Concern", "is UNACKNOWLEDGED, so a write that fails is lost unnoticed")
	}
	return nil
}

// Validate reads the URI.
func (s *MongoDBControllerService) Validate() (err error) {
	password := s.Password.Reveal()
	if s.User == "" && password != "" {
		return sdk.Invalid("Database User", "must be set when Password is")
	}
	if s.parsed, err = parseURI(s.URI); err == nil {
		if s.User != "" {
			if s.parsed.login = escapeLogin(s.User); password != "" {
				s.parsed.login += ":" + escapeLogin(password)
			}
		}
		err = s.parsed.check()
	}
	if err != nil {
		return sdk.Invalid("Mongo URI", "cannot be used: %v", err)
	}
	if s.parsed.options.Get("w") == "0" {
		return sdk.Warning("Mongo URI", "has w=0, so a write that fails is lost unnoticed")
	}
	return s.Concern.Value.check()
}

func escapeLogin(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// Open makes the pool, which connects by itself.
func (s *MongoDBControllerService) Open(context.Context, *sdk.Env) error {
	// The driver has no limit for a reply that never comes.
	dialer := network.Dialer{Connect: s.parsed.period("connecttimeoutms"), Idle: s.parsed.period("sockettimeoutms")}
	settings := options.Client().SetAppName("Weir").SetServerSelectionTimeout(selectionLimit).SetDisableOCSPEndpointCheck(true).
		SetDialer(dialer).ApplyURI(s.parsed.String())
	if settings.ServerMonitoringMode == nil { // one that streams is silent for 10 seconds, and can hold up a retry or a stop that long
		settings.SetServerMonitoringMode(options.ServerMonitoringModePoll)
	}
	if s.TLS != nil {
		settings.SetTLSConfig(s.TLS.TLSConfig())
	}
	if s.Concern.Value.WriteConcern != nil {
		settings.SetWriteConcern(s.Concern.Value.WriteConcern)
	}
	address := s.parsed.scheme + "://" + s.parsed.hosts
	client, err := mongo.Connect(settings)
	if err != nil {
		return fmt.Errorf("connect to %s: %w", address, network.Classify(err))
	}
	s.deployment = &Deployment{client: client, address: address}
	return nil
}

// Close ends the connections.
func (s *MongoDBControllerService) Close(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, closeLimit)
	defer cancel()
	if err := s.deployment.client.Disconnect(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return nil
}

// Verify logs in.
func (s *MongoDBControllerService) Verify(ctx context.Context) error {
	if err := s.deployment.client.Ping(ctx, nil); err != nil {
		return fmt.Errorf("reach %s: %w", s.deployment.address, classify(err))
	}
	return nil
}

// Deployment returns the open pool.
func (s *MongoDBControllerService) Deployment() *Deployment { return s.deployment }
