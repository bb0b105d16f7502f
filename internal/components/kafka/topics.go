package kafka

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
)

// partition is one partition of one topic.
type partition struct {
	topic  string
	number int32
}

func (p partition) String() string { return p.topic + "/" + strconv.Itoa(int(p.number)) }

func comparePartitions(a, b partition) int {
	return cmp.Or(cmp.Compare(a.topic, b.topic), cmp.Compare(a.number, b.number))
}

func flatten(byTopic map[string][]int32) (all []partition) {
	for topic, numbers := range byTopic {
		for _, number := range numbers {
			all = append(all, partition{topic, number})
		}
	}
	slices.SortFunc(all, comparePartitions)
	return all
}

// topicInfo is what the cluster says of a topic.
type topicInfo struct {
	id         topicID
	partitions int32
	internal   bool
}

// topicID tells a topic from an earlier one of the same name. Brokers before 2.8 give only zeros.
type topicID [16]byte

// String is the form that Kafka's tools print.
func (id topicID) String() string {
	if id == (topicID{}) {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(id[:])
}

type topics map[string]topicInfo

func (t topics) names() []string { return slices.Sorted(maps.Keys(t)) }

func (t topics) partitions() (all []partition) {
	for _, name := range t.names() {
		for number := range t[name].partitions {
			all = append(all, partition{name, number})
		}
	}
	return all
}

// describe returns those of the named topics that exist, or all that do if names is nil.
func (c *connection) describe(ctx context.Context, client *kgo.Client, names []string) (topics, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	request := kmsg.NewPtrMetadataRequest()
	if names != nil {
		request.Topics = make([]kmsg.MetadataRequestTopic, len(names))
		request.AllowAutoTopicCreation, _ = client.OptValue(kgo.AllowAutoTopicCreation).(bool)
	}
	for i := range names {
		request.Topics[i].Topic = &names[i]
	}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return nil, c.fault("reach Kafka", err)
	}
	found := topics{}
	for _, t := range response.Topics {
		switch err := kerr.ErrorForCode(t.ErrorCode); {
		case t.Topic == nil || errors.Is(err, kerr.UnknownTopicOrPartition):
		case err != nil:
			return nil, c.fault(fmt.Sprintf("look up topic %q", *t.Topic), err)
		default:
			found[*t.Topic] = topicInfo{t.TopicID, int32(len(t.Partitions)), t.IsInternal}
		}
	}
	return found, nil
}

// subscription is the topics that a consumer wants: by name, or by a pattern.
type subscription struct {
	names   []string
	pattern *java.Regex
}

func subscribe(text, format string) (subscription, error) {
	if format == "pattern" {
		pattern, err := java.CompileRegex(text)
		return subscription{pattern: pattern}, err
	}
	names := slices.Compact(slices.Sorted(slices.Values(splitList(text))))
	if len(names) == 0 {
		return subscription{}, errors.New("it names no topic")
	}
	for _, name := range names {
		if err := checkTopicName(name); err != nil {
			return subscription{}, fmt.Errorf(`%w; for a regular expression, set "Topic Format" to pattern`, err)
		}
	}
	return subscription{names: names}, nil
}

var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

func checkTopicName(name string) error {
	if !topicName.MatchString(name) || name == "." || name == ".." {
		return fmt.Errorf("%q cannot name a topic, which takes 1 to 249 letters, digits, dots, dashes and underscores", name)
	}
	return nil
}

// find returns the wanted topics that exist.
func (s subscription) find(ctx context.Context, c *connection, client *kgo.Client) (topics, error) {
	found, err := c.describe(ctx, client, s.names)
	if err != nil || s.pattern == nil {
		return found, err
	}
	for name, topic := range found {
		matches, err := s.pattern.Matches(name)
		if err != nil {
			return nil, fmt.Errorf("match topic %q: %w", name, err)
		}
		if !matches || topic.internal {
			delete(found, name)
		}
	}
	return found, nil
}

// missing describes what is wanted and was not found, or returns nil.
func (s subscription) missing(c *connection, found topics) error {
	if s.pattern != nil && len(found) == 0 {
		return sdk.Transient(fmt.Errorf("no topic at %s matches %q yet", c.brokers, s.pattern))
	}
	var all []error
	for _, name := range s.names {
		if _, exists := found[name]; !exists {
			all = append(all, c.noSuchTopic(name))
		}
	}
	return errors.Join(all...)
}

func (c *connection) noSuchTopic(name string) error {
	return sdk.Transient(fmt.Errorf("topic %q does not exist at %s yet", name, c.brokers))
}
