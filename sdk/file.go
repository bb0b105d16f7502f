package sdk

import (
	"io"
	"iter"

	"github.com/weirflow/weir/internal/txn"
	"github.com/weirflow/weir/sdk/record"
)

// File is a FlowFile within one transaction. It must not be kept after the call that gave it returns, and the Files of
// one transaction must not be used concurrently. Strings and bytes read from it may be kept, and never change.
type File txn.File

func (f *File) inner() *txn.File { return (*txn.File)(f) }

func publicFiles(files []*txn.File) []*File {
	public := make([]*File, len(files))
	for i, f := range files {
		public[i] = (*File)(f)
	}
	return public
}

// Tx returns the transaction that f belongs to.
func (f *File) Tx() *Tx { return (*Tx)(f.inner().Tx()) }

// Get returns an attribute, or "" if it is not set.
func (f *File) Get(name string) string {
	value, _ := f.inner().Lookup(name)
	return value
}

// Lookup returns an attribute and whether it is set. As in expressions, fileSize, entryDate, lineageStartDate and
// flowFileId can be read too.
func (f *File) Lookup(name string) (string, bool) { return f.inner().Lookup(name) }

// Attributes yields uuid, filename and path, then the other attributes in the order they were first set.
func (f *File) Attributes() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, a := range f.inner().Attributes() {
			if !yield(a.Name, a.Value) {
				return
			}
		}
	}
}

// Names returns the names that Attributes yields.
func (f *File) Names() []string {
	var names []string
	for name := range f.Attributes() {
		names = append(names, name)
	}
	return names
}

// Set sets an attribute. uuid cannot be changed.
func (f *File) Set(name, value string) { f.inner().Set(name, value) }

// SetAll sets each attribute of a list, which must not change afterwards. FlowFiles share it, so a long list that is
// the same for many costs far less than calls of Set.
func (f *File) SetAll(list []record.Attribute) { f.inner().SetAll(list) }

// Remove removes attributes. filename and path go back to their defaults.
func (f *File) Remove(names ...string) { f.inner().Remove(names) }

// Size returns the length of the content.
func (f *File) Size() int64 { return f.inner().Size() }

// Content returns a new reader of the present content.
func (f *File) Content() io.Reader { return f.inner().Input().Open() }

// Bytes returns the whole content, which must not be changed. It costs nothing for small content, and refuses more
// than 256 MB.
func (f *File) Bytes() ([]byte, error) { return f.inner().Bytes() }

// SetContent replaces the content with data, which must not change afterwards.
func (f *File) SetContent(data []byte) { f.inner().SetContent(data) }

// Write replaces the content with what write produces, of any size, unless that fails. Meanwhile the old content can
// still be read.
func (f *File) Write(write func(io.Writer) error) error { return f.inner().Write(write) }

// Slice narrows the content to size bytes from offset, without copying. It panics if they lie outside it.
func (f *File) Slice(offset, size int64) { f.inner().Slice(offset, size) }

// Fork makes a child with f's present attributes, content and origins, which must be routed, failed or dropped.
// Attributes set before several forks are stored once.
func (f *File) Fork() *File { return (*File)(f.inner().Fork()) }

// Route sends f to a relationship. FlowFiles leave in the order they came or were made, each followed by its forks.
func (f *File) Route(to Rel) { f.inner().Route(to.name) }

// Fail sends f, with its edits, to "failure", or to the failure relationship that it was routed to just before.
// If err is [Transient], the input that f is or comes from is undone and tried again instead.
func (f *File) Fail(err error) { f.inner().Fail(err) }

// Drop removes f from the flow.
func (f *File) Drop() { f.inner().Drop() }

// Penalize makes f wait out the processor's penalty in its next queue, while others pass it.
func (f *File) Penalize() { f.inner().Penalize() }

// Sent tells provenance the outside address that f was delivered to.
func (f *File) Sent(address string) { f.inner().SetAddress(address) }

// DeliveryID identifies this arrival of an input at this processor. It is never used again within the store, and
// neighbours in a queue mostly have consecutive ids. With [Traits.DurableInput] it survives a crash.
func (f *File) DeliveryID() uint64 { return f.inner().Entry() }

// Hold puts an input in the named bin until [Tx.Release], and returns the bin as it then stands. Its edits are undone,
// and its forks are not. It counts as still queued, so after a restart it arrives again. A Transform cannot hold.
// Bins are in memory, outside the queues' budget, so the processor must limit them.
func (f *File) Hold(bin string) Bin { return Bin(f.inner().Hold(bin)) }
