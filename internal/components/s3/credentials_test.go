package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func staticKeys(context.Context) (credentials.Value, error) { return pair("access", "s3cret"), nil }

func saved(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "keys")
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// bareMachine hides whatever credentials the machine has, and gives it a file of profiles.
func bareMachine(t *testing.T, profiles string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_CONFIG_FILE", saved(t, ""))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", saved(t, profiles))
}

func (r *rig) signedBy(service props) *sdktest.Runner {
	settings := props{"Access Key": nil, "Secret Key": nil, "AWS Credentials Provider Service": sdktest.Service(component("credentials"), service)}
	return r.start("fetch", settings).Put("", "filename", "a")
}

func TestEachKindOfCredentialsSigns(t *testing.T) {
	r := newRig(t)
	r.write("a", "1")
	bareMachine(t, fmt.Sprintf("[mill]\naws_access_key_id = %s\naws_secret_access_key = %s\n[other]\nrole_arn = x\n", r.AccessKey, r.SecretKey))
	file := saved(t, "accessKey="+r.AccessKey+"\nsecretKey="+r.SecretKey)
	for _, service := range []props{{"Access Key": r.AccessKey, "Secret Key": r.SecretKey}, {"Credentials File": file}, {"Profile Name": "mill"}} {
		r.signedBy(service).Run().Want("success", "1")
	}
	r.start("fetch", props{"Access Key": nil, "Secret Key": nil, "Credentials File": file}).Put("", "filename", "a").Run().Want("success", "1")
	wantHeld(t, r.signedBy(props{"Profile Name": "other"}), `profile "other": it has no keys`)
	wantHeld(t, r.signedBy(props{"Credentials File": file + "-gone"}), "read the Credentials File")
}

func TestACredentialsFileAsPeopleSaveIt(t *testing.T) {
	const clean = "accessKey=AK\nsecretKey=s/+=\n"
	for _, text := range []string{
		clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), "# keys\n\n accessKey = AK \nsecretKey:\ts/+\\=",
		"accessKey=\"AK\"\nsecretKey='s/+='", "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
	} {
		if keys, err := keysInFile(saved(t, text))(t.Context()); err != nil || keys != pair("AK", "s/+=") {
			t.Errorf("%q gave %+v, %v", text, keys, err)
		}
	}
	_, err := keysInFile(saved(t, "[default]\naws_access_key_id=AK\naws_secret_access_key=hunter22"))(t.Context())
	if wantText(t, err, `use "Profile Name"`); strings.Contains(err.Error(), "hunter22") {
		t.Error("the secret is in the message")
	}
}

func FuzzParseKeys(f *testing.F) {
	f.Add("accessKey = a\r\nsecretKey:\\=b")
	f.Fuzz(func(t *testing.T, text string) {
		if keys := parseKeys(text); strings.ContainsAny(keys.AccessKeyID+keys.SecretAccessKey, "\r\n") {
			t.Errorf("a key spans lines: %+v", keys)
		}
	})
}

// inProcess stands in for the whole network, so that no request leaves the test.
type inProcess http.HandlerFunc

func (handler inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	if handler == nil {
		return nil, errors.New("there is no network")
	}
	recorder := httptest.NewRecorder()
	handler(recorder, request)
	return recorder.Result(), nil
}

func TestTheMachinesCredentialsAreTriedInOrder(t *testing.T) {
	accessKey := func(network inProcess) string {
		keys, err := keysOfMachine(func() http.RoundTripper { return network })(t.Context())
		if err != nil {
			return fmt.Sprint(sdk.IsTransient(err), err)
		}
		return keys.AccessKeyID
	}
	instance := func(w http.ResponseWriter, request *http.Request) {
		if strings.HasSuffix(request.URL.Path, "/mill") {
			_, _ = io.WriteString(w, `{"Code":"Success","AccessKeyId":"of-role","SecretAccessKey":"s","Token":"t"}`)
		} else {
			_, _ = io.WriteString(w, "mill")
		}
	}
	bareMachine(t, "")
	wantText(t, accessKey(nil), "true the machine has no default credentials")
	wantText(t, accessKey(instance), "of-role")
	bareMachine(t, "[default]\naws_access_key_id=of-profile\naws_secret_access_key=s")
	wantText(t, accessKey(instance), "of-profile")
	t.Setenv("AWS_ACCESS_KEY_ID", "of-environment")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "s")
	wantText(t, accessKey(instance), "of-environment")

	if _, header := lastPut(t, props{"Access Key": nil, "Secret Key": nil}); header.Get("Authorization") != "" {
		t.Error("a step without credentials used the machine's")
	}
}

func TestARoleIsAssumedAndRenewed(t *testing.T) {
	for lifetime, wantSessions := range map[time.Duration]int32{time.Hour: 1, time.Minute: 2} {
		var calls atomic.Int32
		tokens := serve(t, func(w http.ResponseWriter, request *http.Request) {
			asked := fmt.Sprint(request.FormValue("RoleArn"), request.FormValue("RoleSessionName"), request.FormValue("ExternalId"), request.FormValue("DurationSeconds"))
			wantText(t, request.Header.Get("Authorization"), "/eu-north-1/sts/")
			if n := calls.Add(1); n == 1 || asked != "arn:millweirext900" {
				w.WriteHeader(map[bool]int{true: 400, false: 403}[n == 1])
				_, _ = fmt.Fprintf(w, `<ErrorResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><Error><Code>%s</Code><Message>not now</Message></Error></ErrorResponse>`,
					map[bool]string{true: "Throttling", false: "AccessDenied"}[n == 1])
				return
			}
			_, _ = fmt.Fprintf(w, `<AssumeRoleResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleResult><Credentials><AccessKeyId>brief</AccessKeyId>
<SecretAccessKey>s</SecretAccessKey><SessionToken>token</SessionToken><Expiration>%s</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`,
				time.Now().Add(lifetime).UTC().Format(time.RFC3339))
		})
		r := &rig{t: t, url: serve(t, func(w http.ResponseWriter, request *http.Request) {
			wantText(t, request.Header.Get("X-Amz-Security-Token")+request.Header.Get("Authorization"), "tokenAWS4-HMAC-SHA256 Credential=brief/")
			objectReply(w)
		})}
		r.Bucket = "bucket"
		role := props{"Access Key ID": "access", "Secret Access Key": "s3cret", "Assume Role ARN": "arn:mill", "Assume Role Session Name": "weir",
			"Assume Role External ID": "ext", "Session Time": 900, "Assume Role STS Region": "eu-north-1", "Assume Role STS Endpoint Override": tokens}
		if r.signedBy(role).Put("").Run().Want("success", "", ""); calls.Load()-1 != wantSessions {
			t.Errorf("%d sessions of %v", calls.Load()-1, lifetime)
		}
		role["Assume Role ARN"] = "arn:other"
		wantHeld(t, r.signedBy(role), "assume the role arn:other: not now")
	}
}

func TestAProfilesProcessIsNotWaitedForWithoutEnd(t *testing.T) {
	answer := saved(t, `{"Version": 1, "AccessKeyId": "of-process", "SecretAccessKey": "s"}`)
	bareMachine(t, "[quick]\ncredential_process = cat "+answer+"\n[slow]\ncredential_process = sleep 5\n")
	offline := func() http.RoundTripper { return inProcess(nil) }
	keys, err := keysOfProfile("quick", time.Hour, offline)(t.Context())
	check(t, err)
	wantText(t, keys.AccessKeyID, "of-process")

	_, err = keysOfProfile("slow", 20*time.Millisecond, offline)(t.Context())
	wantText(t, err, `"slow": its credential_process has not ended within 20ms`)
	stopping, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = keysOfProfile("slow", time.Hour, offline)(stopping)
	wantText(t, err, "deadline exceeded")
}
