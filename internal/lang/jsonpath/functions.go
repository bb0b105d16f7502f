package jsonpath

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/lang/java"
)

type function uint8

const (
	fnMin function = iota
	fnMax
	fnSum
	fnAvg
	fnStddev
	fnLength
	fnKeys
	fnConcat
	fnAppend
	fnFirst
	fnLast
	fnIndex
)

var functions = map[string]function{
	"min": fnMin, "max": fnMax, "sum": fnSum, "avg": fnAvg, "stddev": fnStddev,
	"length": fnLength, "size": fnLength, "keys": fnKeys, "concat": fnConcat,
	"append": fnAppend, "first": fnFirst, "last": fnLast, "index": fnIndex,
}

var errNoElement = errors.New("the array has no such element")

// call applies a function to v. Paths among its arguments start at the root, even those written with @.
func (w *walk) call(c *call, v Value) (Value, error) {
	arguments := make([]Value, len(c.arguments))
	for i, argument := range c.arguments {
		var err error
		if arguments[i] = argument.value; argument.path != nil {
			arguments[i], err = w.readArgument(argument.path, w.root)
		}
		if err == nil {
			err = w.spend(arguments[i].size() / bytesPerVisit)
		}
		if err != nil {
			return Value{}, err
		}
	}
	if c.counted != nil {
		counted, err := w.readArgument(c.counted, v)
		if err != nil {
			return Value{}, err
		}
		if counted.Kind() == Array {
			v = counted
		}
	}
	result, err := c.function.apply(v, arguments)
	if err != nil {
		return Value{}, fmt.Errorf("%s(): %w", c.name, err)
	}
	return result, nil
}

// readArgument reads an argument as strictly as the path around it is read.
func (w *walk) readArgument(p *Path, root Value) (Value, error) {
	inner := walk{reading: w.reading, path: p, root: root, strict: w.strict}
	return inner.result(root)
}

func (f function) apply(v Value, arguments []Value) (Value, error) {
	switch f {
	case fnLength:
		if v.Scalar() {
			return nullValue, nil
		}
		return scalar(Number, strconv.Itoa(v.Len())), nil
	case fnKeys:
		return keys(v), nil
	case fnConcat:
		return concat(v, arguments), nil
	case fnAppend:
		if v.Kind() != Array {
			return v, nil
		}
		return gather(Array, append(flatten(v), arguments...)), nil
	case fnFirst:
		return element(v, 0)
	case fnLast:
		return element(v, -1)
	case fnIndex:
		indexes := numbers(flatten(arguments...))
		if len(indexes) == 0 && v.Kind() == Array {
			return Value{}, fmt.Errorf("needs a number: %w", errNoElement)
		}
		return element(v, int(max(math.MinInt32, min(append(indexes, 0)[0], math.MaxInt32))))
	default:
		if v.Kind() == Array {
			arguments = append([]Value{v}, arguments...)
		}
		return f.aggregate(numbers(flatten(arguments...)))
	}
}

// flatten replaces each array by its elements.
func flatten(values ...Value) (flat []Value) {
	for _, v := range values {
		if v.Kind() != Array {
			flat = append(flat, v)
		}
		for _, element := range v.Elements() {
			flat = append(flat, element)
		}
	}
	return flat
}

func numbers(values []Value) (floats []float64) {
	for _, v := range values {
		if v.Kind() == Number {
			floats = append(floats, toFloat(v))
		}
	}
	return floats
}

func (f function) aggregate(values []float64) (Value, error) {
	if len(values) == 0 {
		return Value{}, errors.New("there are no numbers to work on")
	}
	var sum, squares float64
	for _, x := range values {
		sum += x
		squares += float64(x * x) // The conversion forbids a fused multiply-add, which rounds unlike Java.
	}
	result, count := sum, float64(len(values))
	switch f {
	case fnMin:
		result = slices.Min(values)
	case fnMax:
		result = slices.Max(values)
	case fnAvg:
		result = sum / count
	case fnStddev:
		result = math.Sqrt(max(0, squares/count-sum*sum/count/count))
	default:
	}
	if math.IsInf(result, 0) || math.IsNaN(result) {
		return Value{}, errors.New("the result is too large for a double")
	}
	return scalar(Number, java.FormatDouble(result)), nil
}

func keys(v Value) Value {
	if v.Kind() != Object {
		return nullValue
	}
	names := make([]Value, 0, v.Len())
	for name := range v.members() {
		names = append(names, name)
	}
	return gather(Array, names)
}

// concat joins an array's strings, then all arguments but null.
func concat(v Value, arguments []Value) Value {
	var text strings.Builder
	for _, element := range v.Elements() {
		if element.Kind() == String {
			text.WriteString(element.Text())
		}
	}
	for _, argument := range flatten(arguments...) {
		if argument.Kind() != Null {
			text.WriteString(argument.Text())
		}
	}
	return stringValue(text.String())
}

func element(array Value, index int) (Value, error) {
	switch {
	case array.Kind() != Array:
		return Value{}, fmt.Errorf("needs an array, not %s", array.Kind())
	case index >= array.Len():
		return Value{}, errNoElement
	case index < -array.Len():
		return Value{}, fmt.Errorf("the array has only %d elements", array.Len())
	case index < 0:
		index += array.Len()
	}
	return array.Index(index), nil
}
