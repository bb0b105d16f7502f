package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/sdk"
)

// maxMessage bounds a message, and a batch of them before and after compression.
const maxMessage = 256 << 20

// connection is all that is needed to make a client, from whichever face it came.
type connection struct {
	brokers  brokerList
	protocol string
	security *security
	tuning   tuning
	timeout  time.Duration

	uncommitted bool
	maxPoll     int

	metadataWait, ackWait time.Duration
}

// open makes a client, which connects at its first request. The user's own properties override options.
func (c *connection) open(options ...kgo.Opt) (*kgo.Client, error) {
	client, err := kgo.NewClient(c.options(options)...)
	if err != nil {
		return nil, fmt.Errorf("set up the Kafka client: %w", err)
	}
	return client, nil
}

func (c *connection) options(particular []kgo.Opt) []kgo.Opt {
	common := []kgo.Opt{
		kgo.SeedBrokers(c.brokers...),
		kgo.ClientID("weir"),
		kgo.DisableClientMetrics(),
		kgo.MetadataMinAge(250 * time.Millisecond),
		// The engine retries, and says why meanwhile. The client only needs to ride out a change of leader.
		kgo.RequestRetries(5),
		kgo.RetryBackoffFn(func(tries int) time.Duration { return 25 * time.Millisecond << min(tries, 6) }),
	}
	return slices.Concat(common, c.security.options(c.protocol), particular, c.tuning.options[consumers|publishers])
}

// address names a topic for provenance.
func (c *connection) address(topic string) string {
	return "kafka://" + c.brokers.String() + "/" + topic
}

// fault says what failed where, and marks it as transient unless only other settings can mend it.
func (c *connection) fault(doing string, err error) error {
	if err == nil {
		return nil
	}
	described := fmt.Errorf("%s at %s: %w", doing, c.brokers, err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	_, hungUp := errors.AsType[*kgo.ErrFirstReadEOF](err)
	alert, _ := errors.AsType[*net.OpError](err)
	switch {
	case isAny(err, kerr.SaslAuthenticationFailed):
		return fmt.Errorf(`%w; check "Username" and "Password"`, described)
	case isAny(err, kerr.UnsupportedSaslMechanism, kerr.IllegalSaslState):
		return fmt.Errorf(`%w; check "Security Protocol" and "SASL Mechanism"`, described)
	case untrusted, alert != nil && alert.Op == "remote error":
		return fmt.Errorf(`%w; check the certificates of "SSL Context Service"`, described)
	case isAny(err, kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed, kerr.ClusterAuthorizationFailed,
		kerr.TransactionalIDAuthorizationFailed):
		return described
	case isAny(err, kerr.ProducerFenced, kerr.InvalidProducerEpoch):
		described = fmt.Errorf("%w; the transaction outlasted transaction.timeout.ms, or a copy of this data folder is running", described)
	case notTLS, hungUp, isWrongProtocol(err):
		// A broker that is starting looks the same.
		described = fmt.Errorf(`%w; "Security Protocol" is %s, which must match the broker's listener`, described, c.protocol)
	case errors.Is(err, context.DeadlineExceeded):
		described = fmt.Errorf("%s at %s: no answer in time", doing, c.brokers)
	}
	return sdk.Transient(described)
}

// isWrongProtocol knows two signs for which the client has no type of error.
func isWrongProtocol(err error) bool {
	return strings.HasSuffix(err.Error(), "EOF") || strings.Contains(err.Error(), "tls alert record")
}

func isAny(err error, kinds ...error) bool {
	return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
}

// check finds values that the client would refuse, such as a heartbeat slower than the session.
func (c *connection) check(options []kgo.Opt) error {
	plain := *c
	plain.protocol = "PLAINTEXT" // the TLS service is not open yet
	if err := kgo.ValidateOpts(plain.options(options)...); err != nil {
		return fmt.Errorf("the Kafka client properties are not valid: %w", err)
	}
	return nil
}
