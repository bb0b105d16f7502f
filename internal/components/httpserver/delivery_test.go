package httpserver

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/connectortest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestListenHTTPAsASource(t *testing.T) {
	t.Parallel()
	connectortest.Sources(t, func(t *testing.T) connectortest.Source {
		address, number := freePort(t)
		client := newClient(t, nil)
		return connectortest.Source{
			Component: sdk.Source[ListenHTTP](), Settings: []sdktest.Setting{number}, Pushed: true, Delivery: connectortest.AtLeastOnce,
			Produce: func(item string) error {
				if got := send(client, "POST", "http://"+address+"/contentListener", strings.NewReader(item)); got.status != 200 {
					return fmt.Errorf("got %d, %w", got.status, got.err)
				}
				return nil
			},
		}
	})
}

// storm posts from many clients, has end called in the midst of it, and returns each body's status, or 0 for none.
func storm(r *rig, round int, end func()) map[string]int {
	var mu sync.Mutex
	var clients sync.WaitGroup
	statuses := map[string]int{}
	for client := range 16 {
		clients.Go(func() {
			for i, status := 0, 200; status == 200; i++ {
				body := fmt.Sprint(round, "/", client, "/", i)
				status = r.post(body).status
				mu.Lock()
				statuses[body] = status
				mu.Unlock()
			}
		})
	}
	eventually(r.T, "requests flow", func() bool { mu.Lock(); defer mu.Unlock(); return len(statuses) >= 100 })
	end()
	clients.Wait()
	return statuses
}

func counts(files []sdktest.File) map[string]int {
	arrived := map[string]int{}
	for _, f := range files {
		arrived[f.Content]++
	}
	return arrived
}

func TestWhatWasAcknowledgedSurvivesACrash(t *testing.T) {
	t.Parallel()
	r := listener(t)
	for round := range 5 {
		statuses := storm(r, round, func() { r.runner.Restart() })
		arrived := counts(r.runner.Run().Files("success"))
		for body, status := range statuses {
			if status == 200 && arrived[body] != 1 {
				t.Fatalf("%s was acknowledged, and arrived %d times", body, arrived[body])
			}
		}
		r.start()
	}
}

func TestAStopKeepsExactlyWhatItAcknowledged(t *testing.T) {
	t.Parallel()
	r := listener(t)
	for round := range 5 {
		var arrived map[string]int
		for body, status := range storm(r, round, func() { arrived = counts(r.stop()) }) {
			if (status == 200) != (arrived[body] == 1) || status != 0 && status != 200 && status != 503 {
				t.Fatalf("%s got %d, and arrived %d times", body, status, arrived[body])
			}
		}
		r.start()
	}
}

func TestBackPressureGives503UntilItEases(t *testing.T) {
	t.Parallel()
	r := listener(t, sdktest.Limit(2))
	release := r.runner.Block()
	r.want(r.post("a"), 200, "")
	r.want(r.post("b"), 200, "")
	for range 2 {
		if got := r.want(r.post("refused"), 503, "backed up"); got.header.Get("Retry-After") != "1" {
			t.Errorf("it answered %v", got.header)
		}
	}
	// The body need not be sent.
	r.want(answerOn(r.dial("POST /contentListener HTTP/1.1\r\nHost: x\r\nContent-Length: 99999\r\nExpect: 100-continue\r\n\r\n")), 503, "backed up")
	r.want(r.send("GET", "/contentListener/healthcheck", ""), 200, "OK")
	release()
	eventually(t, "it takes requests again", func() bool { return r.post("c").status == 200 })
	if got := r.await(3); got[0].Content+got[1].Content+got[2].Content != "abc" {
		t.Errorf("got %v", got)
	}
	r.stopWith()
}

func TestAScheduleDoesNotTurnClientsAway(t *testing.T) {
	t.Parallel()
	r := listener(t, sdktest.Every(time.Hour))
	for range 3 {
		r.want(r.post("x"), 200, "")
	}
}

func TestASlowUploadHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	r := listener(t)
	slow := r.dial(fmt.Sprintf("POST /contentListener HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n%s", len(large())+3, large()))
	r.want(r.post("quick"), 200, "")
	_, _ = io.WriteString(slow, "end")
	r.want(answerOn(slow), 200, "")
	r.stopWith("quick", large()+"end")
}

func TestClientsThatStallOrTrickleAreCutOff(t *testing.T) {
	t.Parallel()
	r := listener(t, sdktest.Props{"Client Timeout": "1 sec"})
	headless := r.dial("POST /contentListener HTTP/1.1\r\nHo")
	trickling := r.dial("POST /contentListener HTTP/1.1\r\nHost: x\r\nContent-Length: 100000\r\n\r\n")
	go func() {
		for err := error(nil); err == nil; time.Sleep(50 * time.Millisecond) {
			_, err = io.WriteString(trickling, "x")
		}
	}()
	r.want(answerOn(trickling), 408, "too slowly")
	if _, err := io.ReadAll(headless); err != nil {
		t.Errorf("unfinished headers: %v", err)
	}
	r.stopWith()
}

func TestConnectionsAreLimited(t *testing.T) {
	t.Parallel()
	const health = "GET /contentListener/healthcheck HTTP/1.1\r\nHost: x\r\n\r\n"
	r := listener(t, sdktest.Props{"Maximum Connections": 1})
	first := r.dial(health)
	r.want(answerOn(first), 200, "OK")
	if got := answerOn(r.dial(health)); got.err == nil {
		t.Errorf("a second connection got %d", got.status)
	}
	_ = first.Close()
	eventually(t, "the place is free", func() bool { return r.post("x").status == 200 })
}

func TestAThrottledBodyArrivesWhole(t *testing.T) {
	t.Parallel()
	r, body := listener(t, sdktest.Props{"Max Data to Receive per Second": "100 B"}), strings.Repeat("x", 130)
	r.want(r.post(body), 200, "")
	r.stopWith(body)
}

func TestALargeBodyNeedsNoTemporaryFolderAndSurvivesACrash(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir()+"/missing")
	r := listener(t)
	r.runner.Block()
	r.want(r.post(large()), 200, "")
	r.runner.Restart()
	r.runner.Block()()
	r.runner.Run().Want("success", large())
}
