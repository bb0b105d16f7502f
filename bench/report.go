//go:build linux

package main

import (
	"fmt"
	"slices"
)

const megabyte = 1 << 20

// report prints figures, and counts those that miss their target.
type report struct{ missed int }

func (r *report) figure(what, format string, values ...any) {
	fmt.Printf("  %-44s %s\n", what, fmt.Sprintf(format, values...))
}

func (r *report) atMost(what, format string, value, limit float64) {
	r.judge(what, format, value, limit, value <= limit)
}

func (r *report) atLeast(what, format string, value, limit float64) {
	r.judge(what, format, value, limit, value >= limit)
}

func (r *report) judge(what, format string, value, limit float64, met bool) {
	verdict := "ok"
	if !met {
		verdict = "MISSED"
		r.missed++
	}
	r.figure(what, "%-12s target %s: %s", fmt.Sprintf(format, value), fmt.Sprintf(format, limit), verdict)
}

// sample is one figure from each of several runs.
type sample []float64

func (s sample) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

func (s sample) most() float64 { return slices.Max(s) }

func (s sample) format(number string) string {
	return fmt.Sprintf(number+" ("+number+"-"+number+")", s.median(), slices.Min(s), slices.Max(s))
}
