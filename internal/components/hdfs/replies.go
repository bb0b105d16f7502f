package hdfs

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
)

// maxReply is Hadoop's own limit.
const maxReply = 128 << 20

var errNoNameNode = errors.New("the reply is not a name node's; this is not its RPC port, which is often 8020 or 9000")

// replies looks at the length before each reply of a name node. The library allocates whatever that says, and a web
// server's "HTTP" says 1.2 GB.
type replies struct {
	net.Conn
	header []byte // what is still to be passed on of it
	left   int64  // of the reply
}

func (r *replies) Read(p []byte) (int, error) {
	if len(r.header) == 0 && r.left == 0 {
		header := make([]byte, 4)
		if _, err := io.ReadFull(r.Conn, header); err != nil {
			return 0, err
		}
		if binary.BigEndian.Uint32(header) > maxReply {
			return 0, errNoNameNode
		}
		r.header, r.left = header, int64(binary.BigEndian.Uint32(header))
	}
	if len(r.header) > 0 {
		n := copy(p, r.header)
		r.header = r.header[n:]
		return n, nil
	}
	n, err := r.Conn.Read(p[:min(int64(len(p)), r.left)])
	r.left -= int64(n)
	return n, err
}
