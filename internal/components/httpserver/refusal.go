package httpserver

import (
	"errors"
	"fmt"
	"net/http"
	"os"
)

// A refusal is why a request was not taken, in words for its client.
type refusal struct {
	status int
	text   string
	cause  error // for the log alone
}

func (r *refusal) Error() string { return r.text }

func refuse(status int, format string, args ...any) error {
	return &refusal{status: status, text: fmt.Sprintf(format, args...)}
}

func unavailable(text string, cause error) error {
	return &refusal{status: http.StatusServiceUnavailable, text: text, cause: cause}
}

func heldBack() error {
	return unavailable("the flow takes nothing now: it is backed up, paused, or short of disk", nil)
}

func stopping() error { return unavailable("the listener is stopping", nil) }

func notSaved(cause error) error { return unavailable("the request could not be saved", cause) }

func notFound() error { return refuse(http.StatusNotFound, "nothing listens at this path") }

// asRefusal takes any other error for a fault of the request's body.
func asRefusal(err error) *refusal {
	if known, ok := errors.AsType[*refusal](err); ok {
		return known
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		return &refusal{status: http.StatusRequestTimeout, text: "the body came too slowly"}
	}
	return &refusal{status: http.StatusBadRequest, text: fmt.Sprintf("the body cannot be read: %.500s", err)}
}
