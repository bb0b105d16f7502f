package script

import (
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

func execute(t *testing.T, source string, more ...sdktest.Setting) *sdktest.Runner {
	return sdktest.Start(t, sdk.Processor[ExecuteScript](), append(more, body(source))...)
}

func TestARunThatThrowsLeavesItsNeighboursAlone(t *testing.T) {
	r := execute(t, `var f = session.get(), text = session.read(f).readText()
		session.adjustCounter('seen', 1, true)
		session.write(f, out => out.write(text + '!'))
		if (text == 'bad') throw new Error(text)
		session.transfer(f, REL_SUCCESS)`)
	tombstone := []record.Origin{{Key: []byte("7"), Delete: true}}
	result := r.Put("a").PutFile(sdktest.File{Content: "bad", Origins: tombstone}, sdktest.File{Content: "b", Origins: tombstone}).Run()
	if failed := result.Want("success", "a!", "b!").Want("failure", "bad").One("failure"); len(failed.Origins) != 1 {
		t.Errorf("the failure has the origins %v", failed.Origins)
	}
	if seen, skipped := r.Counter("seen"), r.Counter(sdk.CountTombstonesSkipped); seen != 2 || skipped != 1 {
		t.Errorf("counted %d FlowFiles and %d tombstones", seen, skipped)
	}
}

func TestSeveralFlowFilesAreMerged(t *testing.T) {
	r := execute(t, `var parts = session.get(2), whole = session.create(parts)
		session.write(whole, out => parts.forEach(part => session.read(part).transferTo(out)))
		session.remove(parts)
		session.transfer(whole, REL_SUCCESS)`)
	result := r.Put("a", "same", "1", "own", "a").Put("b", "same", "1", "own", "b").Put("c").Run().Want("success", "ab", "c")
	if got := result.Files("success")[0].Attributes; got["same"] != "1" || got["own"] != "" {
		t.Errorf("got the attributes %v", got)
	}
}

func TestLargeContentStreams(t *testing.T) {
	line := strings.Repeat("x", 1<<20)
	r := execute(t, `var f = session.get()
		session.write(f, (input, out) => { for (let line; (line = input.readLine()) != null;) out.write(line + ';') })
		session.transfer(session.append(f, out => out.write('end')), REL_SUCCESS)`)
	if got := r.Put(strings.Repeat(line+"\n", 5)).Run().One("success").Content; got != strings.Repeat(line+";", 5)+"end" {
		t.Errorf("got %d bytes", len(got))
	}
}

const counting = `var n = Number(session.getState('LOCAL').get('n')) + 1
	session.setState({n}, 'LOCAL')
	session.transfer(session.write(session.create(), out => out.write('' + n)), REL_SUCCESS)`

func TestWithoutInputItRunsOnceUntilIdleAndKeepsItsState(t *testing.T) {
	r := execute(t, counting, sdktest.Props{"Run Without Input": true})
	r.Run().Want("success", "1")
	r.Restart().Run().Want("success", "2")
	execute(t, counting).Run().WantNothing()
}

func TestWithoutInputItRunsAgainAfterAThrow(t *testing.T) {
	t.Parallel()
	r := execute(t, `log.warn('tried'); throw new Error('not yet')`, sdktest.Props{"Run Without Input": true})
	live := r.Go()
	live.Await(func(*sdktest.Result) bool { return strings.Count(r.Log(), "tried") >= 2 })
	if _, err := live.Stop(); err != nil || !strings.Contains(r.Log(), "script line 1: Error: not yet") {
		t.Errorf("%v\n%s", err, r.Log())
	}
}

func TestARollbackLetsOthersPassAndComesAgain(t *testing.T) {
	t.Parallel()
	r := execute(t, `var f = session.get(), text = session.read(f).readText()
		session.append(f, out => out.write('!'))
		if (text == 'open') session.setState({open: 'yes'}, 'LOCAL')
		session.getState('LOCAL').get('open') ? session.transfer(f, REL_SUCCESS) : session.rollback(true)`)
	live := r.Put("waits").Put("open").Go()
	live.Await(func(got *sdktest.Result) bool { return len(got.Files("success")) == 2 }).Want("success", "open!", "waits!")
	if _, err := live.Stop(); err != nil {
		t.Error(err)
	}
}

func TestTooMuchStateIsRefused(t *testing.T) {
	got := execute(t, `session.get(); session.setState({a: 'x'.repeat(1 << 20)}, 'LOCAL')`).Put("").Run().One("failure").Reason
	if !strings.Contains(got, "limit of 1 MB") {
		t.Error(got)
	}
}
