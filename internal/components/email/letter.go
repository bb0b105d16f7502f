package email

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"slices"
	"strconv"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"

	"github.com/weirflow/weir/sdk"
)

// A letter has its headers written by go-mail. Its body is streamed here, since go-mail would hold each part in memory.
type letter struct {
	from     string
	to       []string
	headers  *gomail.Msg
	text     io.Reader
	textType string
	attached *sdk.File
}

func (p *PutEmail) compose(f *sdk.File) (*letter, error) {
	from, badFrom := addresses("From", p.From, f, false)
	to, badTo := addresses("To", p.To, f, p.Lists)
	cc, badCC := addresses("CC", p.CC, f, p.Lists)
	bcc, badBCC := addresses("BCC", p.BCC, f, p.Lists)
	replyTo, badReplyTo := addresses("Reply-To", p.ReplyTo, f, p.Lists)
	subject, badSubject := p.Subject.Eval(f)
	mailerName, badMailer := p.Mailer.Eval(f)
	switch err := errors.Join(badFrom, badTo, badCC, badBCC, badReplyTo, badSubject, badMailer); {
	case err != nil:
		return nil, err
	case len(from) != 1:
		return nil, fmt.Errorf(`"From" gives %d addresses, and must give one`, len(from))
	case len(to)+len(cc)+len(bcc) == 0:
		return nil, errors.New("there is no recipient")
	}
	l := &letter{from: bare(from[0]), headers: gomail.NewMsg(gomail.WithNoDefaultUserAgent())}
	for _, address := range slices.Concat(to, cc, bcc) {
		l.to = append(l.to, bare(address))
	}
	for header, list := range map[gomail.AddrHeader][]*mail.Address{gomail.HeaderFrom: from, gomail.HeaderTo: to, gomail.HeaderCc: cc, gomail.HeaderReplyTo: replyTo} {
		if len(list) > 0 {
			l.headers.SetAddrHeaderFromMailAddress(header, list...)
		}
	}
	setHeader(l.headers, "Subject", subject)
	setHeader(l.headers, "X-Mailer", mailerName)
	if p.Attach {
		l.attached = f
	}
	return l, errors.Join(p.addAttributeHeaders(l.headers, f), p.addText(l, f))
}

func (p *PutEmail) addText(l *letter, f *sdk.File) error {
	written, badType := p.ContentType.Eval(f)
	fromContent, badChoice := p.ContentAsMessage.Eval(f)
	if err := errors.Join(badType, badChoice); err != nil {
		return err
	}
	kind, parameters, err := mime.ParseMediaType(written)
	if err != nil || !isSimple(kind) {
		return fmt.Errorf(`"Content Type" gives %.200q, which is not a type such as text/plain`, written)
	}
	parameters["charset"] = "UTF-8"
	l.textType = mime.FormatMediaType(kind, parameters)
	var quote func(string) string
	if kind == "text/html" && p.EscapeHTML {
		quote = html.EscapeString
	}
	if fromContent {
		l.text = p.Charset.NewFileReader(f.Content())
	} else if message, err := p.Message.EvalQuoted(f, quote); err != nil {
		return err
	} else {
		l.text = strings.NewReader(message)
	}
	if p.AllAttributes {
		list := listAttributes(f)
		if kind == "text/html" {
			list = "<pre>" + html.EscapeString(list) + "</pre>"
		}
		l.text = io.MultiReader(l.text, strings.NewReader(list))
	}
	return nil
}

// isSimple tells whether content of a type may be encoded.
func isSimple(kind string) bool {
	return strings.Contains(kind, "/") && !strings.HasPrefix(kind, "multipart/") && !strings.HasPrefix(kind, "message/")
}

// listAttributes keeps NiFi's layout, which mail filters may read.
func listAttributes(f *sdk.File) string {
	var list strings.Builder
	entered, _ := strconv.ParseInt(f.Get("entryDate"), 10, 64) // the engine sets it
	fmt.Fprintf(&list, "\n\n%s\n\nStandard FlowFile Metadata:\n\tid = '%s'\n\tentryDate = '%s'\n\tfileSize = '%d'\nFlowFile Attributes:\n",
		strings.Repeat("-", 50), f.Get("uuid"), time.UnixMilli(entered).Format("Mon Jan 02 15:04:05 MST 2006"), f.Size())
	for name, value := range f.Attributes() {
		fmt.Fprintf(&list, "\t%s = '%s'\n", name, value)
	}
	return list.String()
}

func (l *letter) write(to io.Writer) error {
	w := bufio.NewWriter(to) // which keeps the first error for Flush
	if _, err := l.headers.WriteTo(w); err != nil {
		return err
	}
	if l.attached == nil {
		_, _ = fmt.Fprintf(w, "Content-Type: %s\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n", l.textType)
		return cmp.Or(l.writeText(w), w.Flush())
	}
	parts := multipart.NewWriter(w)
	_, _ = fmt.Fprintf(w, "Content-Type: multipart/mixed;\r\n boundary=%s\r\n\r\n", parts.Boundary())
	part, err := parts.CreatePart(textproto.MIMEHeader{"Content-Type": {l.textType}, "Content-Transfer-Encoding": {"quoted-printable"}})
	if err == nil {
		err = l.writeText(part)
	}
	if err == nil {
		err = l.writeAttachment(parts)
	}
	return cmp.Or(err, parts.Close(), w.Flush())
}

func (l *letter) writeText(to io.Writer) error {
	encoder := quotedprintable.NewWriter(to)
	_, err := io.Copy(encoder, l.text)
	return cmp.Or(err, encoder.Close())
}

func (l *letter) writeAttachment(parts *multipart.Writer) error {
	kind, parameters, err := mime.ParseMediaType(l.attached.Get("mime.type"))
	if kind = mime.FormatMediaType(kind, parameters); err != nil || !isSimple(kind) || len(kind) > maxWord {
		kind = "application/octet-stream"
	}
	name := strings.NewReplacer("/", "_", `\`, "_").Replace(oneLine(l.attached.Get("filename")))
	name = strings.ToValidUTF8(name[max(0, len(name)-255):], "")
	part, err := parts.CreatePart(textproto.MIMEHeader{
		"Content-Type": {kind}, "Content-Transfer-Encoding": {"base64"},
		"Content-Disposition": {mime.FormatMediaType("attachment", map[string]string{"filename": name})},
	})
	if err != nil {
		return err
	}
	content := bufio.NewReaderSize(l.attached.Content(), 32<<10)
	var raw [57]byte // one line of 76
	for line := make([]byte, 0, 78); ; {
		n, err := io.ReadFull(content, raw[:])
		if _, err := part.Write(append(base64.StdEncoding.AppendEncode(line, raw[:n]), '\r', '\n')); err != nil {
			return err
		}
		if err == io.EOF || err == io.ErrUnexpectedEOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}
