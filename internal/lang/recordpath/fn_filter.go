package recordpath

import (
	"errors"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

func asFilter(f *function) *function {
	f.filter = true
	return f
}

func finds(test func(text, wanted string) bool) *function {
	return asFilter(mapping(2, 2, keepNulls, func(subject record.Value, with options) (record.Value, error) {
		if isNull(subject) || isNull(with[0]) {
			return record.Bool(false), nil
		}
		text, wanted, err := textsOf(subject, with[0])
		return record.Bool(test(text, wanted)), err
	}))
}

func matches(test func(*java.Regex, string) (bool, error)) *function {
	return asFilter(compiledMapping(2, 2, keepNulls, java.CompileRegex,
		func(subject record.Value, regex *java.Regex, _ options) (record.Value, error) {
			text, err := textOf(subject)
			if err != nil || isNull(subject) || regex == nil {
				return record.Bool(false), err
			}
			found, err := test(regex, text)
			return record.Bool(found), err
		}))
}

// lacks takes an array, a map or a record as NiFi does: never empty.
func lacks(test func(string) bool) *function {
	return asFilter(mapping(1, 1, keepNulls, func(subject record.Value, _ options) (record.Value, error) {
		switch subject.Kind() {
		case record.KindNull, record.KindString:
			return record.Bool(test(subject.Text())), nil
		case record.KindBytes:
			return record.Bool(test(string(subject.Bytes()))), nil
		default:
			return record.Bool(false), nil
		}
	}))
}

func bindNot(args []node) (body, error) {
	if !isCondition(args[0]) {
		return nil, errors.New("takes a comparison, or a filter function such as contains")
	}
	return mapper(func(answer record.Value, _ options) (record.Value, error) {
		return record.Bool(!answer.Bool()), nil
	}).each(keepNulls), nil
}
