package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unsafe"
)

// Writer builds a message. Content goes in its body and all else in its head, so that an attribute which is kept for long
// does not keep the content of a whole batch alive.
type Writer struct{ head, body []byte }

var spareWriters = sync.Pool{New: func() any { return &Writer{head: make([]byte, headerSize, 512)} }}

// NewWriter returns an empty message. It must not be used once it is sent.
func NewWriter() *Writer { return spareWriters.Get().(*Writer) }

func (w *Writer) reset() { w.head, w.body = w.head[:headerSize], w.body[:0] }

func (w *Writer) release() {
	if cap(w.head)+cap(w.body) <= 16<<20 {
		w.reset()
		spareWriters.Put(w)
	}
}

// Size returns the bytes written so far.
func (w *Writer) Size() int { return len(w.head) - headerSize + len(w.body) }

// Uint adds a number.
func (w *Writer) Uint(n uint64) *Writer {
	for ; n >= 0x80; n >>= 7 { // appending in place spares the write barrier of binary.AppendUvarint
		w.head = append(w.head, byte(n)|0x80)
	}
	w.head = append(w.head, byte(n))
	return w
}

// Int adds a number that may be negative.
func (w *Writer) Int(n int64) *Writer { return w.Uint(uint64(n<<1) ^ uint64(n>>63)) }

// Count adds the length of a list.
func (w *Writer) Count(n int) *Writer { return w.Uint(uint64(n)) }

// Bool adds a boolean.
func (w *Writer) Bool(b bool) *Writer { return w.Uint(bit(b, 1)) }

// Text adds a string, which need not be UTF-8.
func (w *Writer) Text(s string) *Writer {
	w.Count(len(s))
	w.head = append(w.head, s...)
	return w
}

// Texts adds a list of strings.
func (w *Writer) Texts(list []string) *Writer {
	w.Count(len(list))
	for _, s := range list {
		w.Text(s)
	}
	return w
}

// Bytes adds data. Nil stays apart from empty.
func (w *Writer) Bytes(data []byte) *Writer {
	if data == nil {
		return w.Uint(0)
	}
	w.Count(len(data) + 1)
	w.head = append(w.head, data...)
	return w
}

func (w *Writer) content(data []byte) *Writer {
	w.body = append(w.body, data...)
	return w.Count(len(data))
}

func bit(set bool, value uint64) uint64 {
	if set {
		return value
	}
	return 0
}

// ErrMalformed is in the error of a message that breaks the protocol or its limits.
var ErrMalformed = errors.New("a malformed message")

// Reader takes a message apart. After a fault every read gives zero, and Err tells. What it returns shares the message.
type Reader struct {
	head, body []byte
	spent      int64
	err        error
}

// Err returns the first fault.
func (r *Reader) Err() error { return r.err }

// Refuse makes the message malformed.
func (r *Reader) Refuse(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))
	}
	r.head, r.body = nil, nil
}

// Uint reads a number.
func (r *Reader) Uint() uint64 {
	if len(r.head) > 0 && r.head[0] < 0x80 {
		n := r.head[0]
		r.head = r.head[1:]
		return uint64(n)
	}
	n, size := binary.Uvarint(r.head)
	if size <= 0 {
		r.Refuse("it ends too soon")
		return 0
	}
	r.head = r.head[size:]
	return n
}

// Int reads a number that may be negative.
func (r *Reader) Int() int64 {
	n := r.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Bool reads a boolean.
func (r *Reader) Bool() bool { return r.Uint() != 0 }

// Count reads the length of a list whose items each take at least a byte of the message, and cost bytes of memory.
func (r *Reader) Count(cost uintptr) int {
	n := r.upTo(int64(len(r.head)) + 1) // some lengths are written one too high
	if !r.spend(n * int64(cost)) {
		return 0
	}
	return int(n)
}

func (r *Reader) upTo(most int64) int64 {
	n := r.Uint()
	if most < 0 || n > uint64(most) {
		r.Refuse("%d stands where at most %d can", n, most)
		return 0
	}
	return int64(n)
}

func (r *Reader) spend(memory int64) bool {
	if r.spent += memory; r.spent > maxDecoded {
		r.Refuse("it would take more than %d MB of memory", maxDecoded>>20)
	}
	return r.err == nil
}

func (r *Reader) take(from *[]byte, n uint64) []byte {
	if n > uint64(len(*from)) {
		r.Refuse("it ends too soon")
		return nil
	}
	data := (*from)[:n:n]
	*from = (*from)[n:]
	return data
}

// Text reads a string.
func (r *Reader) Text() string {
	data := r.take(&r.head, r.Uint())
	if len(data) == 0 {
		return ""
	}
	return unsafe.String(&data[0], len(data))
}

// OwnText reads a string that may be kept without keeping the message.
func (r *Reader) OwnText() string { return strings.Clone(r.Text()) }

// Texts reads a list of strings that may be kept without keeping the message.
func (r *Reader) Texts() []string { return ReadList(r, r.OwnText) }

// Bytes reads data.
func (r *Reader) Bytes() []byte {
	switch n := r.Uint(); n {
	case 0:
		return nil
	case 1:
		return []byte{}
	default:
		return r.take(&r.head, n-1)
	}
}

func (r *Reader) content() []byte { return r.take(&r.body, r.Uint()) }

// ReadList reads a length and that many items. An empty list is nil.
func ReadList[T any](r *Reader, item func() T) []T {
	n := r.Count(unsafe.Sizeof(*new(T)))
	if n == 0 {
		return nil
	}
	list := make([]T, n)
	for i := 0; i < n && r.err == nil; i++ {
		list[i] = item()
	}
	return list
}

// slab allocates many small lists at once.
type slab[T any] struct {
	free []T
	size int
}

func (s *slab[T]) take(n int) []T {
	if n > len(s.free) {
		s.size = min(2*s.size+4, 256)
		s.free = make([]T, max(n, s.size))
	}
	list := s.free[:n:n]
	s.free = s.free[n:]
	return list
}

// same tells whether two lists are one in memory.
func same[T any](a, b []T) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// within returns where part lies in whole, if it shares its memory.
func within(part, whole []byte) (offset int, ok bool) {
	distance := uintptr(unsafe.Pointer(unsafe.SliceData(part))) - uintptr(unsafe.Pointer(unsafe.SliceData(whole)))
	return int(distance), len(part) > 0 && len(part) <= len(whole) && distance <= uintptr(len(whole)-len(part))
}
