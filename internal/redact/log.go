package redact

import (
	"context"
	"log/slog"
)

// Logger returns a logger that masks each message and value with the Redactor that current returns at that time.
func Logger(log *slog.Logger, current func() *Redactor) *slog.Logger {
	return slog.New(handler{next: log.Handler(), current: current})
}

type handler struct {
	next    slog.Handler
	current func() *Redactor
}

func (h handler) Enabled(ctx context.Context, level slog.Level) bool {
	return h.next.Enabled(ctx, level)
}

func (h handler) Handle(ctx context.Context, entry slog.Record) error {
	clean := slog.NewRecord(entry.Time, entry.Level, h.current().Text(entry.Message), entry.PC)
	entry.Attrs(func(a slog.Attr) bool {
		clean.AddAttrs(h.mask(a))
		return true
	})
	return h.next.Handle(ctx, clean)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{next: h.next.WithAttrs(h.maskAll(attrs)), current: h.current}
}

func (h handler) WithGroup(name string) slog.Handler {
	return handler{next: h.next.WithGroup(name), current: h.current}
}

func (h handler) maskAll(attrs []slog.Attr) []slog.Attr {
	clean := make([]slog.Attr, len(attrs))
	for i, a := range attrs {
		clean[i] = h.mask(a)
	}
	return clean
}

func (h handler) mask(a slog.Attr) slog.Attr {
	a.Key = h.current().Text(a.Key) // it may be an attribute's name
	switch value := a.Value.Resolve(); value.Kind() {
	case slog.KindString, slog.KindAny:
		return slog.String(a.Key, h.current().Text(value.String()))
	case slog.KindGroup:
		return slog.GroupAttrs(a.Key, h.maskAll(value.Group())...)
	default:
		return a
	}
}
