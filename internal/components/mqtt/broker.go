package mqtt

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// broker is the properties of a connection.
type broker struct {
	// The broker, as tcp://host:1883, ssl://host:8883, ws://host/path or wss://host/path. Several, with commas between,
	// are tried in turn.
	URIs string `prop:"Broker URI,env"`
	// 5 is MQTT 5, 4 is 3.1.1, and 3 is 3.1. 0 tries 3.1.1, and then 3.1.
	Version string `prop:"MQTT Specification Version" default:"0" values:"0|5|4|3"`
	// The user to sign in as.
	User string `prop:"Username,optional,env"`
	// That user's password.
	Password sdk.Secret `prop:"Password,optional"`
	// Certificates and trust for ssl and wss. Without it, the system's authorities are trusted.
	TLS sdk.TLSService `prop:"SSL Context Service,optional"`
	// The name that the broker knows this client by. No two clients may share one. Without it, Weir makes one, which for
	// a lasting session stays the same as long as the data folder and the step do.
	ClientID string `prop:"Client ID,optional,env"`
	// How many seconds the broker may take to answer.
	Timeout int `prop:"Connection Timeout" was:"Connection Timeout (seconds)" default:"30" min:"1" max:"86400"`
	// The most seconds between signs of life. With 0 the broker expects none, and Weir still asks for one each minute.
	KeepAlive int `prop:"Keep Alive" was:"Keep Alive Interval (seconds)" default:"60" min:"0" max:"65535"`
	// What the broker publishes if the connection breaks.
	Will string `prop:"Last Will Message,optional"`
	// Its topic.
	WillTopic string `prop:"Last Will Topic" when:"Last Will Message"`
	// Whether the broker retains it.
	WillRetain bool `prop:"Last Will Retain" default:"false" when:"Last Will Message"`
	// Its quality of service.
	WillQoS int `prop:"Last Will QoS Level" default:"0" min:"0" max:"2" when:"Last Will Message"`
	// Reads records: from each message that arrives, or from a FlowFile that is published as a message for each.
	Reader record.ReaderService `prop:"Record Reader,optional" was:"record-reader"`
	// Writes those records.
	Writer record.WriterService `prop:"Record Writer,optional" was:"record-writer"`
	// The text between messages that share a FlowFile.
	Demarcator string `prop:"Message Demarcator,optional,env" was:"message-demarcator"`

	addresses []*url.URL
	label     string // the addresses, without what may be secret
}

func usualPort(scheme string) string {
	return map[string]string{"tcp": "1883", "ssl": "8883", "ws": "80", "wss": "443"}[scheme]
}

func (b *broker) validate() error {
	var problems []error
	var labels []string
	for text := range strings.SplitSeq(b.URIs, ",") {
		u, err := url.Parse(strings.TrimSpace(text))
		switch {
		case err != nil || u.Hostname() == "" || usualPort(u.Scheme) == "":
			return sdk.Invalid("Broker URI", "must be like tcp://host:1883, or begin with ssl://, ws:// or wss://")
		case u.User != nil:
			return sdk.Invalid("Broker URI", `must not hold a user; set "Username" and "Password"`)
		case b.TLS != nil && (u.Scheme == "tcp" || u.Scheme == "ws"):
			problems = append(problems, sdk.Warning("SSL Context Service", "has no effect on %s://; write ssl:// or wss://", u.Scheme))
		}
		b.addresses, labels = append(b.addresses, u), append(labels, network.Address(u))
	}
	b.label = strings.Join(labels, ",")
	if b.User == "" && b.Password.Reveal() != "" {
		problems = append(problems, sdk.Invalid("Username", `must be set with "Password"`))
	}
	if (b.Reader == nil) != (b.Writer == nil) {
		problems = append(problems, sdk.Invalid("Record Writer", `and "Record Reader" go together`))
	}
	if b.Reader != nil && b.Demarcator != "" {
		problems = append(problems, sdk.Invalid("Message Demarcator", `cannot be set with "Record Reader"`))
	}
	if err := checkTopic(b.WillTopic); b.Will != "" && err != nil {
		problems = append(problems, sdk.Invalid("Last Will Topic", "is not valid: %v", err))
	}
	return errors.Join(problems...)
}

// checkText refuses what a broker would hang up on.
func checkText(topic string) error {
	isUnfit := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Noncharacter_Code_Point) }
	switch {
	case topic == "" || len(topic) > 65535:
		return errors.New("a topic has from 1 to 65,535 bytes")
	case !utf8.ValidString(topic) || strings.ContainsFunc(topic, isUnfit):
		return fmt.Errorf("the topic %.200q is not printable text", topic)
	}
	return nil
}

func checkTopic(topic string) error {
	if strings.ContainsAny(topic, "+#") {
		return fmt.Errorf("the topic %.200q has a wildcard", topic)
	}
	return checkText(topic)
}

func checkFilter(filter string) error {
	levels := strings.Split(filter, "/")
	for i, level := range levels {
		if strings.ContainsAny(level, "+#") && level != "+" && (level != "#" || i < len(levels)-1) {
			return errors.New("a wildcard is a level of its own, and # the last")
		}
	}
	return checkText(filter)
}

func (b *broker) timeout() time.Duration { return time.Duration(b.Timeout) * time.Second }

// randomID has the 23 letters and digits that every broker must accept.
func randomID() string { return "weir" + rand.Text()[:19] }

// connect returns the first broker that answers. An error is Transient, or else a Pause.
func (b *broker) connect(ctx context.Context, h hello) (client, error) {
	var faults []error
	for _, u := range b.addresses {
		c, err := b.connectTo(ctx, u, h)
		if err == nil {
			return c, nil
		}
		faults = append(faults, fmt.Errorf("connect to %s: %w", network.Address(u), err))
	}
	err := errors.Join(faults...)
	for _, fault := range faults {
		if _, refused := errors.AsType[refusal](fault); !refused && !network.Misconfigured(fault) {
			return nil, sdk.Transient(err)
		}
	}
	return nil, sdk.Pause(err)
}

func (b *broker) connectTo(ctx context.Context, u *url.URL, h hello) (client, error) {
	ctx, cancel := context.WithTimeout(ctx, b.timeout())
	defer cancel()
	for version := b.Version; ; version = "3" {
		w, err := b.dial(ctx, u)
		if err != nil {
			return nil, err
		}
		keep := context.AfterFunc(ctx, func() { w.fail(errors.New("it did not answer in time")) })
		var c client
		if version == "5" {
			c, err = b.greet5(ctx, w, h)
		} else {
			c, err = b.greet3(w, h, version == "3")
		}
		if !keep() {
			err = errors.Join(err, ctx.Err())
		}
		if err == nil {
			go w.pingEvery(w.ping)
			return c, nil
		}
		if w.fail(err); version != "0" || !errors.Is(err, errVersion) {
			return nil, err
		}
	}
}

// Verify signs in under a name of its own, so that it disturbs no session.
func (b *broker) Verify(ctx context.Context) error {
	quiet := *b
	quiet.Will = ""
	c, err := quiet.connect(ctx, hello{id: randomID()})
	if err == nil {
		c.disconnect()
	}
	return err
}
