package recordpath

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

func findCharset(name string) (charset.Charset, error) {
	if name == "" {
		return charset.Charset{}, nil
	}
	return charset.Lookup(name)
}

// binary returns bytes, which JSON carries as a list of numbers.
func binary(v record.Value) ([]byte, error) {
	if v.Kind() != record.KindString && v.Kind() != record.KindBytes && v.Kind() != record.KindArray {
		return nil, fmt.Errorf("takes text or bytes, not %s", convert.Describe(v))
	}
	v, err := plain.To(v, &record.Type{Kind: record.KindBytes})
	return v.Bytes(), err
}

// decoded puts U+FFFD for bytes that are not UTF-8, as Java does.
func decoded(data []byte) record.Value {
	return record.String(formats.Share(bytes.ToValidUTF8(data, []byte("\uFFFD"))))
}

func toString(subject record.Value, set charset.Charset, _ options) (record.Value, error) {
	if subject.Kind() != record.KindBytes && subject.Kind() != record.KindArray {
		text, err := textOf(subject)
		return record.String(text), err
	}
	data, err := binary(subject)
	if err == nil {
		data, err = set.Decode(data)
	}
	return decoded(data), err
}

func requireText(v record.Value) error {
	if v.Kind() != record.KindString {
		return fmt.Errorf("takes text, not %s", convert.Describe(v))
	}
	return nil
}

func toBytes(subject record.Value, set charset.Charset, _ options) (record.Value, error) {
	if err := requireText(subject); err != nil {
		return subject, err
	}
	data, err := set.Encode([]byte(subject.Text()))
	return record.Bytes(data), err
}

// like returns data as text if the subject was text, and else as bytes.
func like(subject record.Value, data []byte) record.Value {
	if subject.Kind() == record.KindString {
		return decoded(data)
	}
	return record.Bytes(data)
}

func base64Encode(subject record.Value, _ options) (record.Value, error) {
	data, err := binary(subject)
	return like(subject, base64.StdEncoding.AppendEncode(nil, data)), err
}

func base64Decode(subject record.Value, _ options) (record.Value, error) {
	data, err := binary(subject)
	if err != nil {
		return subject, err
	}
	if data, err = base64.RawStdEncoding.AppendDecode(nil, bytes.TrimRight(data, "=\r\n")); err != nil {
		return subject, fmt.Errorf("%s is not Base64", convert.Describe(subject))
	}
	return like(subject, data), nil
}

type digest = func(message []byte) []byte

func hash(subject record.Value, sum digest, _ options) (record.Value, error) {
	if sum == nil {
		// NiFi passes the value on, and so leaks what was to be masked.
		return subject, errors.New("the algorithm is null")
	}
	message := subject.Bytes()
	if subject.Kind() != record.KindBytes {
		var err error
		if message, err = plain.AppendText(nil, subject); err != nil {
			return subject, err
		}
	}
	return record.String(hex.EncodeToString(sum(message))), nil
}

func parseNamespace(text string) (uuid.UUID, error) {
	namespace, err := uuid.Parse(strings.TrimSpace(text))
	if err != nil {
		return namespace, fmt.Errorf("the namespace %s is not a UUID", java.Excerpt(text))
	}
	return namespace, nil
}

func uuid5(subject record.Value, namespace uuid.UUID, _ options) (record.Value, error) {
	if isNull(subject) {
		namespace = uuid.Nil
	}
	name, err := plain.AppendText(nil, subject)
	return record.String(uuid.NewSHA1(namespace, name).String()), err
}
