package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/units"
)

// NiFi's defaults.
const (
	defaultPenalty    = "30 sec"
	defaultYield      = "1 sec"
	defaultMaxBackoff = "10 mins"
)

const century = "36500 days"

// period reads one of NiFi's periods, and gives -1 for what is none.
func period(text string) time.Duration {
	d, err := units.ParsePeriod(text)
	if err != nil {
		return -1
	}
	return d
}

// bounded cuts a period that is too long to count, which is NiFi's way to say "once" or "never".
func (c *converter) bounded(written string, n *node) string {
	unit := strings.TrimLeft(written, "0123456789")
	if period(written) >= 0 || unit == written || period("1"+unit) <= 0 {
		return written
	}
	c.tally("a period of centuries is cut to 100 years", n)
	return century
}

// role returns how the engine calls a processor, or nothing if Weir lacks it.
func (n *node) role() decl.Kind {
	switch declared := n.unit.Declared; {
	case declared == nil || n.unit.instance == nil:
		return ""
	case n.hasInput():
		return declared.Fed().Kind
	default:
		return declared.Kind
	}
}

// schedule adds when and how a processor runs.
func (c *converter) schedule(n *node, to *flow.Processor) {
	p := n.processor
	to.Schedule = c.timing(n)
	to.Primary = flag(p.Primary || p.Strategy == "PRIMARY_NODE_ONLY")
	if p.Penalty != "" && period(p.Penalty) != plan.DefaultPenalty {
		to.Penalty = text(c.bounded(p.Penalty, n))
	}
	c.workers(n, to)
	if to.Retry = c.retry(n); p.Yield != "" && period(p.Yield) != period(defaultYield) && to.Retry.Backoff.Value != p.Yield {
		c.tally("the yield duration is left out: Weir waits by itself after a fault, and when a source finds nothing", n)
	}
	if p.RunDurationMS > 0 {
		c.tally("the run duration is left out: Weir always works in batches", n)
	}
}

func (c *converter) timing(n *node) flow.Schedule {
	p := n.processor
	written := strings.TrimSpace(c.rewritten(n.in, p.Period))
	switch {
	case p.Strategy == "CRON_DRIVEN" && period(c.resolver(n.in)(p.Period)) >= 0: // as written, it would run on a timer
		reason := fmt.Sprintf("it is driven by a cron, and its schedule %q is a period; set the one that is meant, and remove `placeholder`", written)
		n.need(nifi.Finding{Reason: reason})
		n.unit.Placeholder = cmp.Or(n.unit.Placeholder, "its schedule was not valid in NiFi")
		return flow.Schedule{Every: text(written)}
	case p.Strategy == "CRON_DRIVEN" && c.from.Version.Before(2, 0):
		return flow.Schedule{Cron: text(written)}
	case p.Strategy == "CRON_DRIVEN":
		resolved := c.resolver(n.in)(p.Period)
		quartz := fromSpring(resolved)
		if quartz == resolved {
			return flow.Schedule{Cron: text(written)}
		}
		if resolved != p.Period {
			c.tally("the cron is written out in place of its parameter, since Weir numbers weekdays as NiFi 1 does", n)
		}
		return flow.Schedule{Cron: text(quartz)}
	case p.Strategy == "EVENT_DRIVEN" || written == "":
		return flow.Schedule{}
	case period(written) != 0:
		return flow.Schedule{Every: text(c.bounded(written, n))}
	case n.role() != decl.Source:
		return flow.Schedule{}
	}
	// Without a schedule, a source that always has more would rest between polls.
	if !n.unit.valid || n.unit.instance.Traits.Endless {
		return flow.Schedule{Every: text("0 sec")}
	}
	if n.unit.instance.Traits.Period > time.Second {
		c.tally("a source that ran without a pause now rests after a poll that finds nothing; `schedule` sets how long", n)
	}
	return flow.Schedule{}
}

func (c *converter) workers(n *node, to *flow.Processor) {
	tasks := min(n.processor.Tasks, flow.MaxWorkers)
	if tasks < n.processor.Tasks {
		c.tally("concurrent tasks are cut to the limit of "+strconv.Itoa(flow.MaxWorkers)+" workers", n)
	}
	switch role := n.role(); {
	case tasks <= 1:
	case role == decl.Source || role == decl.Processor || role != "" && n.unit.instance.Traits.OneWorker:
		c.tally("concurrent tasks are left out, since Weir runs such a step on one worker", n)
	case role == decl.Sink || role != "" && flow.RetriesEffects(n.unit.Declared): // NiFi's tasks keep no order either
		to.Workers, to.Key = text(strconv.Itoa(tasks)), text("${uuid}")
	default:
		to.Workers = text(strconv.Itoa(tasks))
	}
}

// retry follows NiFi, whose pause starts at the penalty or the yield duration and doubles, and which cannot try again
// what a source made.
func (c *converter) retry(n *node) (retry flow.Retry) {
	p := n.processor
	if p.Retries <= 0 || len(p.Retried) == 0 {
		return retry
	}
	if n.role() == decl.Source {
		c.tally("retries are left out, since they had no effect on a source", n)
		return retry
	}
	var names []string
	for _, name := range p.Retried {
		if name = n.weirName(name); name != "" && n.mayHave(name) {
			names = append(names, name)
		}
	}
	names = sorted(names)
	slices.SortFunc(names, byDetour)
	for _, name := range names {
		retry.On = append(retry.On, text(name))
	}
	if len(names) == 0 {
		c.tally("retries are left out, since the step lacks their relationships", n)
		return retry
	}
	first, most := cmp.Or(p.Yield, defaultYield), c.bounded(cmp.Or(p.MaxBackoff, defaultMaxBackoff), n)
	if p.Backoff != "YIELD_PROCESSOR" {
		first = cmp.Or(p.Penalty, defaultPenalty)
		c.tally("a FlowFile is retried in place, so later ones wait for it and do not pass it as they did in NiFi", n)
	}
	if period(most) == 0 {
		most = "1 ms"
	}
	if period(first) == 0 {
		first, most = "1 ms", "1 ms"
	} else if period(most) > 0 && period(first) > period(most) {
		first = most
	}
	retry.Attempts = text(strconv.Itoa(p.Retries))
	if period(first) != plan.DefaultBackoff {
		retry.Backoff = text(first)
	}
	if period(most) != max(plan.DefaultMaxBackoff, period(first)) {
		retry.MaxBackoff = text(most)
	}
	return retry
}
