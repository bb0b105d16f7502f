package mongodb

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/auth"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/topology"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// Some of the server's error codes.
const (
	codeUnauthorized = 13
	codeDuplicateKey = 11000
)

// passes tells whether the same operation may succeed later.
func passes(code int) bool {
	return slices.Contains([]int{
		6, 7, 89, 9001, // the network between servers
		91, 133, 134, 189, 10107, 11600, 11602, 13435, 13436, // an election or a shutdown
		24, 46, 50, 64, 202, 262, // a lock, a time limit, or replicas that lag
		43, 175, 237, 11601, // a cursor or an operation that was ended
		63, 112, 150, 13388, // a conflict, or chunks on the move
		14031, 16500, // no disk space; Cosmos DB's rate limit
	}, code)
}

// needsAPerson tells whether every operation would fail so.
func needsAPerson(code int) bool {
	return slices.Contains([]int{codeUnauthorized, 18, 8000}, code) || // no right, no login, or Atlas's word for both
		blamesNamespace(code)
}

// blamesNamespace tells of one that cannot be written to: reserved, a view, or a database in other capitals.
func blamesNamespace(code int) bool { return code == 73 || code == 166 || code == 13297 }

// classify marks the failure of a whole operation as one that passes, or else as one for a person.
func classify(err error) error {
	if selection, ok := errors.AsType[topology.ServerSelectionError](err); ok {
		for _, server := range selection.Desc.Servers {
			if network.Misconfigured(server.LastError) {
				return sdk.Pause(server.LastError)
			} else if server.LastError != nil {
				err = server.LastError
			}
		}
		return sdk.Transient(fmt.Errorf("no server is available: %w", err))
	}
	_, login := errors.AsType[*auth.Error](err)
	labeled, _ := errors.AsType[mongo.LabeledError](err)
	switch {
	case network.Misconfigured(err):
	case slices.ContainsFunc(mongo.ErrorCodes(err), passes), sdk.IsTransient(network.Classify(err)), errors.Is(err, context.Canceled), mongo.IsTimeout(err):
		return sdk.Transient(err)
	case login:
	case labeled != nil && slices.ContainsFunc([]string{"NetworkError", "RetryableWriteError", "RetryableError", "TransientTransactionError"}, labeled.HasErrorLabel):
		return sdk.Transient(err)
	default:
		if pool, ok := errors.AsType[retryable](err); ok && pool.Retryable() {
			return sdk.Transient(err)
		}
	}
	return sdk.Pause(err)
}

// retryable is how the driver marks a pool that it has just cleared.
type retryable interface {
	error
	Retryable() bool
}

// blamesQuery tells whether the server understood a search and turned it down.
func blamesQuery(err error) bool {
	refusal, ok := errors.AsType[mongo.CommandError](err)
	return ok && refusal.Code != 0 && !passes(int(refusal.Code)) && !needsAPerson(int(refusal.Code))
}
