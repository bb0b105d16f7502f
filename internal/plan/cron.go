package plan

import (
	"fmt"
	"time"

	"github.com/weirflow/weir/internal/lang/cron"
)

// Next returns a function that gives the cron schedule's first time after a moment, or false if there is none.
func (s Schedule) Next() (func(after time.Time) (time.Time, bool), error) {
	zone := time.Local
	if s.Zone != "" {
		var err error
		if zone, err = time.LoadLocation(s.Zone); err != nil {
			return nil, fmt.Errorf("%q is not a time zone such as Europe/Madrid", s.Zone)
		}
	}
	times, err := cron.Parse(s.Cron)
	if err != nil {
		return nil, fmt.Errorf("%q is not a Quartz schedule (second minute hour day month weekday [year]): %w", s.Cron, err)
	}
	return func(after time.Time) (time.Time, bool) { return times.Next(after.In(zone)) }, nil
}
