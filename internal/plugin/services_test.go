//go:build unix

package plugin

import (
	"bufio"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/tls"
	"github.com/weirflow/weir/internal/txn"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

type greeter interface{ Greet() string }

// Greeter is a service of a kind that cannot cross.
type Greeter struct {
	Word     string     `prop:"Word,env"`
	Password sdk.Secret `prop:"Password,optional"`
	open     bool
}

func (s *Greeter) Open(_ context.Context, env *sdk.Env) error {
	s.open = true
	if secret := s.Password.Reveal(); secret != "" {
		fmt.Println("printed", secret)
		_, _ = fmt.Fprintln(os.Stderr, "complained", secret)
		env.Log().Info("logged", "value", secret)
	}
	return nil
}

func (s *Greeter) Greet() string { return fmt.Sprint(s.Word, " ", s.open) }

type Greet struct {
	moods
	Greeter greeter `prop:"Greeter"`
	Success sdk.Rel
}

func (p *Greet) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	err := p.obeyFile(ctx, f)
	f.SetContent([]byte(p.Greeter.Greet()))
	return p.Success, err
}

func TestAnyServiceWorksWithinItsPlugin(t *testing.T) {
	t.Setenv("GREETING", "from the environment")
	p := load(t, "tests", usualLimits)
	service := sdktest.Service(p.find("Greeter"), sdktest.Props{"Word": "${word}${GREETING}", "Password": "s3cret-word"}, sdktest.Variables(map[string]string{"word": "hello"}))
	r := sdktest.Start(t, p.find("Greet"), folder(t), sdktest.Props{"Greeter": service}, patient)
	r.Put("a").Put("crash once").Run().Want("success", "hello true", "hello true")
	p.wantNothingKept()

	_ = p.Close() // so that all its output has arrived
	wantIn(t, p.log.String(), `msg="printed ********" plugin=tests@1.2.3 stream=stdout`, `msg="complained ********" plugin=tests@1.2.3 stream=stderr`)
	if wantIn(t, r.Log(), "value=********"); strings.Contains(r.Log()+p.log.String(), "s3cret") {
		t.Error("the secret is in a log")
	}
}

func TestAServiceThatCannotCrossIsRefusedByName(t *testing.T) {
	t.Parallel()
	p, other := load(t, "tests", usualLimits), load(t, "tests", usualLimits)
	for _, pair := range [][2]sdk.Component{
		{p.find("Greet"), compiledIn("Greeter")}, {compiledIn("Greet"), p.find("Greeter")}, {p.find("Greet"), other.find("Greeter")},
	} {
		_, err := sdktest.Check(pair[0], folder(t), sdktest.Props{"Greeter": sdktest.Service(pair[1], sdktest.Props{"Word": "hi"})})
		wantIn(t, fmt.Sprint(err), `"Greeter" is not valid: service "subject/Greeter" is a Greeter, which cannot be used as a greeter from another program`)
		if declOf(pair[1]).Offers(declOf(pair[0]).Property("Greeter")) {
			t.Error("it is offered all the same")
		}
	}
	if !declOf(p.find("Greeter")).Offers(declOf(p.find("Greet")).Property("Greeter")) {
		t.Error("it is not offered within its plug-in")
	}
	_, err := sdktest.Check(p.find("Remember"), sdktest.Props{"Cache": sdktest.Service(compiledIn("JsonTreeReader"))})
	wantIn(t, fmt.Sprint(err), "is a JsonTreeReader, which is not a Cache")
	p.wantNothingKept()
}

// Remember tells what each method of a cache answers.
type Remember struct {
	Cache   sdk.Cache `prop:"Cache"`
	Success sdk.Rel
}

func (p *Remember) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	var said []string
	say := func(values ...any) { said = append(said, fmt.Sprintf("%#v", values)) }
	say(p.Cache.Get(ctx, "k"))
	say(p.Cache.PutIfAbsent(ctx, "k", []byte{}))
	say(p.Cache.PutIfAbsent(ctx, "k", []byte("b")))
	say(p.Cache.CompareAndSwap(ctx, "k", []byte("b"), []byte("c")))
	say(p.Cache.CompareAndSwap(ctx, "k", []byte{}, []byte("d")))
	say(p.Cache.Get(ctx, "k"))
	say(p.Cache.Put(ctx, "k", []byte("e")))
	say(p.Cache.Get(ctx, "k"))
	say(p.Cache.Remove(ctx, "k"))
	say(p.Cache.Remove(ctx, "k"))
	f.SetContent([]byte(strings.Join(said, "\n")))
	return p.Success, nil
}

// mapCache is a cache that a test provides.
type mapCache struct{ values map[string][]byte }

func (c *mapCache) Open(context.Context, *sdk.Env) error {
	c.values = map[string][]byte{}
	return nil
}

func (c *mapCache) Get(_ context.Context, key string) ([]byte, bool, error) {
	value, found := c.values[key]
	return value, found, nil
}

func (c *mapCache) Put(_ context.Context, key string, value []byte) error {
	c.values[key] = value
	return nil
}

func (c *mapCache) PutIfAbsent(ctx context.Context, key string, value []byte) ([]byte, bool, error) {
	if existing, found := c.values[key]; found {
		return existing, false, nil
	}
	return nil, true, c.Put(ctx, key, value)
}

func (c *mapCache) CompareAndSwap(ctx context.Context, key string, old, value []byte) (bool, error) {
	if string(c.values[key]) != string(old) {
		return false, nil
	}
	return true, c.Put(ctx, key, value)
}

func (c *mapCache) Remove(_ context.Context, key string) (bool, error) {
	_, found := c.values[key]
	delete(c.values, key)
	return found, nil
}

// arrangements calls run with a processor and a service in different processes, in each way.
func arrangements(t *testing.T, processor, service string, run func(t *testing.T, processor, service sdk.Component)) {
	p, other := load(t, "tests", usualLimits), load(t, "tests", usualLimits)
	t.Run("Weir's service", func(t *testing.T) { run(t, p.find(processor), compiledIn(service)) })
	t.Run("Weir's processor", func(t *testing.T) { run(t, compiledIn(processor), p.find(service)) })
	t.Run("two plug-ins", func(t *testing.T) { run(t, p.find(processor), other.find(service)) })
}

func TestACacheCrosses(t *testing.T) {
	t.Parallel()
	answers := func(t *testing.T, processor, service sdk.Component) string {
		return sdktest.Start(t, processor, sdktest.Props{"Cache": sdktest.Service(service)}).Put("").Run().One("success").Content
	}
	want := answers(t, compiledIn("Remember"), compiledIn("mapCache"))
	arrangements(t, "Remember", "mapCache", func(t *testing.T, processor, service sdk.Component) {
		if got := answers(t, processor, service); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	})
	if got := answers(t, load(t, "tests", usualLimits).find("Remember"), compiledIn("BuiltInCache")); got != want {
		t.Errorf("the built-in cache gave\n%s\nwant\n%s", got, want)
	}
}

// Lines reads and writes a record for each line. It cannot read "unreadable", nor write "unwritable".
type Lines struct{ moods }

var lineSchema = &record.Schema{Fields: []record.Field{{Name: "line", Type: record.Type{Kind: record.KindString}}}}

type lineReader struct {
	*Lines
	lines *bufio.Scanner
}

func (s *Lines) NewReader(_ context.Context, in record.Input) (record.Reader, error) {
	return lineReader{s, bufio.NewScanner(in.Open())}, nil
}

func (*Lines) Excerpt(_ context.Context, _ record.Input, r record.Record) ([]byte, error) {
	return []byte(r.Values[0].Text()), nil
}

func (r lineReader) Next() (record.Record, error) {
	if !r.lines.Scan() {
		return record.Record{}, io.EOF
	}
	if _ = r.obey(context.Background(), r.lines.Text()); r.lines.Text() == "unreadable" {
		return record.Record{}, &record.BadError{Content: r.lines.Bytes(), Err: errors.New("it cannot be read")}
	}
	return record.Record{Schema: lineSchema, Values: []record.Value{record.String(r.lines.Text())}}, nil
}

func (lineReader) Schema() (*record.Schema, error) { return lineSchema, nil }
func (lineReader) Close() error                    { return nil }

type lineWriter struct{ record.Output }

func (*Lines) NewWriter(_ context.Context, out record.Output) (record.Writer, error) {
	return lineWriter{out}, nil
}

func (w lineWriter) Write(r record.Record) error {
	if r.Values[0].Text() == "unwritable" {
		return &record.BadError{Err: errors.New("it cannot be written")}
	}
	_, err := io.WriteString(w.To, r.Values[0].Text()+"\n")
	return err
}

func (w lineWriter) Close() ([]record.Attribute, error) {
	name, _ := w.Attributes.Lookup("name")
	return []record.Attribute{{Name: "written for", Value: name}}, nil
}

// Rewrite copies records, and rejects those that it cannot.
type Rewrite struct {
	Reader           record.ReaderService `prop:"Reader"`
	Writer           record.WriterService `prop:"Writer"`
	Success, Failure sdk.Rel
}

func (p *Rewrite) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	in := f.Input()
	reader, err := f.ReadRecords(ctx, p.Reader)
	if err != nil {
		return p.Failure, err
	}
	defer func() { _ = reader.Close() }()
	return p.Success, f.WriteRecords(ctx, p.Writer, reader.Schema, func(write func(record.Record) error) error {
		for {
			next, err := reader.Next()
			if err == nil {
				err = write(next)
			}
			if bad, ok := errors.AsType[*record.BadError](err); ok {
				if bad.Content == nil {
					bad.Content, _ = p.Reader.Excerpt(ctx, in, next)
				}
				f.Reject(bad.Content, nil, err)
			} else if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
	})
}

func startRewrite(t *testing.T, processor, service sdk.Component) *sdktest.Runner {
	return sdktest.Start(t, processor, patient, sdktest.Props{"Reader": sdktest.Service(service, folder(t)), "Writer": sdktest.Service(service, folder(t))})
}

func TestRecordsCross(t *testing.T) {
	t.Parallel()
	var large strings.Builder
	for i := 0; large.Len() <= txn.MaxInline; i++ {
		large.WriteString(strconv.Itoa(i) + strings.Repeat(" ", 200) + "\n")
	}
	arrangements(t, "Rewrite", "Lines", func(t *testing.T, processor, service sdk.Component) {
		r := startRewrite(t, processor, service).Put("a\nb\nunwritable\nc\nunreadable\nd\n", "name", "first").Put(large.String())
		result := r.Run().Want("success", "a\nb\nc\nd\n", large.String()).Want("failure", "unwritable", "unreadable")
		wantIn(t, fmt.Sprint(result.Files("success")[0].Attributes), "record.count:4", "written for:first")
	})
}

func TestAFlowFileThatKillsAServiceIsSetAside(t *testing.T) {
	t.Parallel()
	arrangements(t, "Rewrite", "Lines", func(t *testing.T, processor, service sdk.Component) {
		if declOf(service).Plugin != nil {
			r := startRewrite(t, processor, service).Put("a\n").Put("exit once\n").Put("b\ncrash\n").Put("c\n")
			r.Run().Want("success", "a\n", "exit once\n", "c\n").Want("failure", "b\ncrash\n")
		}
	})
}

// Fetch gets the address in its content.
type Fetch struct {
	TLS              sdk.TLSService `prop:"TLS"`
	Success, Failure sdk.Rel
}

func (p *Fetch) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	address, _ := f.Bytes()
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, string(address), nil)
	response, err := (&http.Transport{TLSClientConfig: p.TLS.TLSConfig(), DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return p.Failure, err
	}
	return p.Success, response.Body.Close()
}

func TestAPluginTrustsWhatWeirsTLSServiceDoes(t *testing.T) {
	t.Parallel()
	p, server := load(t, "tests", usualLimits), httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	truststore := filepath.Join(t.TempDir(), "trust.pem")
	if err := os.WriteFile(truststore, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	fetch := func(props sdktest.Props) *sdktest.Result {
		return sdktest.Start(t, p.find("Fetch"), sdktest.Props{"TLS": sdktest.Service(tls.Components()[0], props)}).Put(server.URL).Run()
	}
	fetch(sdktest.Props{"Truststore Filename": truststore}).Want("success", server.URL)
	wantIn(t, fetch(nil).One("failure").Reason, "unknown authority")
}
