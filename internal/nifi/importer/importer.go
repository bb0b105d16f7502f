// Package importer joins the stages that make a Weir flow of one of NiFi's files.
package importer

import (
	"fmt"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/nifi/convert"
	"github.com/weirflow/weir/internal/nifi/export"
	"github.com/weirflow/weir/internal/nifi/format"
	"github.com/weirflow/weir/internal/term"
)

// Options is what an import needs beside the file.
type Options struct {
	convert.Options
	// Key is NiFi's sensitive-properties key. Without one, NiFi 1's default is tried.
	Key string
	// Rename, if set, is the flow's name whatever the file says.
	Rename string
	// Access has the users and policies to report.
	Access format.Access
}

// Import converts a file. It reads nothing else, runs nothing and connects to nothing.
// Its error is always a fault of the file, or a format.KeyError.
func Import(data []byte, o Options) (convert.Result, error) {
	from, err := format.Read(data)
	if err != nil {
		return convert.Result{}, err
	}
	notes, err := decrypt(from, o.Key)
	if err != nil {
		return convert.Result{}, err
	}
	access := o.Access.Extras(from)
	if from.Extras = append(from.Extras, access...); len(access) == 0 && (from.Format == nifi.FlowXML || from.Format == nifi.FlowJSON) {
		notes = append(notes, nifi.Finding{
			Reason:      "users and policies are not carried over; NiFi keeps them in users.xml and authorizations.xml, which `weir import --access` lists",
			Replacement: "the users and roles of `weir serve`",
		})
	}
	result, err := convert.Flow(from, o.Options)
	if err == nil {
		err = export.Restore(from, &result, o.Catalog)
	}
	if err != nil {
		return convert.Result{}, err
	}
	if o.Rename != "" {
		result.Flow.Name.Value = o.Rename
	}
	result.Report.Notes = append(result.Report.Notes, notes...)
	return result, nil
}

// decrypt opens what it can. Values that stay encrypted for want of a key become needs.
func decrypt(from *nifi.Flow, key string) ([]nifi.Finding, error) {
	locked := len(format.Encrypted(from))
	err := format.Decrypt(from, key)
	left := len(format.Encrypted(from))
	switch {
	case err != nil && key != "":
		return nil, err
	case left == locked:
		return nil, nil
	}
	reason := "decrypted " + term.Plural(int64(locked-left), "value", "values")
	if key == "" || key == format.DefaultKey {
		reason += " with NiFi 1's default key, which is public; whoever has seen the file may know them"
	}
	if left > 0 {
		reason += fmt.Sprintf("; %s damaged, or encrypted with another key", term.Plural(int64(left), "other is", "others are"))
	}
	return []nifi.Finding{{Reason: reason}}, nil
}

// Text writes a converted flow, and refuses one that is too large for Weir to read again.
func Text(f *flow.Flow) ([]byte, error) {
	text := flow.Marshal(f)
	if _, problems := flow.Parse(text); len(problems) > 0 {
		return nil, fmt.Errorf("as one flow file it could not be read again (%s); download its groups from NiFi as flow definitions, and import each", problems[0].Message)
	}
	return text, nil
}
