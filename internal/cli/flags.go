package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/weirflow/weir/internal/units"
)

// sizeFlag is a number of bytes above zero, typed as in a flow file.
type sizeFlag int64

func (*sizeFlag) Type() string     { return "size" }
func (f *sizeFlag) String() string { return units.Size(int64(*f)) }

func (f *sizeFlag) Set(text string) error {
	size, err := units.ParseSize(text)
	if err == nil && size == 0 {
		err = errors.New("it must be more than 0")
	}
	*f = sizeFlag(size)
	return err
}

// periodFlag is a period, typed as in a flow file.
type periodFlag time.Duration

func (*periodFlag) Type() string     { return "period" }
func (f *periodFlag) String() string { return time.Duration(*f).String() }

func (f *periodFlag) Set(text string) error {
	period, err := units.ParsePeriod(text)
	*f = periodFlag(max(period, 0))
	return err
}

// timeFlag is a time, or a period before now.
type timeFlag time.Time

func (*timeFlag) Type() string   { return "time" }
func (*timeFlag) String() string { return "" }

func (f *timeFlag) Set(text string) error {
	if ago, err := units.ParsePeriod(text); err == nil && ago >= 0 {
		*f = timeFlag(time.Now().Add(-ago))
		return nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			*f = timeFlag(t)
			return nil
		}
	}
	return fmt.Errorf("give a time such as %q, or how long ago, such as 2h", "2026-03-01 14:30")
}

// levelFlag is the least level that is logged.
type levelFlag slog.Level

func (*levelFlag) Type() string     { return "level" }
func (f *levelFlag) String() string { return slog.Level(*f).String() }

func (f *levelFlag) Set(text string) error {
	if (*slog.Level)(f).UnmarshalText([]byte(text)) != nil {
		return errors.New("choose from: debug, info, warn, error")
	}
	return nil
}

// folderFlag is a data folder. It is never empty, so that an unset shell variable does not choose the default one.
type folderFlag string

func (*folderFlag) Type() string     { return "folder" }
func (f *folderFlag) String() string { return string(*f) }

func (f *folderFlag) Set(text string) error {
	if *f = folderFlag(text); text == "" {
		return errors.New("it needs a folder")
	}
	return nil
}
