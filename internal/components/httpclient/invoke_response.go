package httpclient

import (
	"bytes"
	"cmp"
	"io"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/internal/kit/streams"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// invocation is one request of an InvokeHTTP, with its answer.
type invocation struct {
	*InvokeHTTP
	tx *sdk.Tx
	// file is the request's FlowFile. A poll has one only to hold the body in an attribute.
	file    *sdk.File
	request *request
	first   *url.URL // before any redirect
	gets    bool
	answer  *reply
	start   []byte // of the answer's body
}

func (i *invocation) statusAttributes(address string, took time.Duration) []record.Attribute {
	return []record.Attribute{
		{Name: attrStatus, Value: strconv.Itoa(i.answer.status)},
		{Name: attrMessage, Value: i.answer.message},
		{Name: attrRequestURL, Value: address},
		{Name: attrDuration, Value: strconv.FormatInt(took.Milliseconds(), 10)},
		{Name: attrResponseURL, Value: i.request.url.Redacted()},
		{Name: attrTransaction, Value: uuid.NewString()},
	}
}

// take reads the answer into a FlowFile of its own, or into the request's attributes, or both.
func (i *invocation) take(status []record.Attribute) error {
	if i.file != nil {
		i.file.SetAll(status)
	}
	keepsStart := !i.answer.ok() || i.BodyAttribute.IsSet()
	var response *sdk.File
	if i.AlwaysRespond || !keepsStart {
		response = i.newResponse(status)
	}
	err := i.readBody(response, keepsStart)
	if err == nil && i.file != nil {
		err = i.annotate(keepsStart)
	}
	if response != nil && err != nil {
		response.Drop()
	}
	return err
}

func (i *invocation) newResponse(status []record.Attribute) (response *sdk.File) {
	if i.file != nil {
		response = i.file.Fork()
		response.SetContent(nil)
	} else {
		response = i.tx.Receive(network.Address(i.first), nil)
		response.SetAll(status)
	}
	i.setHeaders(response, "")
	path := strings.TrimSuffix(i.first.EscapedPath(), "/")
	if name := path[strings.LastIndexByte(path, '/')+1:]; name != "" && i.gets && i.Naming == "URL_PATH" {
		response.Set("filename", name)
	}
	if contentType := i.answer.header.get("Content-Type"); contentType != "" && !i.IgnoreBody {
		response.Set("mime.type", contentType)
	}
	response.Route(i.Response)
	return response
}

func (i *invocation) setHeaders(f *sdk.File, prefix string) {
	for _, field := range i.answer.header {
		f.Set(prefix+field.Name, field.Value)
	}
	if i.answer.peer != "" {
		f.Set(attrPeer, i.answer.peer)
	}
}

func (i *invocation) readBody(response *sdk.File, keepsStart bool) (err error) {
	if i.IgnoreBody {
		return nil
	}
	if keepsStart {
		// The byte more finds the end of a body that just fits.
		if i.start, err = io.ReadAll(io.LimitReader(i.answer.body, i.BodyAttributeSize+1)); err != nil {
			return err
		}
	}
	if response == nil {
		return nil
	}
	return response.Write(func(w io.Writer) error {
		_, err := streams.Copy(w, io.MultiReader(bytes.NewReader(i.start), i.answer.body))
		return err
	})
}

func (i *invocation) annotate(withBody bool) error {
	if withBody && !i.IgnoreBody {
		name, err := i.BodyAttribute.Eval(i.file)
		if err != nil {
			return err
		}
		i.file.Set(cmp.Or(name, attrBody), i.answer.text(i.start[:min(int64(len(i.start)), i.BodyAttributeSize)]))
	}
	if !i.HeadersToRequest {
		return nil
	}
	prefix, err := i.HeaderPrefix.Eval(i.file)
	if err == nil {
		i.setHeaders(i.file, strings.TrimSpace(prefix))
	}
	return err
}

// refusal is nil after a 2xx, and transient if the request belongs in Retry.
func (i *invocation) refusal() error {
	if i.answer.ok() {
		return nil
	}
	err := i.request.describe(i.answer.refusal(bytes.NewReader(i.start)))
	if i.answer.status/100 == 5 || i.FaultStrategy != asNiFi && network.PassingStatus(i.answer.status) {
		return sdk.Transient(err)
	}
	return err
}
