package judge

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
)

// side is NiFi or Weir. A run takes the inputs, or polls if there are none, and also returns the faults that it met.
type side interface {
	run(t *testing.T, inputs []flowFile) (files []flowFile, log []string)
}

// observation is all that one side did: a text for each facet, such as "run 1, success 2, attribute filename".
type observation struct {
	facets map[string]string
	log    []string
}

// trial is a script on a stage. The release also makes and opens Avro for both sides.
type trial struct {
	*script
	stage   stage
	release *release
}

// prepare empties the stage, and makes the files that stand before the first run, which settings may name.
func (tr trial) prepare(t *testing.T) {
	tr.stage.empty(t)
	for i, s := range tr.steps {
		if s.action != "file" {
			return
		}
		tr.stage.writeFile(t, s.argument, s.text, i)
	}
}

func (tr trial) observe(t *testing.T, s side) observation {
	o := observation{facets: map[string]string{}}
	var queued []flowFile
	runs, inputs := 0, 0
	for i, next := range tr.steps {
		switch next.action {
		case "sql":
			tr.stage.execute(t, next.text)
		case "file":
			tr.stage.writeFile(t, next.argument, next.text, i)
		case "rows":
			o.facets[fmt.Sprintf("run %d, %s", runs, next.text)] = tr.stage.rows(t, next.text)
		case "in", "avro":
			inputs++
			queued = append(queued, tr.input(t, next, inputs))
			if tr.together && i+1 < len(tr.steps) && tr.steps[i+1].isInput() {
				continue
			}
			fallthrough
		case "poll":
			runs++
			files, log := s.run(t, queued)
			tr.describe(t, o.facets, fmt.Sprintf("run %d", runs), files)
			queued, o.log = nil, append(o.log, log...)
		}
	}
	for name, file := range tr.stage.files(t) {
		o.facets["file "+name] = file
	}
	normalise(o.facets, tr.stage)
	return o
}

func (tr trial) input(t *testing.T, s step, number int) flowFile {
	f := flowFile{Content: []byte(s.text), Attributes: map[string]string{"filename": fmt.Sprintf("in%d.txt", number), "path": "./"}}
	maps.Copy(f.Attributes, s.attributes)
	if s.action == "avro" {
		f.Content = tr.release.ask(t, request{Do: "write avro", Schema: s.argument, Records: s.text}).Content
	}
	return f
}

func (tr trial) describe(t *testing.T, facets map[string]string, run string, files []flowFile) {
	counts := map[string]int{}
	for _, f := range files {
		route := cmp.Or(f.Relationship, "held")
		counts[route]++
		where := fmt.Sprintf("%s, %s %d", run, route, counts[route])
		for name, value := range f.Attributes {
			facets[where+attributeFacet+name] = strings.ReplaceAll(value, tr.release.home, "<NiFi's folder>")
		}
		for part, text := range tr.open(t, f.Content) {
			facets[where+", "+part] = text
		}
	}
	var routes []string
	for _, route := range slices.Sorted(maps.Keys(counts)) {
		routes = append(routes, fmt.Sprintf("%d %s", counts[route], route))
	}
	facets[run+", routes"] = strings.Join(routes, ", ")
}

const attributeFacet = ", attribute "

// open returns content as it is, or the parts of a container, whose bytes hold times, random markers and a compressor's choices.
func (tr trial) open(t *testing.T, content []byte) map[string]string {
	const tarMagicAt = 257
	switch {
	case bytes.HasPrefix(content, []byte("Obj\x01")) && len(content) > 32:
		return tr.release.ask(t, request{Do: "read avro", Content: content}).Parts
	case bytes.HasPrefix(content, []byte("\x1f\x8b")):
		if plain, err := gunzip(content); err == nil { // a case may be about a damaged one
			return map[string]string{"gzip": string(plain)}
		}
	case bytes.HasPrefix(content, []byte("PK\x03\x04")):
		return map[string]string{"zip": zipEntries(t, content)}
	case len(content) > tarMagicAt && bytes.HasPrefix(content[tarMagicAt:], []byte("ustar")):
		return map[string]string{"tar": tarEntries(t, content)}
	}
	return map[string]string{"content": string(content)}
}

func gunzip(content []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

func zipEntries(t *testing.T, content []byte) string {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	must(t, err)
	var entries []string
	for _, f := range archive.File {
		r, err := f.Open()
		must(t, err)
		entries = append(entries, f.Name+": "+readAll(t, r))
	}
	return strings.Join(entries, "; ")
}

func tarEntries(t *testing.T, content []byte) string {
	var entries []string
	for archive := tar.NewReader(bytes.NewReader(content)); ; {
		h, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return strings.Join(entries, "; ")
		}
		must(t, err)
		modified := h.ModTime.UTC().Format("2006-01-02T15:04:05Z")
		entries = append(entries, fmt.Sprintf("%s %v %s: %s", h.Name, fs.FileMode(h.Mode).Perm(), modified, readAll(t, archive)))
	}
}

func readAll(t *testing.T, r io.Reader) string {
	content, err := io.ReadAll(r)
	must(t, err)
	return string(content)
}
