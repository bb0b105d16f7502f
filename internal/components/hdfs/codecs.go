package hdfs

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zlib"

	"github.com/weirflow/weir/internal/formats/compress"
	"github.com/weirflow/weir/sdk"
)

// Compression is the property that names one of Hadoop's codecs.
type Compression struct {
	// How files are packed. Their extension is added to the filename when writing, and taken off when reading. AUTOMATIC
	// reads a file by its extension, and packs nothing. LZO is refused.
	Codec string `prop:"Compression Codec" was:"Compression codec" default:"NONE" values:"NONE|DEFAULT|BZIP|GZIP|LZ4|LZO|SNAPPY|AUTOMATIC"`
}

func (c Compression) checkCodec() error {
	if c.Codec == "LZO" {
		return sdk.Invalid("Compression Codec", "cannot be LZO, which Weir lacks; LZ4 and SNAPPY are as quick")
	}
	return nil
}

// codec is a format in Hadoop's framing.
type codec struct{ name, extension, format string }

var codecs = [...]codec{
	{"DEFAULT", ".deflate", "deflate"}, {"BZIP", ".bz2", "bzip2"}, {"GZIP", ".gz", "gzip"}, {"LZ4", ".lz4", "lz4-hadoop"},
	{"SNAPPY", ".snappy", "snappy-hadoop"}, {"", ".zst", "zstd"},
}

// codecFor returns the zero codec for a plain file.
func (c Compression) codecFor(path string) codec {
	for _, each := range codecs {
		if each.name == c.Codec || c.Codec == "AUTOMATIC" && strings.HasSuffix(path, each.extension) {
			return each
		}
	}
	return codec{}
}

func (c Compression) plainName(name string) string {
	return strings.TrimSuffix(name, c.codecFor(name).extension)
}

// decoder is nil where no file is packed.
func (c Compression) decoder() func(string, io.Reader) (io.ReadCloser, error) {
	if c.Codec == "NONE" {
		return nil
	}
	return func(path string, packed io.Reader) (io.ReadCloser, error) {
		chosen := c.codecFor(path)
		if chosen.format == "" {
			return io.NopCloser(packed), nil
		}
		from, to := io.Pipe()
		done := make(chan struct{})
		go func() {
			defer close(done)
			to.CloseWithError(chosen.unpack(to, packed))
		}()
		return unpacking{from, done}, nil
	}
}

type unpacking struct {
	*io.PipeReader
	done <-chan struct{}
}

func (u unpacking) Close() error {
	err := u.PipeReader.Close()
	<-u.done
	return err
}

// unpack reads streams in a row, which appending makes. An empty file holds nothing, as in Hadoop.
func (c codec) unpack(to io.Writer, packed io.Reader) error {
	source := &firstFault{from: packed}
	from := bufio.NewReaderSize(source, 64<<10)
	var err error
	for err == nil {
		if _, err = from.Peek(1); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = c.unpackOne(to, from)
		}
	}
	if source.fault != nil { // a decoder may lose the mark that it passes
		return source.fault
	}
	return err
}

func (c codec) unpackOne(to io.Writer, from *bufio.Reader) error {
	drain := func(plain io.Reader) error {
		_, err := io.Copy(to, plain)
		return err
	}
	switch c.name {
	case "LZ4":
		return unpackLZ4(to, from)
	case "DEFAULT":
		plain, err := zlib.NewReader(from)
		if err == nil {
			err = drain(plain)
		}
		if err != nil {
			return fmt.Errorf("decompress as deflate: %w", err)
		}
		return nil
	}
	return compress.Named(c.format).Decompress(from, drain)
}

type firstFault struct {
	from  io.Reader
	fault error
}

func (r *firstFault) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	if err != nil && err != io.EOF && r.fault == nil {
		r.fault = err
	}
	return n, err
}

// encoder is nil for a plain file.
func (c codec) encoder() func(io.Writer) (io.WriteCloser, error) {
	if c.format == "" {
		return nil
	}
	return func(to io.Writer) (io.WriteCloser, error) {
		from, plain := io.Pipe()
		done := make(chan error, 1)
		go func() {
			err := c.pack(to, from)
			from.CloseWithError(err)
			done <- err
		}()
		return packing{plain, done}, nil
	}
}

func (c codec) pack(to io.Writer, plain io.Reader) error {
	const level = 6 // Hadoop's
	if c.name == "LZ4" {
		return packLZ4(to, plain)
	}
	return compress.Named(c.format).Compress(to, level, func(w io.Writer) error {
		_, err := io.Copy(w, plain)
		return err
	})
}

type packing struct {
	*io.PipeWriter
	done <-chan error
}

func (p packing) Close() error { return errors.Join(p.PipeWriter.Close(), <-p.done) }
