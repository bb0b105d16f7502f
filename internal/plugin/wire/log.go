package wire

import (
	"log/slog"
	"math"
	"time"
)

// The kinds of a log attribute. Any other value crosses as its text.
const (
	logText = iota
	logInt
	logUint
	logFloat
	logBool
	logDuration
	logTime
	logGroup
)

const maxLogGroups = 32

// LogAttrs adds the attributes of a log entry.
func (w *Writer) LogAttrs(attrs []slog.Attr) *Writer { return w.logAttrs(attrs, 0) }

func (w *Writer) logAttrs(attrs []slog.Attr, depth int) *Writer {
	w.Count(len(attrs))
	for _, a := range attrs {
		w.Text(a.Key)
		switch v := a.Value.Resolve(); {
		case v.Kind() == slog.KindInt64:
			w.Uint(logInt).Int(v.Int64())
		case v.Kind() == slog.KindUint64:
			w.Uint(logUint).Uint(v.Uint64())
		case v.Kind() == slog.KindFloat64:
			w.Uint(logFloat).Uint(math.Float64bits(v.Float64()))
		case v.Kind() == slog.KindBool:
			w.Uint(logBool).Bool(v.Bool())
		case v.Kind() == slog.KindDuration:
			w.Uint(logDuration).Int(int64(v.Duration()))
		case v.Kind() == slog.KindTime:
			_, offset := v.Time().Zone()
			w.Uint(logTime).Int(v.Time().Unix()).Count(v.Time().Nanosecond()).Int(int64(offset))
		case v.Kind() == slog.KindGroup && depth < maxLogGroups:
			w.Uint(logGroup).logAttrs(v.Group(), depth+1)
		default:
			w.Uint(logText).Text(v.String())
		}
	}
	return w
}

// LogAttrs reads the attributes of a log entry.
func (r *Reader) LogAttrs() []slog.Attr { return r.logAttrs(0) }

func (r *Reader) logAttrs(depth int) []slog.Attr {
	if depth > maxLogGroups {
		r.Refuse("a log entry has more than %d levels of groups", maxLogGroups)
	}
	return ReadList(r, func() slog.Attr {
		switch key := r.Text(); r.Uint() {
		case logInt:
			return slog.Int64(key, r.Int())
		case logUint:
			return slog.Uint64(key, r.Uint())
		case logFloat:
			return slog.Float64(key, math.Float64frombits(r.Uint()))
		case logBool:
			return slog.Bool(key, r.Bool())
		case logDuration:
			return slog.Duration(key, time.Duration(r.Int()))
		case logTime:
			return slog.Time(key, time.Unix(r.Int(), int64(r.Uint())).In(time.FixedZone("", int(r.Int()))))
		case logGroup:
			return slog.GroupAttrs(key, r.logAttrs(depth+1)...)
		default:
			return slog.String(key, r.Text())
		}
	})
}
