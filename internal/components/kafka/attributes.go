package kafka

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/sdk"
)

// labeller gives attributes to what is made from the messages of one partition. One goroutine uses it.
type labeller struct {
	*packer
	partition   string
	headerNames nameFilter
	text        strings.Builder // holds short values together, so that each need not be allocated
}

func (p *packer) newLabeller(message *kgo.Record) *labeller {
	return &labeller{packer: p, partition: strconv.Itoa(int(message.Partition)), headerNames: nameFilter{pattern: p.HeaderPattern}}
}

func (l *labeller) label(f *sdk.File, what *parcel) {
	first := what.first
	// Headers go first, so that none can pass for one of the attributes below.
	for _, header := range first.Headers {
		if l.wants(header) {
			f.Set(l.HeaderPrefix+header.Key, l.headerText(header.Value))
		}
	}
	offset := l.number(first.Offset)
	f.Set(attrTopic, first.Topic)
	f.Set(attrPartition, l.partition)
	f.Set(attrOffset, offset)
	if what.last != first {
		offset = l.number(what.last.Offset)
	}
	f.Set(attrMaxOffset, offset)
	f.Set(attrTimestamp, l.number(first.Timestamp.UnixMilli()))
	if first.Key != nil && l.KeyEncoding != noKey && (what.messages == 1 || l.SeparateByKey) {
		f.Set(attrKey, l.keyText(first.Key))
	}
	if what.messages == 1 && first.Value == nil {
		f.Set(attrTombstone, "true")
	}
	f.Set(attrCommitted, strconv.FormatBool(l.Commit))
	l.labelByVersion(f, what)

	switch {
	case what.err != nil && len(first.Headers) > 0:
		headers, _ := json.Marshal(first.Headers) // names and bytes cannot fail
		f.Set(attrHeaders, string(headers))
	case what.err != nil:
	case l.records != nil:
		f.Set(attrCount, l.number(int64(what.messages)))
		f.Set(attrRecordCount, l.number(int64(what.records)))
		for _, a := range what.attributes {
			f.Set(a.Name, a.Value)
		}
	case l.demarcator != nil:
		f.Set(attrCount, l.number(int64(what.messages)))
	}
}

// labelByVersion sets the attributes that only NiFi 1, or only NiFi 2 with its connection service, writes.
func (l *labeller) labelByVersion(f *sdk.File, what *parcel) {
	if l.Service != nil {
		f.Set(attrHeaderCount, l.number(int64(len(what.first.Headers))))
		return
	}
	f.Set(attrGroup, l.Group)
	if what.last.LeaderEpoch >= 0 {
		f.Set(attrLeaderEpoch, l.number(int64(what.last.LeaderEpoch)))
	}
}

func (l *labeller) wants(header kgo.RecordHeader) bool {
	return header.Value != nil && l.headerNames.matches(header.Key)
}

// sameHeaders tells whether two messages have the same wanted headers, in the same order.
func (l *labeller) sameHeaders(a, b *kgo.Record) bool {
	x, y := a.Headers, b.Headers
	for ; ; x, y = x[1:], y[1:] {
		for len(x) > 0 && !l.wants(x[0]) {
			x = x[1:]
		}
		for len(y) > 0 && !l.wants(y[0]) {
			y = y[1:]
		}
		if len(x) == 0 || len(y) == 0 {
			return len(x) == len(y)
		}
		if x[0].Key != y[0].Key || !bytes.Equal(x[0].Value, y[0].Value) {
			return false
		}
	}
}

func (l *labeller) headerText(value []byte) string {
	if l.HeaderFormat == "hex" {
		return hex.EncodeToString(value)
	}
	text, _ := l.HeaderCharset.Decode(value) // what cannot be decoded is replaced
	return l.validText(text)
}

func (l *labeller) keyText(key []byte) string {
	switch {
	case l.KeyEncoding != "hex":
		return l.validText(key)
	case l.Service == nil: // NiFi 1 writes capitals, and flows compare them
		return strings.ToUpper(hex.EncodeToString(key))
	default:
		return hex.EncodeToString(key)
	}
}

func (l *labeller) validText(text []byte) string {
	if !utf8.Valid(text) {
		return string(bytes.Runes(text))
	}
	return l.keep(text)
}

func (l *labeller) number(n int64) string {
	if 0 <= n && n < 100 {
		return strconv.Itoa(int(n)) // which allocates nothing
	}
	var digits [20]byte
	return l.keep(strconv.AppendInt(digits[:0], n, 10))
}

func (l *labeller) keep(text []byte) string {
	const maxSlab = 4 << 10
	if room := l.text.Cap(); room-l.text.Len() < len(text) {
		l.text.Reset()
		l.text.Grow(max(len(text), min(2*room+64, maxSlab)))
	}
	from := l.text.Len()
	l.text.Write(text)
	return l.text.String()[from:]
}

// messageAttributes is what a reader's or writer's expressions see of a message. Values are made only when asked for.
type messageAttributes struct {
	labels  *labeller
	message *kgo.Record
}

func (a *messageAttributes) Lookup(name string) (string, bool) {
	l, message := a.labels, a.message
	switch name {
	case attrTopic:
		return message.Topic, true
	case attrPartition:
		return l.partition, true
	case attrOffset:
		return l.number(message.Offset), true
	case attrTimestamp:
		return l.number(message.Timestamp.UnixMilli()), true
	case attrKey:
		return l.keyText(message.Key), message.Key != nil
	}
	name, prefixed := strings.CutPrefix(name, l.HeaderPrefix)
	for i := len(message.Headers) - 1; i >= 0 && prefixed; i-- {
		if header := message.Headers[i]; header.Key == name && l.wants(header) {
			return l.headerText(header.Value), true
		}
	}
	return "", false
}
