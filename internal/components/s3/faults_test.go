package s3

import (
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func (r *rig) eachStep(settings props, try func(*sdktest.Runner)) {
	for _, name := range []string{"list", "fetch", "put"} {
		runner := r.start(name, settings, sdktest.GiveUp(50*time.Millisecond))
		if name != "list" {
			runner.Put("x", "filename", "a")
		}
		try(runner)
	}
}

func TestWrongCredentialsHoldEveryStep(t *testing.T) {
	r := newRig(t)
	r.write("a", "1")
	for property, code := range map[string]string{"Secret Key": "SignatureDoesNotMatch", "Access Key": "InvalidAccessKeyId"} {
		r.eachStep(props{property: "wrong-value"}, func(runner *sdktest.Runner) {
			wantText(t, runner.Verify(), code)
			wantHeld(t, runner, "does not accept the credentials: "+code)
		})
	}
	r.eachStep(props{"Secret Key": " " + r.SecretKey + "\n"}, func(runner *sdktest.Runner) { check(t, runner.Verify()) })
	r.eachStep(props{"Bucket": "no-such-bucket"}, func(runner *sdktest.Runner) { wantText(t, runner.Verify(), "NoSuchBucket") })

	reader := props{"Access Key": r.ReaderKey, "Secret Key": r.ReaderSecret}
	wantHeld(t, r.start("put", reader).Put("x"), "AccessDenied")
	reader["Bucket"] = "${b}"
	wantAttributes(t, r.start("put", reader).Put("x", "b", r.Bucket).Run().One("failure"), "s3.errorCode", "AccessDenied")
}

func TestAnonymousAccess(t *testing.T) {
	server := testserver.S3(t)
	server.Bucket = server.PublicBucket
	r := newRigFor(t, server)
	r.write("a", "open")
	anonymous := sdktest.Service(component("credentials"), props{"Use Anonymous Credentials": true})
	for _, service := range []any{nil, anonymous} {
		nobody := props{"Access Key": nil, "Secret Key": nil, "AWS Credentials Provider Service": service}
		r.start("fetch", nobody).Put("", "filename", "a").Run().Want("success", "open")
		wantHeld(t, r.start("put", nobody).Put("x"), "AccessDenied")
	}
}

func TestASilentServerTimesOut(t *testing.T) {
	proxy := testserver.NewProxy(t, strings.TrimPrefix(serve(t, func(http.ResponseWriter, *http.Request) {}), "http://"))
	proxy.Stall()
	halfway := serve(t, func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		objectReply(w, "Content-Length", "9")
		w.WriteHeader(map[bool]int{true: 500, false: 200}[request.Method == http.MethodPut])
		_ = http.NewResponseController(w).Flush()
		<-request.Context().Done()
	})
	for _, url := range []string{"http://" + proxy.Addr(), halfway} {
		(&rig{t: t}).eachStep(against(url, props{"Communications Timeout": "50 ms"}), func(runner *sdktest.Runner) {
			result, err := runner.Try()
			if result.WantNothing(); err == nil {
				t.Error("the run ended well")
			}
		})
	}
}

func TestPassingRefusalsAreWaitedOut(t *testing.T) {
	for code, status := range map[string]int{"SlowDown": 503, "TooManyRequests": 429, "RequestTimeout": 400, "ExpiredToken": 400, "RequestTimeTooSkewed": 403} {
		var calls atomic.Int32
		url := serve(t, func(w http.ResponseWriter, request *http.Request) {
			if w.Header().Set("Date", time.Now().Add(20*time.Minute+30*time.Second).UTC().Format(http.TimeFormat)); calls.Add(1) == 1 {
				refuse(w, request, status, code)
			}
		})
		put := sdktest.Start(t, component("put"), against(url, nil))
		put.Put("1").Put("2").Run().Want("success", "1", "2")
		if wantText(t, put.Log(), code); code == "RequestTimeTooSkewed" {
			wantText(t, put.Log(), "clock is 20m")
		}
	}
}

func TestABucketIsFollowedToItsRegion(t *testing.T) {
	var astray atomic.Int32
	url := serve(t, func(w http.ResponseWriter, request *http.Request) {
		if !strings.Contains(request.Header.Get("Authorization"), "/eu-west-1/s3/") {
			astray.Add(1)
			if request.URL.Path != "/bucket/untold" {
				w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
			}
			refuse(w, request, 301, "PermanentRedirect")
		}
	})
	put := sdktest.Start(t, component("put"), against(url, nil))
	if put.Put("1").Put("2").Run().Want("success", "1", "2"); astray.Load() != 1 {
		t.Errorf("%d requests went astray", astray.Load())
	}
	wantText(t, put.Log(), "another region")
	wantHeld(t, put.Put("3", "filename", "untold"), "PermanentRedirect")
}

func TestAnEndlessReplyIsCutOff(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, strings.Repeat("x", maxReply+1<<20))
	})
	reply, err := (&http.Client{Transport: watched{shortLived(network.Dialer{})}}).Get(url)
	check(t, err)
	_, err = io.Copy(io.Discard, reply.Body)
	wantText(t, err, "longer than 32 MB")
	check(t, reply.Body.Close())
}

// Signing a URL shows where the library would go, and sends nothing.
func TestAmazonsHostFollowsTheRegion(t *testing.T) {
	for pathStyle, want := range map[bool]string{false: "https://data.s3.eu-west-1.amazonaws.com/k?", true: "https://s3.eu-west-1.amazonaws.com/data/k?"} {
		s := newStore(&Connection{}, pathStyle)
		s.keys = &renewing{source: staticKeys}
		client, _, err := s.client(bucket{name: "data", region: "eu-west-1"})
		check(t, err)
		signed, err := client.PresignedGetObject(t.Context(), "data", "k", time.Hour, nil)
		check(t, err)
		wantText(t, signed, want)
	}
}

func TestAProxyOnTheProcessorCarriesTheRequests(t *testing.T) {
	seen := make(chan string, 9)
	proxy := serve(t, func(_ http.ResponseWriter, request *http.Request) {
		seen <- request.Header.Get("Proxy-Authorization") + " " + request.RequestURI
	})
	host, port, _ := net.SplitHostPort(strings.TrimPrefix(proxy, "http://"))
	store := "http://" + testserver.FreeAddress(t)
	settings := against(store, props{"Proxy Host": host, "Proxy Host Port": port, "proxy-user-name": "u", "proxy-user-password": "pass"})
	sdktest.Start(t, component("put"), settings).Put("x", "filename", "k").Run().Want("success", "x")
	wantText(t, <-seen, "Basic dTpwYXNz "+store+"/bucket/k")
}

func TestWrongSettingsAreRefusedByName(t *testing.T) {
	for _, c := range []struct {
		component string
		settings  props
		want      string
	}{
		{"put", props{"Bucket": "s3://data/in"}, "Bucket"},
		{"put", props{"Endpoint Override URL": "https://h/data"}, "must be only https://h"},
		{"put", props{"Secret Key": nil}, "Secret Key"},
		{"put", props{"Credentials File": "keys"}, "other credentials"},
		{"put", props{"Multipart Part Size": "1 MB"}, "Multipart Part Size"},
		{"put", props{"Content Typ": "x"}, "Content Typ"},
		{"put", props{"Resource Transfer Source": "FILE_RESOURCE_SERVICE"}, "Resource Transfer Source"},
		{"list", props{"Region": "EU (Ireland)"}, "Region"},
		{"fetch", props{"Range Length": "0 B"}, "Range Length"},
		{"credentials", props{}, "Use Default Credentials"},
		{"credentials", props{"Profile Name": "p", "Use Anonymous Credentials": true}, "one kind"},
		{"encryption", props{"Encryption Strategy": "CSE_C"}, "on the client"},
		{"encryption", props{"Encryption Strategy": "SSE_C", "Key Material": "c2hvcnQ="}, "32 bytes"},
	} {
		if c.component != "credentials" && c.component != "encryption" {
			c.settings = against("http://127.0.0.1:1", c.settings)
		}
		_, err := sdktest.Check(component(c.component), c.settings)
		wantText(t, err, c.want)
	}
}

func TestCredentialsThatMayReadNothingDrainNoQueue(t *testing.T) {
	r := newRig(t)
	r.write("a", "1")
	nobody := props{"Access Key": nil, "Secret Key": nil, "Bucket": "${s3.bucket}"}
	wantHeld(t, r.start("fetch", nobody).Put("", "s3.bucket", r.Bucket, "filename", "a").Put("", "s3.bucket", r.Bucket, "filename", "b"), "unable to read any object")

	var revoked atomic.Bool
	r.intercept(func(w http.ResponseWriter, request *http.Request) bool {
		return (revoked.Load() || strings.Contains(request.URL.Path, "closed")) && refuse(w, request, 403, "AccessDenied")
	})
	fetch := r.start("fetch", nil)
	result := fetch.Put("", "filename", "a").Put("", "filename", "closed").Put("", "filename", "a").Run().Want("success", "1", "1")
	wantAttributes(t, result.One("failure"), "s3.errorCode", "AccessDenied")

	var seen denials
	settings := &Connection{Timeout: time.Minute}
	check(t, settings.Endpoint.UnmarshalText([]byte(r.url)))
	in := bucket{name: r.Bucket, region: "us-east-1"}
	seen.noteRead(reading{object: object{in, "a"}})
	revoked.Store(true)
	for i, c := range []struct {
		key  string
		held bool
	}{{"b", true}, {"b", false}, {"c", true}} {
		if err := seen.judge(t.Context(), newStore(settings, true), object{in, c.key}, io.EOF); sdk.IsTransient(err) != c.held {
			t.Errorf("denial %d after the rights were revoked gave %v", i+1, err)
		}
	}
}

func TestNoKeyLeavesItsFolderByBackslashes(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"put", "fetch"} {
		step := r.start(name, props{"Object Key": "in/${filename}"})
		for _, filename := range []string{`..\a`, `x\..\..\a`, `x/..\../a`} {
			wantText(t, step.Put("x", "filename", filename).Run().One("failure").Reason, `has a ".."`)
		}
	}
}

func TestARegionWithoutAHostIsRefusedAndNotSentElsewhere(t *testing.T) {
	for region, want := range map[string]bool{"us-east-1": true, "eu-west-1": true, "cn-north-1": true, "us-gov-west-1": true, "eu-wset-1": false} {
		if got := (&Connection{}).reaches(region); got != want {
			t.Errorf("%s is within reach: %v", region, got)
		}
	}
	_, err := sdktest.Check(component("put"), props{"Bucket": "data", "Region": "eu-wset-1"})
	wantText(t, err, "is not one of Amazon's regions")
	_, err = sdktest.Check(component("put"), against("http://127.0.0.1:1", props{"Region": "garage"}))
	check(t, err)
}
