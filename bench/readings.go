//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"
)

// reading is one message of a machine: about 60 fields in 1.4 KB.
type reading struct {
	kind, model, device string
	seq, a, b           int
	off                 bool
	fields              []field
}

// field is a name and its value as JSON.
type field struct{ name, value string }

const (
	devices = 300
	gauges  = 16 // every machine has these, and they are columns of the table
	sensors = 40 // each model has its own choice of these
)

// readings gives the same readings in every run. If their keys vary, each leaves out some sensors at random.
func readings(count int, keysVary bool) func(yield func(reading) bool) {
	return func(yield func(reading) bool) {
		random := rand.New(rand.NewPCG(3, 4))
		start := time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
		decimal := func() string { return fmt.Sprintf("%d.%02d", random.IntN(1000), random.IntN(100)) }
		for seq := range count {
			serial := random.IntN(devices)
			r := reading{
				kind: []string{"pump", "truck"}[serial%2], model: []string{"m1", "m2"}[serial/2%2],
				seq: seq, a: random.IntN(3000), b: random.IntN(3000), off: random.IntN(10) == 0,
			}
			r.device = fmt.Sprintf("%s.%s-%04d", r.kind, r.model, serial)
			status := map[bool]string{true: `"off"`, false: `"running"`}[r.off]
			r.fields = []field{
				{"device", strconv.Quote(r.device)}, {"seq", strconv.Itoa(seq)},
				{"at", strconv.Quote(start.Add(time.Duration(seq) * time.Second).Format(time.RFC3339))},
				{"model", strconv.Quote(r.model)}, {"status", status}, {"A", strconv.Itoa(r.a)}, {"B", strconv.Itoa(r.b)},
				{"debug", `"firmware 4.2.17, link \"good\""`},
			}
			for n := range gauges {
				r.fields = append(r.fields, field{gaugeName(n), decimal()})
			}
			for n := range sensors {
				if keysVary && random.IntN(10) == 0 || !keysVary && n%10 == 0 {
					continue
				}
				value := decimal()
				if n%4 == 3 {
					value = []string{`"normal"`, `"偏高"`, `"unknown"`}[random.IntN(3)]
				}
				r.fields = append(r.fields, field{fmt.Sprintf("sensor_level_%03d", serial%4*sensors+n), value})
			}
			if !yield(r) {
				return
			}
		}
	}
}

func gaugeName(n int) string { return fmt.Sprintf("gauge_%02d", n) }

func (r reading) appendJSON(dst []byte) []byte {
	for i, f := range r.fields {
		dst = append(append(append(dst, ",{"[btoi(i == 0)], '"'), f.name...), `":`...)
		dst = append(dst, f.value...)
	}
	return append(dst, '}')
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

// rpm is the quantity that the two models report under different names.
func (r reading) rpm() int {
	if r.model == "m1" {
		return r.a
	}
	return r.b
}
