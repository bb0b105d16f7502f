package excel

import (
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"unicode/utf16"
)

// A compound file is a small file system, described in [MS-CFB]. It holds an xls workbook, or an encrypted xlsx one.
const (
	compoundSignature = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
	headerBytes       = 512
	entryBytes        = 128
	miniSectorBytes   = 64
	miniStreamCutoff  = 4096
	maxRegularSector  = 0xfffffffa
)

var (
	le         = binary.LittleEndian
	errDamaged = errors.New("the workbook is cut short or damaged")
)

// volume is sectors, and the table that links each to the next of its chain.
type volume struct {
	data       io.ReaderAt
	sectorSize int64
	following  []uint32
}

type compound struct {
	volume
	mini    volume
	streams map[string][]byte // the entries of the root folder, by their names in lower case
}

func openCompound(content *io.SectionReader) (*compound, error) {
	header, err := readAll(io.NewSectionReader(content, 0, headerBytes), headerBytes)
	if err != nil {
		return nil, err
	}
	shift := le.Uint16(header[30:])
	if shift != 9 && shift != 12 {
		return nil, errDamaged
	}
	size := int64(1) << shift
	c := &compound{volume: volume{data: io.NewSectionReader(content, size, content.Size()), sectorSize: size}}
	if err := c.readAllocationTable(header, content.Size()/size); err != nil {
		return nil, err
	}
	directory, err := readAll(c.chain(le.Uint32(header[48:])), MaxDirectoryBytes)
	if err != nil || len(directory) < entryBytes {
		return nil, errors.Join(errDamaged, err)
	}
	miniTable, err := readAll(c.chain(le.Uint32(header[60:])), MaxDirectoryBytes)
	c.mini = volume{c.chain(le.Uint32(directory[116:])), miniSectorBytes, appendNumbers(nil, miniTable)}
	c.streams = rootEntries(directory)
	return c, err
}

// readAll reads the whole of a part that cannot be past limit unless the file is damaged.
func readAll(part *io.SectionReader, limit int64) ([]byte, error) {
	if part.Size() > limit {
		return nil, errDamaged
	}
	data := make([]byte, part.Size())
	return data, readFull(part, data)
}

func readFull(from io.Reader, data []byte) error {
	_, err := io.ReadFull(from, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errDamaged
	}
	return err
}

func appendNumbers(dst []uint32, data []byte) []uint32 {
	for ; len(data) >= 4; data = data[4:] {
		dst = append(dst, le.Uint32(data))
	}
	return dst
}

func (v *volume) sector(number uint32) ([]byte, error) {
	return readAll(io.NewSectionReader(v.data, int64(number)*v.sectorSize, v.sectorSize), v.sectorSize)
}

// readAllocationTable reads no more of the table than a file of so many sectors needs.
func (c *compound) readAllocationTable(header []byte, sectors int64) error {
	list, more := appendNumbers(nil, header[76:]), le.Uint32(header[68:])
	for int64(len(c.following)) < sectors {
		if len(list) == 0 && more <= maxRegularSector {
			data, err := c.sector(more)
			if err != nil {
				return err
			}
			list, more = appendNumbers(nil, data[:len(data)-4]), le.Uint32(data[len(data)-4:])
		}
		if len(list) == 0 || list[0] > maxRegularSector {
			break
		}
		data, err := c.sector(list[0])
		if err != nil {
			return err
		}
		c.following, list = appendNumbers(c.following, data), list[1:]
	}
	return nil
}

// rootEntries walks the tree of the root folder. A workbook that is embedded in a document lies deeper.
func rootEntries(directory []byte) map[string][]byte {
	entries, visited := map[string][]byte{}, map[uint32]bool{}
	for todo := []uint32{le.Uint32(directory[76:])}; len(todo) > 0; todo = todo[1:] {
		if id := todo[0]; int64(id) < int64(len(directory)/entryBytes) && !visited[id] {
			entry := directory[id*entryBytes:][:entryBytes]
			name, _, _ := strings.Cut(fromUTF16(entry[:64]), "\x00")
			entries[strings.ToLower(name)], visited[id] = entry, true
			todo = append(todo, le.Uint32(entry[68:]), le.Uint32(entry[72:]))
		}
	}
	return entries
}

func fromUTF16(data []byte) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = le.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

func (c *compound) has(name string) bool { return c.streams[name] != nil }

func (c *compound) open(name string) (*io.SectionReader, error) {
	entry := c.streams[name]
	if entry == nil {
		return nil, errDamaged
	}
	size, v := int64(le.Uint32(entry[120:])), &c.volume
	if size < miniStreamCutoff {
		v = &c.mini
	}
	stream := v.chain(le.Uint32(entry[116:]))
	if stream.Size() < size {
		return nil, errDamaged
	}
	return io.NewSectionReader(stream, 0, size), nil
}

// chain returns the sectors that follow one another from first. One that runs in a circle is empty.
func (v *volume) chain(first uint32) *io.SectionReader {
	c := &chain{volume: v}
	for sector := first; int64(sector) < int64(len(v.following)); sector = v.following[sector] {
		if c.sectors = append(c.sectors, sector); len(c.sectors) > len(v.following) {
			return io.NewSectionReader(c, 0, 0)
		}
	}
	return io.NewSectionReader(c, 0, int64(len(c.sectors))*v.sectorSize)
}

type chain struct {
	*volume
	sectors []uint32
}

// ReadAt is only asked for bytes within the chain. It reads sectors that lie side by side at once.
func (c *chain) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) && err == nil {
		index, within := (offset+int64(n))/c.sectorSize, (offset+int64(n))%c.sectorSize
		run := c.sectorSize - within
		for i := index + 1; run < int64(len(p)-n) && c.sectors[i] == c.sectors[i-1]+1; i++ {
			run += c.sectorSize
		}
		var read int
		read, err = c.data.ReadAt(p[n:][:min(run, int64(len(p)-n))], int64(c.sectors[index])*c.sectorSize+within)
		n += read
	}
	return n, err
}
