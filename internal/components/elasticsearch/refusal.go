package elasticsearch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// cause is how both products describe an error.
type cause struct {
	Type      string  `json:"type"`
	Reason    string  `json:"reason"`
	CausedBy  *cause  `json:"caused_by,omitempty"`
	RootCause []cause `json:"root_cause,omitempty"`
}

func (c *cause) String() string {
	text, deepest := c.Type+": "+c.Reason, c
	for deepest.CausedBy != nil {
		deepest = deepest.CausedBy
	}
	if deepest == c && len(c.RootCause) > 0 {
		deepest = &c.RootCause[0]
	}
	if deepest.Reason != c.Reason {
		text += ": " + deepest.Reason
	}
	return fmt.Sprintf("%.1000s", text)
}

func (c *cause) is(types ...string) bool { return c != nil && slices.Contains(types, c.Type) }

// refusal is an answer that a whole request failed.
type refusal struct {
	status int
	cause  cause
	wait   time.Duration
}

func newRefusal(response *http.Response, reply []byte) *refusal {
	var described struct {
		Error cause `json:"error"`
	}
	if json.Unmarshal(reply, &described) != nil || described.Error.Type == "" { // a proxy's page, or nothing
		described.Error = cause{Type: "http_error", Reason: cmp.Or(network.Excerpt(bytes.NewReader(reply)), http.StatusText(response.StatusCode))}
	}
	return &refusal{status: response.StatusCode, cause: described.Error, wait: network.RetryAfter(response.Header)}
}

func (r *refusal) Error() string { return fmt.Sprintf("status %d, %s", r.status, &r.cause) }

func refusalIn(err error) *refusal {
	refused, _ := errors.AsType[*refusal](err)
	return refused
}

func hasStatus(err error, statuses ...int) bool {
	refused := refusalIn(err)
	return refused != nil && slices.Contains(statuses, refused.status)
}

// classify marks the failure of a request as one that passes, or else as one for a person. It is never the data's:
// a caller that knows better looks at the refusal.
func classify(err error) error {
	if refused := refusalIn(err); refused != nil && network.PassingStatus(refused.status) {
		return sdk.Transient(err)
	}
	if err = network.Classify(err); sdk.IsTransient(err) || errors.Is(err, context.Canceled) {
		return sdk.Transient(err)
	}
	return sdk.Pause(err)
}
