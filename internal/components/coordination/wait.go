package coordination

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/weirflow/weir/internal/kit/inside"
	"github.com/weirflow/weir/internal/txn"
	"github.com/weirflow/weir/sdk"
)

const (
	attrWaitStart = "wait.start.timestamp"
	attrCounter   = "wait.counter."

	defaultLook  = time.Second      // between two looks at an outside cache
	defaultRound = 10 * time.Second // between two rounds of a loop through other steps
	leastRest    = 50 * time.Millisecond
	// lookPerKey keeps the looks at an outside cache to about a thousand a second, however many signals are awaited.
	lookPerKey = time.Millisecond
)

// Wait holds each FlowFile until Notify has counted its signal, or its time is up. Route "wait" back to it. FlowFiles
// then sleep in their queue at no cost, and those with other signals pass them.
type Wait struct {
	// The signal's name, which is its key in the cache.
	Signal sdk.Expr[string] `prop:"Release Signal Identifier" was:"release-signal-id"`
	// The count to wait for, which is then taken off the counter. With 0 there is nothing to wait for.
	Target sdk.Expr[int64] `prop:"Target Signal Count" was:"target-signal-count" default:"1" min:"0"`
	// The counter to look at. Without one it is the sum of all.
	Counter sdk.Expr[string] `prop:"Signal Counter Name,optional" was:"signal-counter-name"`
	// How many FlowFiles of one signal are given the same wait.counter attributes, if they pass together.
	Buffer int `prop:"Wait Buffer Count" was:"wait-buffer-count" default:"1" min:"1"`
	// How many FlowFiles pass each time that the count is reached. With 0 all do, and the count stays, like an open gate.
	Releasable sdk.Expr[int64] `prop:"Releasable FlowFile Count" was:"releasable-flowfile-count" default:"1" min:"0"`
	// How long a FlowFile waits. A restart does not make it begin again.
	Expiration time.Duration `prop:"Expiration Duration" was:"expiration-duration" default:"10 min"`
	receiptKeeper
	// Whether the signal's attributes replace those that the FlowFile has.
	Copy string `prop:"Attribute Copy Mode" was:"attribute-copy-mode" default:"keeporiginal" values:"replace|keeporiginal"`
	// With keep, FlowFiles never go to "wait", and those that wait count towards the back pressure of their queue.
	Mode string `prop:"Wait Mode" was:"wait-mode" default:"wait" values:"wait|keep"`
	// The time between two looks at an outside cache, else a second; and between two rounds of a "wait" loop that passes
	// other steps, else 10 seconds.
	Rest time.Duration `prop:"Wait Penalty Duration,optional" was:"wait-penalty-duration"`

	// FlowFiles whose signal has come.
	Success sdk.Rel
	// FlowFiles whose signal has not come. If this leads straight back to the step, they stay where they are instead.
	Wait sdk.Rel `when:"Wait Mode=wait"`
	// FlowFiles whose time is up.
	Expired sdk.Rel
	// FlowFiles without a signal's name or whole counts, or whose key holds something else.
	Failure sdk.Rel

	nextLook time.Time
	told     bool // that a run which could end waits for an outside signal
}

// A waiter is a FlowFile in one call.
type waiter struct {
	*sdk.File
	need    need
	started time.Time
	slept   time.Time // since when it has been parked, or now
	stamped bool      // it has been to "wait"
	overdue bool
	behind  bool // one with the same need has waited longer

	released bool
	saw      sight
}

func (n need) line(key string) txn.Line {
	return txn.Line{Key: key, Name: fmt.Sprintf("%d %d %q", n.target, n.releasable, n.counter)}
}

func needOf(line txn.Line) (n need) {
	_, _ = fmt.Sscanf(line.Name, "%d %d %q", &n.target, &n.releasable, &n.counter) // as line wrote it
	return n
}

func (p *Wait) Traits() sdk.Traits {
	return sdk.Traits{Batch: max(p.Buffer, leastBatch), DurableInput: p.isOutside()}
}

// A waitPass is one call.
type waitPass struct {
	*Wait
	tx     *txn.Tx
	step   txn.StepHost // nil in a preview
	course txn.Course
	now    time.Time
	gone   settled
	parked bool
}

func (p *Wait) Process(ctx context.Context, tx *sdk.Tx, files []*sdk.File) error {
	pass := &waitPass{Wait: p, tx: inside.Tx(tx), step: inside.Step(tx), now: time.Now(), gone: settled{}}
	var waiters byKey[*waiter]
	for _, f := range files {
		if key, w, err := pass.read(f); err != nil {
			p.fail(f, err)
		} else {
			waiters.add(key, w)
		}
	}
	var sleepers byKey[need]
	if pass.step != nil {
		if pass.course = pass.step.Course(p.Wait.String()); p.Mode == "keep" {
			pass.course = txn.Straight
		}
		for _, line := range pass.step.Stirred() {
			waiters.add(line.Key)
			sleepers.add(line.Key, needOf(line))
		}
		pass.tx.Wish(txn.Wish{Kind: txn.Seen})
	}
	cache, err := p.entries(ctx, tx)
	if err != nil {
		return err
	}
	for _, key := range waiters.keys {
		if err := pass.look(ctx, cache, key, waiters.groups[key], sleepers.groups[key]); err != nil {
			return err
		}
	}
	p.forgetOnceDurable(tx, pass.gone)
	pass.planAhead(tx)
	return nil
}

func (p *waitPass) read(f *sdk.File) (key string, w *waiter, err error) {
	key, noKey := keyOf(f, p.Signal, "Release Signal Identifier")
	counter, noCounter := p.Counter.Eval(f)
	target, noTarget := p.Target.Eval(f)
	releasable, noReleasable := p.Releasable.Eval(f)
	if err := cmp.Or(noKey, noCounter, noTarget, noReleasable); err != nil {
		return "", nil, err
	}
	w = &waiter{File: f, need: need{counter, target, releasable}}
	if p.step != nil {
		w.slept, w.overdue = p.step.Waited(inside.File(f))
		w.behind = p.step.Behind(inside.File(f), w.need.line(key))
	}
	w.slept = cmp.Or(w.slept, p.now)
	w.started = w.slept
	if text, stamped := f.Lookup(attrWaitStart); stamped {
		millis, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return "", nil, fmt.Errorf("the attribute %s is %.40q, and not a count of milliseconds", attrWaitStart, text)
		}
		w.started, w.stamped = time.UnixMilli(millis), true
	}
	w.overdue = w.overdue || p.now.After(w.started.Add(p.Expiration))
	return key, w, nil
}

// look reads one signal, for the FlowFiles of this call and for the needs of those that sleep.
func (p *waitPass) look(ctx context.Context, cache entries, key string, waiters []*waiter, sleepers []need) error {
	var left *signal
	err := p.update(ctx, cache, key, func(s *signal, own *receipts) {
		p.release(waiters, s, own)
		left = s
	})
	if isCaches(err) {
		return err
	}
	for _, w := range waiters {
		if err != nil {
			p.fail(w.File, err)
			continue
		}
		if p.route(key, w); w.behind && !slices.Contains(sleepers, w.need) {
			sleepers = append(sleepers, w.need)
		}
	}
	for _, n := range sleepers {
		count := int64(leastBatch) // each must come to fail
		if err == nil {
			count = min(count, left.permits(n))
		}
		if count > 0 {
			p.tx.Wish(txn.Wish{Kind: txn.Rouse, Park: txn.Park{Line: n.line(key)}, Count: int(count)})
		}
	}
	return nil
}

// release decides who passes. It may be called again, with a newer signal.
func (p *Wait) release(waiters []*waiter, s *signal, own *receipts) {
	var saw sight
	for i, w := range waiters {
		if w.saw, w.released = own.find(w.DeliveryID()); w.released {
			continue
		}
		if !s.exists() {
			saw = sight{}
		} else if saw.Counts == nil || i%p.Buffer == 0 && !maps.Equal(saw.Counts, s.Counts) {
			saw = sight{maps.Clone(s.Counts), s.Attributes}
		}
		if w.saw = saw; w.overdue {
			continue
		}
		if w.released = !w.behind && s.permits(w.need) > 0; w.released && w.need.usesUp() {
			s.take(w.need)
		}
		if w.released && p.isOutside() { // even an open gate may be shut by the time of a replay
			own.add(w.DeliveryID(), saw)
		}
		if w.need.usesUp() {
			s.endIfSpent()
		}
	}
}

func (p *waitPass) route(key string, w *waiter) {
	until, nextRound := p.deadline(w), w.slept.Add(p.rest(defaultRound))
	switch {
	case w.released:
		p.gone.add(key, w.File)
		w.Remove(attrWaitStart)
		p.send(w, p.Success)
	case w.overdue:
		w.Remove(attrWaitStart)
		p.send(w, p.Expired)
	case p.course == txn.Straight:
		p.park(key, w, until)
	case p.course == txn.Round && w.stamped && nextRound.After(p.now):
		p.park(key, w, slices.MinFunc([]time.Time{until, nextRound}, time.Time.Compare))
	default:
		w.Set(attrWaitStart, strconv.FormatInt(w.started.UnixMilli(), 10))
		p.send(w, p.Wait.Wait)
	}
}

func (p *waitPass) park(key string, w *waiter, until time.Time) {
	park := txn.Park{Line: w.need.line(key), Until: until, Deadline: p.deadline(w), Presses: p.Mode == "keep"}
	if p.Mode != "keep" {
		park.Loop = p.Wait.Wait.String()
	}
	inside.File(w.File).Park(park)
	p.parked = true
}

func (p *Wait) deadline(w *waiter) time.Time { return w.started.Add(p.Expiration + time.Millisecond) }

func (p *Wait) send(w *waiter, to sdk.Rel) {
	for _, name := range slices.Sorted(maps.Keys(w.saw.Attributes)) {
		if _, has := w.Lookup(name); !has || p.Copy == "replace" {
			w.Set(name, w.saw.Attributes[name])
		}
	}
	var total int64
	for _, name := range slices.Sorted(maps.Keys(w.saw.Counts)) {
		w.Set(attrCounter+name, strconv.FormatInt(w.saw.Counts[name], 10))
		total += w.saw.Counts[name]
	}
	if w.saw.Counts != nil {
		w.Set(attrCounter+"total", strconv.FormatInt(total, 10))
	}
	w.Route(to)
}

func (p *Wait) fail(f *sdk.File, err error) {
	f.Remove(attrWaitStart)
	f.Fail(err)
}

func (p *Wait) rest(usual time.Duration) time.Duration { return max(cmp.Or(p.Rest, usual), leastRest) }

// planAhead sees to those that sleep. Only this flow can change the built-in cache, and that stirs them.
func (p *waitPass) planAhead(tx *sdk.Tx) {
	if p.step == nil {
		return
	}
	keys := p.step.Parked()
	switch {
	case !p.isOutside() && tx.Flushing():
		p.tx.Wish(txn.Wish{Kind: txn.CutShort})
	case p.isOutside() && (keys > 0 || p.parked):
		if !p.now.Before(p.nextLook) {
			p.tx.Wish(txn.Wish{Kind: txn.StirAll})
			p.nextLook = p.now.Add(max(p.rest(defaultLook), time.Duration(keys)*lookPerKey))
		}
		if tx.WakeAfter(time.Until(p.nextLook)); tx.Flushing() && !p.told {
			p.told = true
			tx.Env().Log().Info("the run goes on until signals come from outside, or their FlowFiles expire", "signals", keys, "expiration", p.Expiration)
		}
	}
}
