//go:build linux

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// sixSteps races six record steps against a hand-written program, on one file of JSON lines.
func sixSteps(ctx context.Context, b *bench) error {
	const count = 300_000
	in, out := filepath.Join(b.scratch, "in"), filepath.Join(b.scratch, "out")
	source, target := filepath.Join(in, "readings.jsonl"), filepath.Join(out, "readings.jsonl")
	defer func() { _ = errors.Join(os.RemoveAll(in), os.RemoveAll(out)) }() // or else with the scratch folder
	if _, err := writeLines(source, jsonLines(readings(count, false))); err != nil {
		return err
	}
	program := &runner{name: "hand-written program"}
	split, whole := &runner{name: "Weir, in parts", flow: "six-steps"}, &runner{name: "Weir, whole", flow: "six-steps", parameters: []string{"lines=" + strconv.Itoa(count)}}
	err := b.takeTurns(count, []*runner{program, split, whole}, func(r *runner, data string) (usage, error) {
		if err := errors.Join(os.RemoveAll(out), os.Mkdir(out, 0o777)); err != nil {
			return usage{}, err
		}
		command := []string{b.program("sixsteps"), source, target}
		if r.flow != "" {
			command = append(b.runFlow("weir", r.flow, data, append(r.parameters, "from="+in, "to="+out)...), "--until-idle")
		}
		used, err := measure(ctx, command...)
		if err != nil {
			return used, err
		}
		return used, verifyLines(target, jsonLines(afterSixSteps(readings(count, false))))
	})
	if err == nil {
		b.atLeast("rate in parts over the program's", "%.2f", split.rateRatio.median(), 0.5)
	}
	return err
}

func afterSixSteps(all iter.Seq[reading]) iter.Seq[reading] {
	return func(yield func(reading) bool) {
		for r := range all {
			r.fields[0].value = strings.ToUpper(r.fields[0].value)
			r.fields = append(slices.DeleteFunc(r.fields, func(f field) bool { return f.name == "debug" }),
				field{"site", `"plant-7"`}, field{"rpm", strconv.Itoa(r.a)},
				field{"protocol", map[string]string{"m1": `"old"`, "m2": `"new"`}[r.model]})
			if !r.off && !yield(r) {
				return
			}
		}
	}
}

// largeCSV converts a file of 200 MB, and one of ten times the size, to JSON lines.
func largeCSV(ctx context.Context, b *bench) error {
	const count = 490_000
	in, out := filepath.Join(b.scratch, "in"), filepath.Join(b.scratch, "out")
	defer func() { _ = errors.Join(os.RemoveAll(in), os.RemoveAll(out)) }() // or else with the scratch folder
	var took []usage
	for _, rows := range []int{count, 10 * count} {
		data, err := b.freshData()
		if err := errors.Join(err, os.RemoveAll(out)); err != nil {
			return err
		}
		size, err := writeLines(filepath.Join(in, "readings.csv"), csvLines(alike(rows)))
		if err != nil {
			return err
		}
		used, err := measure(ctx, append(b.runFlow("weir", "csv", data, "from="+in, "to="+out), "--until-idle")...)
		if err == nil {
			err = verifyLines(filepath.Join(out, "readings.csv"), jsonLines(alike(rows)))
		}
		if err != nil {
			return err
		}
		took = append(took, used)
		b.figure(fmt.Sprintf("%d MB, %d rows", size/megabyte, rows), "%.1f s, %.1f s of CPU, peak %d MB",
			used.wall.Seconds(), used.cpu.Seconds(), used.peakRSS/megabyte)
	}
	b.atMost("peak RSS", "%.0f MB", float64(max(took[0].peakRSS, took[1].peakRSS))/megabyte, 150)
	b.atMost("time for ten times the input", "%.1f", took[1].wall.Seconds()/took[0].wall.Seconds(), 12)
	return nil
}

// alike gives readings that all have the same fields. It repeats a few thousand, which is much quicker than making each.
func alike(count int) iter.Seq[reading] {
	some := slices.Collect(readings(5000, false))
	return func(yield func(reading) bool) {
		for seq := range count {
			r := some[seq%len(some)]
			for i := range r.fields {
				r.fields[i].name = some[0].fields[i].name
			}
			if r.fields[1].value = strconv.Itoa(seq); !yield(r) {
				return
			}
		}
	}
}

func jsonLines(all iter.Seq[reading]) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var line []byte
		for r := range all {
			if line = r.appendJSON(line[:0]); !yield(line) {
				return
			}
		}
	}
}

func csvLines(all iter.Seq[reading]) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var line []byte
		for r := range all {
			if line == nil {
				for _, f := range r.fields {
					line = append(append(line, f.name...), ',')
				}
				if !yield(line[:len(line)-1]) {
					return
				}
			}
			line = line[:0]
			for _, f := range r.fields {
				if strings.Contains(f.value, ",") {
					line = append(line, strings.ReplaceAll(f.value, `\"`, `""`)...)
				} else {
					line = append(line, strings.Trim(f.value, `"`)...)
				}
				line = append(line, ',')
			}
			if !yield(line[:len(line)-1]) {
				return
			}
		}
	}
}

func writeLines(path string, lines iter.Seq[[]byte]) (size int64, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return 0, err
	}
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	buffered := bufio.NewWriterSize(file, 1<<20)
	for line := range lines {
		_, _ = buffered.Write(line) // Flush reports it
		_ = buffered.WriteByte('\n')
		size += int64(len(line)) + 1
	}
	return size, cmp.Or(buffered.Flush(), file.Sync(), file.Close())
}

func verifyLines(path string, want iter.Seq[[]byte]) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	got := bufio.NewScanner(bufio.NewReaderSize(file, 1<<20))
	for line := range want {
		if !got.Scan() || !bytes.Equal(got.Bytes(), line) {
			return errors.Join(fmt.Errorf("got the line\n%s\nwant\n%s", got.Bytes(), line), got.Err())
		}
	}
	if got.Scan() {
		return fmt.Errorf("got a line too many: %s", got.Bytes())
	}
	return got.Err()
}
