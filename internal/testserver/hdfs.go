package testserver

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"
)

// HDFSCluster is Hadoop's mini cluster. Its superuser is "hdfs", and anyone may make a folder at its top.
type HDFSCluster struct {
	// NameNodes are those of one name service. One is active.
	NameNodes []string
	// Folder is a path of the test's own, which does not exist yet.
	Folder string

	t       testing.TB
	control string
}

// HDFS returns the cluster.
func HDFS(t testing.TB) HDFSCluster {
	t.Helper()
	nodes := strings.Split(optional(t, "WEIR_TEST_HDFS", "hdfs"), ",")
	return HDFSCluster{NameNodes: nodes, Folder: "/" + uniqueName(), t: t, control: lookup(t, "WEIR_TEST_HDFS_CONTROL", "hdfs")}
}

// Order has Hadoop's own code do something, and returns what that wrote. The orders are safemode?ENTER, safemode?LEAVE,
// failover, quota?FOLDER (which leaves no room in it), erasure?FOLDER, damage?FILE, compress?FILENAME and
// decompress?FILENAME.
func (c HDFSCluster) Order(order string, input []byte) []byte {
	c.t.Helper()
	ctx, cancel := adminContext()
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+c.control+"/"+order, bytes.NewReader(input))
	must(c.t, order, err)
	request.Close = true // the cluster may be restarted before the next
	reply, err := http.DefaultClient.Do(request)
	must(c.t, order, err)
	defer func() { _ = reply.Body.Close() }()
	output, err := io.ReadAll(reply.Body)
	if must(c.t, order, err); reply.StatusCode != http.StatusOK {
		c.t.Fatalf("%s: %s", order, output)
	}
	return output
}
