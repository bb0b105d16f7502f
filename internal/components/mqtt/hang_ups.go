package mqtt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"
)

// Before MQTT 5 a broker refuses a message by ending the connection, which is also what a bad link does.
const (
	// maxHangUps is how many sound connections in a row must end at one message for it to be refused.
	maxHangUps = 4
	// A connection is sound if it lasts for leastProbation without the message, and for probationFactor times as long as
	// the last one did with it.
	leastProbation  = 100 * time.Millisecond
	probationFactor = 10
	// harmlessSize is taken by any broker.
	harmlessSize = 1 << 10
)

// stalled is where the last batch stopped.
type stalled struct {
	file      string // its uuid
	confirmed int
	hangUps   int
	lasted    time.Duration // from sending the message to the last hang-up
}

// try sends the message at which the last batch stopped, alone, and fails its FlowFile if it is what ends connections.
func (p *pipeline) try(s *shipment, m *message) {
	line := p.client.line()
	if p.stalled.hangUps > 0 {
		select {
		case <-time.After(min(max(leastProbation, probationFactor*p.stalled.lasted), p.timeout())):
		case <-line.ended.Done():
			p.stalled.hangUps = 1 // the link is at fault, and stays on probation
			p.launch(s, m)
			p.settle(0)
			return
		}
	}
	start := time.Now()
	p.launch(s, m)
	p.settle(0)
	if p.broken == nil || !mayBeARefusal(line.fault()) {
		return
	}
	p.stalled.hangUps, p.stalled.lasted = p.stalled.hangUps+1, time.Since(start)
	switch {
	case p.stalled.hangUps < maxHangUps:
	case m.size() > max(p.largest, harmlessSize) || p.variesByFile():
		s.fault = fmt.Errorf("the broker ends the connection at each try of a message of %d bytes to %.200q; it may be too large, or not allowed", len(m.payload), m.topic)
	default: // any other message would fare the same
		p.broken = fmt.Errorf("%w; it does so at each try, so it may not allow this topic, quality of service or retaining", p.broken)
	}
}

func (p *PublishMQTT) variesByFile() bool {
	_, fixedTopic := p.Topic.Constant()
	_, fixedRetain := p.Retain.Constant()
	_, fixedQoS := p.QoS.Constant()
	return !fixedTopic || !fixedRetain || !fixedQoS
}

func mayBeARefusal(end error) bool {
	if told, ok := errors.AsType[dismissal](end); ok {
		return told.mayConcernAMessage()
	}
	return end != nil && !errors.Is(end, errSilent) && !errors.Is(end, os.ErrDeadlineExceeded) && !errors.Is(end, context.Canceled)
}
