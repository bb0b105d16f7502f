package judge

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/weirflow/weir/internal/nifi"
)

// release is a JVM that runs driver/ on the jars of one version of NiFi.
type release struct {
	home     string // the JVM's working folder
	turn     sync.Mutex
	requests io.Writer
	answers  *json.Decoder
}

type request struct {
	Do        string     `json:"do"`
	Trial     string     `json:"trial"`
	Processor *component `json:"processor,omitempty"`
	HasInput  bool       `json:"hasInput,omitempty"`
	Files     []flowFile `json:"files,omitempty"`
	Schema    string     `json:"schema,omitempty"`
	Records   string     `json:"records,omitempty"`
	Content   []byte     `json:"content,omitempty"`
}

type answer struct {
	Fault      string
	Absent     string           // a type that the release lacks
	Components []nifi.Component // as NiFi would export them, the processor last
	Problems   []string
	Files      []flowFile
	Log        []string
	Content    []byte
	Parts      map[string]string
}

// flowFile has no relationship if it was held: NiFi rolled it back, or Weir put it in the error queue.
type flowFile struct {
	Relationship string            `json:"relationship"`
	Content      []byte            `json:"content"`
	Attributes   map[string]string `json:"attributes"`
}

func startRelease(t *testing.T, classPath string) *release {
	// Each class runs a few times only, so the optimising compiler would cost more than it saves.
	jvm := exec.CommandContext(t.Context(), os.Getenv("WEIR_JUDGE_JAVA"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1g",
		"-Duser.language=en", "-Duser.country=US", "-cp", classPath, "Driver")
	var printed bytes.Buffer
	jvm.Dir, jvm.Stderr = t.TempDir(), &printed
	requests, err := jvm.StdinPipe()
	must(t, err)
	answers, err := jvm.StdoutPipe()
	must(t, err)
	must(t, jvm.Start())
	t.Cleanup(func() {
		if _ = jvm.Wait(); jvm.ProcessState.ExitCode() > 0 { // the end of the test kills it
			t.Errorf("the JVM ended by itself:\n%s", &printed)
		}
	})
	return &release{home: jvm.Dir, requests: requests, answers: json.NewDecoder(answers)}
}

func (r *release) ask(t *testing.T, question request) (a answer) {
	t.Helper()
	r.turn.Lock()
	defer r.turn.Unlock()
	question.Trial = t.Name()
	must(t, json.NewEncoder(r.requests).Encode(question))
	must(t, r.answers.Decode(&a))
	if a.Fault != "" {
		t.Fatalf("the driver could not %s: %s", question.Do, a.Fault)
	}
	return a
}

func (r *release) run(t *testing.T, inputs []flowFile) ([]flowFile, []string) {
	a := r.ask(t, request{Do: "run", Files: inputs})
	return a.Files, a.Log
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
