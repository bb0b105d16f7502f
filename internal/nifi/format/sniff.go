package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/internal/textfile"
)

// sniffed is how much of a file is enough to tell its kind.
const sniffed = 1 << 20

type headPattern struct{ *regexp.Regexp }

// MatchString looks only at the start of a text, which may be huge.
func (p headPattern) MatchString(text string) bool {
	return p.Regexp.MatchString(text[:min(len(text), sniffed)])
}

var (
	weirKey     = headPattern{regexp.MustCompile(`(?m)^["']?weir(-\w+)?["']? *:`)}
	minifiKey   = headPattern{regexp.MustCompile(`(?m)^["']?(MiNiFi Config Version|Flow Controller)["']? *:`)}
	flowStart   = headPattern{regexp.MustCompile(`(?m)^(\{\s*"(flowContents|rootGroup|encodingVersion|header|externalControllerServices)"|<(template|flowController)\b)`)}
	propertyKey = headPattern{regexp.MustCompile(`(?m)^nifi\.[\w.]+ *=`)}
)

// nifiKeys are keys that only NiFi's JSON has at its top.
var nifiKeys = []string{
	"flowContents", "rootGroup", "header", "versionedFlowSnapshot", "flowSnapshot", "snapshotMetadata", "encodingVersion",
	"flowEncodingVersion", "externalControllerServices", "externalControllerServiceReferences", "parameterContexts",
	"processGroups", "componentType", "identifier", "bucket", "MiNiFi Config Version", "Flow Controller",
}

// Is tells whether data should go to Read, and not be taken for one of Weir's files. A cut-off file should.
func Is(data []byte) bool {
	if isGzip(data) || binary(data) != nil {
		return true
	}
	head, _ := io.ReadAll(io.LimitReader(textfile.NewReader(bytes.NewReader(data)), sniffed))
	return looksLikeNiFi(strings.ReplaceAll(string(head), "\r", "\n"))
}

func looksLikeNiFi(text string) bool {
	switch start := strings.TrimSpace(text); {
	case strings.HasPrefix(start, "<"):
		return !strings.HasPrefix(start, "<<") // YAML's merge key, or the mark of a conflict
	case strings.HasPrefix(start, "{"):
		_, found := jsonOwner(start)
		return found
	}
	return minifiKey.MatchString(text) && !isWeir(text)
}

func isWeir(text string) bool {
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "{") {
		found, _ := jsonOwner(start[:min(len(start), sniffed)])
		return found
	}
	return weirKey.MatchString(text)
}

// jsonOwner goes by the first key of an object that tells whose it is.
func jsonOwner(text string) (weir, nifi bool) {
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for _, err := decoder.ReadToken(); err == nil; err = decoder.SkipValue() {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() != '"' {
			break
		}
		if key := token.String(); key == residueKey {
			exported := decoder.PeekKind() == '{'
			return !exported, exported
		} else if slices.Contains(nifiKeys, key) {
			return false, true
		}
	}
	return false, false
}

// binary names the files that are no text and that people may take for a flow.
func binary(data []byte) error {
	const tarMagicAt = 257
	switch {
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return errors.New("this is a zip archive or a NAR; unpack it, and import the flow that is in it")
	case len(data) > tarMagicAt && bytes.HasPrefix(data[tarMagicAt:], []byte("ustar")) && data[99] == 0:
		return errors.New("this is a tar archive; unpack it, and import the flow that is in it")
	case isGzip(data):
		return errors.New("the file was compressed twice; unpack it once")
	case bytes.HasPrefix(data, []byte("Flows\x00")):
		return errors.New("this snapshot is in the storage format of Registry 0.1; export the version from the Registry as JSON")
	}
	return nil
}

// stranger says what a text is that is no flow.
func stranger(text string) error {
	switch {
	case strings.HasPrefix(text, "version https://git-lfs"):
		return errors.New("this is a Git LFS pointer, and not the file itself; run git lfs pull")
	case strings.HasPrefix(strings.TrimSpace(text), "```"):
		return errors.New("the ``` line came with the text from a Markdown page; keep only what is between such lines")
	case flowStart.MatchString(text):
		return errors.New("there is text before the flow, such as a comment; remove it")
	case propertyKey.MatchString(text):
		return errors.New("these are NiFi's settings, and not its flow; import flow.json.gz or flow.xml.gz from the same folder")
	}
	return errUnrelated
}

// flowRoot refuses XML that holds no flow, by its root element.
func flowRoot(name string) error {
	switch name {
	case "template", "flowController":
		return nil
	case "html", "HTML":
		return errors.New("this is a web page, and not a NiFi flow; download the raw file")
	case "tenants", "authorizations", "authorizers", "users":
		return errors.New("this file holds NiFi's users or policies, and not its flow; import flow.json.gz or flow.xml.gz from the same folder")
	}
	return fmt.Errorf("this XML is not a NiFi flow: it starts with <%.40s>, and not <template> or <flowController>", name)
}
