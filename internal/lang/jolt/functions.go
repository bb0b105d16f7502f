package jolt

import (
	"math/big"
	"time"

	"github.com/google/uuid"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

// function returns a value, or false for arguments that it has no use for. It must not keep or change the slice.
type function func(m *machine, arguments []record.Value) (record.Value, bool)

var functions = map[string]function{
	"toLower":    ofEach(ofText(java.ToLower)),
	"toUpper":    ofEach(ofText(java.ToUpper)),
	"trim":       ofEach(ofText(java.Trim)),
	"toString":   ofEach(toString),
	"concat":     ofList(concat),
	"substring":  ofList(substring),
	"replace":    ofList(replace),
	"replaceAll": ofList(replaceAll),
	"join":       ofFirstAndList(join),
	"leftPad":    ofFirstAndList(pad(func(text, padding string) string { return padding + text })),
	"rightPad":   ofFirstAndList(pad(func(text, padding string) string { return text + padding })),
	"split":      split,

	"toBoolean":        ofEach(plain(toBoolean)),
	"toInteger":        ofEach(plain(toInteger)),
	"toLong":           ofEach(plain(toInteger)),
	"toDouble":         ofEach(plain(toDouble)),
	"abs":              ofEach(plain(abs)),
	"min":              ofOneOrList(keepNumber, extreme(-1)),
	"max":              ofOneOrList(keepNumber, extreme(+1)),
	"avg":              ofList(average),
	"intSum":           ofList(integerSum),
	"longSum":          ofList(integerSum),
	"doubleSum":        ofList(doubleSum),
	"intSubtract":      ofList(ofTwo(integerSubtract)),
	"longSubtract":     ofList(ofTwo(integerSubtract)),
	"doubleSubtract":   ofList(ofTwo(doubleSubtract)),
	"multiply":         ofList(ofTwo(multiply)),
	"divide":           ofList(ofTwo(divide)),
	"multiplyAndRound": ofList(rounded(multiply, exact)),
	"divideAndRound":   ofList(rounded(divide, func(v record.Value) *big.Rat { return new(big.Rat).SetFloat64(double(v)) })),

	"size":                   size,
	"firstElement":           ofList(func(_ *machine, items []record.Value) (record.Value, bool) { return items[0], true }),
	"lastElement":            ofList(func(_ *machine, items []record.Value) (record.Value, bool) { return items[len(items)-1], true }),
	"elementAt":              ofFirstAndList(elementAt),
	"toList":                 ofOneOrList(plain(func(v record.Value) (record.Value, bool) { return many(v), true }), toList),
	"sort":                   ofOneOrList(keepAny, sortItems),
	"squashDuplicates":       ofOneOrList(keepAny, squashDuplicates),
	"squashNulls":            ofWhole(func(m *machine, v record.Value) record.Value { return m.squashNulls(v, false) }),
	"recursivelySquashNulls": ofWhole(func(m *machine, v record.Value) record.Value { return m.squashNulls(v, true) }),

	"noop":      firstIf(func(record.Value) bool { return false }),
	"isPresent": firstIf(func(record.Value) bool { return true }),
	"notNull":   firstIf(func(v record.Value) bool { return !isNull(v) }),
	"isNull":    firstIf(isNull),

	"uuid":           always(func() record.Value { return record.String(uuid.NewString()) }),
	"nowEpochMillis": always(func() record.Value { return record.Int(time.Now().UnixMilli()) }),
	"now":            ofList(now),
	"fromEpochMilli": ofOneOrList(fromEpochMilliInUTC, fromEpochMilli),
	"toEpochMilli":   ofList(toEpochMilli),
	"formatDate":     ofList(formatDate),
	"dateAdd":        ofList(moveDate(+1)),
	"dateSubstract":  ofList(moveDate(-1)), // Jolt spells it so
}

// single is a function of one value.
type single func(m *machine, v record.Value) (record.Value, bool)

func plain(f func(record.Value) (record.Value, bool)) single {
	return func(_ *machine, v record.Value) (record.Value, bool) { return f(v) }
}

func keepAny(_ *machine, v record.Value) (record.Value, bool)    { return v, true }
func keepNumber(_ *machine, v record.Value) (record.Value, bool) { return v, isNumber(v) }

// spread takes one list as the arguments themselves.
func (m *machine) spread(arguments []record.Value) []record.Value {
	if len(arguments) == 1 && isList(arguments[0]) {
		arguments = arguments[0].Array()
		m.spend(len(arguments) / 8) // most functions only glance at an item
	}
	return arguments
}

// ofOneOrList gives one value to ofOne, and several or the items of a list to ofMany. Null and [] give nothing.
func ofOneOrList(ofOne single, ofMany function) function {
	return func(m *machine, arguments []record.Value) (record.Value, bool) {
		if len(arguments) == 1 && !isList(arguments[0]) {
			if ofOne == nil || isNull(arguments[0]) {
				return null, false
			}
			return ofOne(m, arguments[0])
		}
		if arguments = m.spread(arguments); len(arguments) == 0 {
			return null, false
		}
		return ofMany(m, arguments)
	}
}

func ofList(f function) function { return ofOneOrList(nil, f) }

func ofEach(f single) function {
	return ofOneOrList(f, func(m *machine, items []record.Value) (record.Value, bool) { return m.mapItems(items, f), true })
}

// mapItems leaves as they are the items that f has no use for.
func (m *machine) mapItems(items []record.Value, f single) record.Value {
	return m.rebuilt(record.Array(items), func(_ int, _ string, item record.Value) (record.Value, bool) {
		if changed, ok := f(m, item); ok {
			return changed, true
		}
		return item, true
	})
}

// ofWhole gives f one value, or several as a list. f must not return that list itself.
func ofWhole(f func(*machine, record.Value) record.Value) function {
	return ofOneOrList(
		func(m *machine, v record.Value) (record.Value, bool) { return f(m, v), true },
		func(m *machine, items []record.Value) (record.Value, bool) { return f(m, record.Array(items)), true })
}

func ofTwo(f func(a, b record.Value) (record.Value, bool)) function {
	return func(_ *machine, arguments []record.Value) (record.Value, bool) {
		if len(arguments) != 2 {
			return null, false
		}
		return f(arguments[0], arguments[1])
	}
}

// ofFirstAndList is for a function of one value and a list, or of one value and two or more others.
func ofFirstAndList(f func(m *machine, first record.Value, rest []record.Value) (record.Value, bool)) function {
	return func(m *machine, arguments []record.Value) (record.Value, bool) {
		if arguments = m.spread(arguments); len(arguments) < 2 || len(arguments) == 2 && !isList(arguments[1]) {
			return null, false
		}
		return f(m, arguments[0], m.spread(arguments[1:]))
	}
}

func firstIf(test func(record.Value) bool) function {
	return func(_ *machine, arguments []record.Value) (record.Value, bool) {
		if len(arguments) == 0 {
			return null, false
		}
		return arguments[0], test(arguments[0])
	}
}

func always(f func() record.Value) function {
	return func(*machine, []record.Value) (record.Value, bool) { return f(), true }
}
