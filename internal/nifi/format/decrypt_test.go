package format

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/nifi"
)

const plainText = "sécret of the 堰, {1}"

type vector struct{ maker, algorithm, key, value string }

func vectors(t *testing.T) (all []vector) {
	t.Helper()
	text, err := os.ReadFile("testdata/encrypted.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		cells := strings.Split(line, "\t")
		all = append(all, vector{cells[0], cells[1], cells[2], "enc{" + cells[3] + "}"})
	}
	return all
}

func vectorOf(t *testing.T, algorithm, key string) vector {
	t.Helper()
	for _, v := range vectors(t) {
		if v.algorithm == algorithm && strings.HasPrefix(v.key, key) {
			return v
		}
	}
	t.Fatalf("no vector for %s", algorithm)
	return vector{}
}

func lockedFlow(values ...string) *nifi.Flow {
	var service nifi.Component
	for _, value := range values {
		service.Properties = append(service.Properties, nifi.Property{Value: value, Sensitive: true, Encrypted: true})
	}
	return &nifi.Flow{Services: []nifi.Component{service}}
}

func TestEachOfNiFisAlgorithmsIsOpened(t *testing.T) {
	byKey := map[string][]vector{}
	for _, v := range vectors(t) {
		byKey[v.key] = append(byKey[v.key], v)
	}
	for key, locked := range byKey { // each costly key is derived once
		opened := map[vector]string{}
		for open := range algorithms(key) {
			for _, v := range locked {
				if text, ok := open(v.value[len("enc{") : len(v.value)-1]); ok {
					opened[v] += text
				}
			}
			if len(opened) == len(locked) {
				break
			}
		}
		for _, v := range locked {
			if opened[v] != plainText {
				t.Errorf("%s of %s gave %q", v.algorithm, v.maker, opened[v])
			}
		}
	}
}

func TestDecryptReachesEveryValueAndLeavesADamagedOne(t *testing.T) {
	v := vectorOf(t, "PBEWITHMD5AND256BITAES-CBC-OPENSSL", DefaultKey)
	locked := func() []nifi.Property { return []nifi.Property{{Value: v.value, Sensitive: true, Encrypted: true}} }
	f := lockedFlow("enc{00ff}", v.value)
	f.Contexts = []nifi.Context{{Parameters: []nifi.Parameter{{Property: locked()[0]}}}}
	f.Root.Groups = []nifi.Group{{
		Services:   []nifi.Component{{Properties: locked()}},
		Processors: []nifi.Processor{{Component: nifi.Component{Properties: locked()}}},
		Remotes:    []nifi.Remote{{Settings: locked()}},
	}}
	before := Encrypted(f)
	if err := Decrypt(f, ""); err != nil || len(before) != 6 {
		t.Fatalf("%d values, error %v", len(before), err)
	}
	for _, p := range before {
		if damaged := p.Value == "enc{00ff}"; p.Encrypted != damaged || !damaged && p.Value != plainText || !p.Sensitive {
			t.Errorf("got %+v", *p)
		}
	}
}

func TestAWrongKeyChangesNothing(t *testing.T) {
	for key, v := range map[string]vector{
		"another-long-key": vectorOf(t, "NIFI_PBKDF2_AES_GCM_256", ""),
		"short":            vectorOf(t, "PBEWITHMD5AND256BITAES-CBC-OPENSSL", "otter"),
		"":                 vectorOf(t, "PBEWITHSHA256AND256BITAES-CBC-BC", "otter"),
	} {
		f := lockedFlow(v.value)
		if err := Decrypt(f, key); !errors.Is(err, KeyError{}) || f.Services[0].Properties[0].Value != v.value {
			t.Errorf("%s: error %v, value %q", v.algorithm, err, f.Services[0].Properties[0].Value)
		}
	}
}

func TestTooManyEncryptedValuesAreRefused(t *testing.T) {
	if err := Decrypt(lockedFlow(make([]string, MaxEncrypted+1)...), "k"); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}

func TestTheKeyIsFoundInNiFisSettings(t *testing.T) {
	for text, want := range map[string]string{
		"a=b c\n": "a=b c",
		"#nifi.sensitive.props.key=old\nnifi.sensitive.props.key=a\\=b\\\\c\\u00f6 \nnifi.sensitive.props.key.protected=\n": `a=b\cö`,
		"nifi.web.http.port=8080\nnifi.sensitive.props.key=\nnifi.sensitive.props.algorithm=X\n":                            "",
		"nifi.minifi.sensitive.props.key = one\\\n   two\n":                                                                 "onetwo",
		"nifi.bootstrap.sensitive.key=11\nnifi.bootstrap.sensitive.properties.key=22\n":                                     "22",
		"nifi.sensitive.props.key=x||y\nnifi.sensitive.props.key.protected=aes/gcm/256\n":                                   "error: the key in it is itself encrypted",
		"nifi.web.http.port=8080\n": "error: it has neither",
		"\n":                        "error: it is empty",
	} {
		got, err := KeyIn(text)
		if err != nil {
			got = ("error: " + err.Error())[:min(len(want), len("error: ")+len(err.Error()))]
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
