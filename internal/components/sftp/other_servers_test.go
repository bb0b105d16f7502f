package sftp

import (
	"crypto/ed25519"
	"errors"
	"io"
	"io/fs"
	"net"
	"sync/atomic"
	"testing"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// oddServer does what the protocol allows and OpenSSH does not: it has no extensions, and answers reads in part. It
// can also hang up, or be full, in the middle of a file.
type oddServer struct {
	memory                      sftp.Handlers
	connections, renames        atomic.Int64
	cutRead, cutWrite, fullOnce atomic.Bool
	latest                      atomic.Pointer[net.Conn]
}

func startOddServer(t *testing.T) (*oddServer, props) {
	if err := sftp.SetSFTPExtensions(); err != nil {
		t.Fatal(err)
	}
	key, keyErr := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err := errors.Join(keyErr, err); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	s, config := &oddServer{memory: sftp.InMemHandler()}, &ssh.ServerConfig{NoClientAuth: true}
	config.AddHostKey(key)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			s.connections.Add(1)
			s.latest.Store(new(conn))
			go s.serve(conn, config)
		}
	}()
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	return s, props{"Hostname": host, "Port": port, "Username": "user", "Host Key": ssh.FingerprintSHA256(key.PublicKey())}
}

func (s *oddServer) serve(conn net.Conn, config *ssh.ServerConfig) {
	_, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for asked := range channels {
		if channel, requests, err := asked.Accept(); err == nil && (<-requests).Reply(true, nil) == nil {
			_ = sftp.NewRequestServer(channel, sftp.Handlers{FileGet: s, FilePut: s, FileCmd: s, FileList: s.memory.FileList}).Serve()
		}
	}
}

func (s *oddServer) Fileread(r *sftp.Request) (io.ReaderAt, error) {
	file, err := s.memory.FileGet.Fileread(r)
	return oddFile{s, file, nil}, err
}

func (s *oddServer) Filewrite(r *sftp.Request) (io.WriterAt, error) {
	file, err := s.memory.FilePut.Filewrite(r)
	return oddFile{s, nil, file}, err
}

func (s *oddServer) Filecmd(r *sftp.Request) error {
	if r.Method == "Rename" {
		s.renames.Add(1)
	}
	return s.memory.FileCmd.Filecmd(r)
}

type oddFile struct {
	*oddServer
	reader io.ReaderAt
	writer io.WriterAt
}

func (f oddFile) ReadAt(p []byte, offset int64) (int, error) {
	if offset > pieceSize && f.cutRead.CompareAndSwap(true, false) {
		return 0, (*f.latest.Load()).Close()
	}
	return f.reader.ReadAt(p[:min(len(p), 10_000)], offset)
}

func (f oddFile) WriteAt(p []byte, offset int64) (int, error) {
	if offset > pieceSize && f.cutWrite.CompareAndSwap(true, false) {
		return 0, (*f.latest.Load()).Close()
	}
	if offset > pieceSize && f.fullOnce.CompareAndSwap(true, false) {
		return 0, errors.New("no space left")
	}
	return f.writer.WriteAt(p, offset)
}

func TestAServerUnlikeOpenSSHGetsAndGivesWholeFiles(t *testing.T) {
	server, settings := startOddServer(t)
	content := noise(5*pieceSize + 7)
	put := sdktest.Start(t, sdk.Sink[PutSFTP](), settings)
	put.Put("old", "filename", "a").Put("other", "filename", "b").Run()
	if n := server.connections.Load(); n != 1 {
		t.Errorf("one step made %d connections", n)
	}
	for _, fault := range []*atomic.Bool{&server.cutWrite, &server.fullOnce} {
		fault.Store(true)
		put.Put(content, "filename", "a").Run().Want("success", content)
	}
	server.cutRead.Store(true)
	server.renames.Store(0)
	get := sdktest.Start(t, sdk.Source[GetSFTP](), settings, props{"Quiet Time": "0 sec"})
	got := tree{}
	for _, f := range get.Run().Files("success") {
		got[f.Attributes["path"]+f.Attributes["filename"]] += f.Content
	}
	if len(got) != 2 || got["/a"] != content || got["/b"] != "other" {
		t.Errorf("got %.20q", got)
	}
	if server.cutRead.Load() || server.cutWrite.Load() || server.fullOnce.Load() || server.renames.Load() > 0 {
		t.Errorf("a fault was not met, or there were %d renames before a delete", server.renames.Load())
	}
	if left, err := server.memory.FileList.Filelist(sftp.NewRequest("List", "/")); err != nil {
		t.Fatal(err)
	} else if n, _ := left.ListAt(make([]fs.FileInfo, 9), 0); n > 0 {
		t.Errorf("%d files are left, hidden ones included", n)
	}
}
