package httpserver

import (
	"io"

	"github.com/weirflow/weir/internal/kit/inside"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// inMemory is how much of a body a spool usually keeps out of a file.
const inMemory = 256 << 10

// A spool holds a body between a client and a transaction, so that the flow never waits for a client.
type spool struct {
	env    *sdk.Env
	memory int64
	data   []byte
	file   *inside.Staged
	size   int64
}

func (s *spool) Write(p []byte) (int, error) {
	if s.size += int64(len(p)); s.size <= s.memory {
		s.data = append(s.data, p...)
		return len(p), nil
	}
	if s.file == nil {
		if err := s.spill(); err != nil {
			return 0, notSaved(err)
		}
	}
	if _, err := s.file.Write(p); err != nil {
		return 0, notSaved(err)
	}
	return len(p), nil
}

func (s *spool) spill() (err error) {
	if s.file, err = inside.Stage(s.env); err != nil {
		return err
	}
	_, err = s.file.Write(s.data)
	s.data = nil
	return err
}

// A span is a part of a spool.
type span struct{ start, size int64 }

// add appends all of r, whose size is expected, or -1 if that is not known.
func (s *spool) add(r io.Reader, expected int64) (span, error) {
	start := s.size
	if start == 0 && expected >= 0 && expected <= s.memory {
		s.data, s.size = make([]byte, expected), expected
		_, err := io.ReadFull(r, s.data)
		return span{0, expected}, err
	}
	if expected >= 0 {
		r = io.LimitReader(r, max(expected, 1)) // which keeps the buffer of the copy as small
	}
	size, err := io.Copy(s, r)
	return span{start, size}, err
}

// finish follows the last write, and comes before any use of the content.
func (s *spool) finish() error {
	if s.file == nil {
		return nil
	} else if err := s.file.Finish(); err != nil {
		return notSaved(err)
	}
	return nil
}

func (s *spool) content(at span) record.Input {
	if s.file != nil {
		return record.Input{Large: io.NewSectionReader(s.file, at.start, at.size)}
	}
	end := at.start + at.size
	return record.Input{Data: s.data[at.start:end:end]}
}

func (s *spool) receive(tx *sdk.Tx, address string, at span) *sdk.File {
	if s.file == nil {
		return tx.Receive(address, s.content(at).Data)
	}
	f := tx.Receive(address, nil)
	s.file.Give(f, at.start, at.size)
	return f
}

func (s *spool) discard() {
	if s.file != nil {
		s.file.Release()
		s.file = nil
	}
}
