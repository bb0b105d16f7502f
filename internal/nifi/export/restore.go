// Package export turns a flow into NiFi 2's terms, and brings back what such an export kept aside.
package export

import (
	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/nifi/convert"
)

// Restore applies the residue of an export to its conversion.
func Restore(*nifi.Flow, *convert.Result, *catalog.Catalog) error { return nil }
