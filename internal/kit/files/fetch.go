package files

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"github.com/weirflow/weir/sdk"
)

// Fetch is the reading of one file into a FlowFile.
type Fetch struct {
	From   Opener
	Path   string
	Decode Decoder
	// Then is called once the file is open. It may refuse the file, or return what [Complete] is to do with it. Its
	// Path and Version are filled in.
	Then func(opened Entry) (*Note, error)
}

// Into replaces f's content with the file's, unless that changes meanwhile, which is [ErrChanged].
func (c Fetch) Into(ctx context.Context, f *sdk.File) (Entry, error) {
	source, opened, err := c.From.Open(ctx, c.Path)
	if err != nil {
		return Entry{}, err
	}
	defer func() { _ = source.Close() }() // it was only read
	var note *Note
	if c.Then != nil {
		if note, err = c.Then(opened); err != nil {
			return opened, err
		}
	}
	if err := load(ctx, f, source, opened, c.Decode); err != nil {
		return opened, fmt.Errorf("read %s: %w", c.Path, err)
	}
	if note != nil {
		note.Path, note.Version = []byte(c.Path), opened.Version
		f.Tx().AfterDurable(note)
	}
	return opened, nil
}

// CheckAsListed refuses a file that is not what the attributes file.size and file.lastModifiedTime say, if f has them.
// A file that is about to be moved or deleted could otherwise go when it is half written.
func CheckAsListed(f *sdk.File, now Entry) error {
	size, sizeErr := strconv.ParseInt(f.Get("file.size"), 10, 64)
	modified, timeErr := time.Parse(TimeLayout, f.Get("file.lastModifiedTime"))
	if sizeErr == nil && timeErr == nil && (size != now.Size || modified.Unix() != now.ModTime().Unix()) {
		return fmt.Errorf("%s has changed since it was listed and may be half written, so it is left to be listed again", now.Path)
	}
	return nil
}

// LogLevel is the choice of how loudly to tell of a file that cannot be fetched.
type LogLevel struct{ level *slog.Level }

// LoggedAt returns a level that is no choice.
func LoggedAt(level slog.Level) LogLevel { return LogLevel{&level} }

// Options gives NiFi's values.
func (LogLevel) Options() map[string]LogLevel {
	return map[string]LogLevel{
		"TRACE": {new(slog.LevelDebug)}, "DEBUG": {new(slog.LevelDebug)}, "INFO": {new(slog.LevelInfo)},
		"WARN": {new(slog.LevelWarn)}, "ERROR": {new(slog.LevelError)}, "FATAL": {new(slog.LevelError)}, "NONE": {},
	}
}

// Refuse logs at this level why f's file cannot be fetched, and fails f to a relationship, with a penalty.
func (l LogLevel) Refuse(ctx context.Context, f *sdk.File, to sdk.Rel, reason error) {
	if l.level != nil {
		f.Tx().Env().Log().Log(ctx, *l.level, "Cannot fetch a file", "reason", reason)
	}
	f.Penalize()
	f.Route(to)
	f.Fail(reason)
}
