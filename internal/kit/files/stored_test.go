package files

import (
	"encoding/hex"
	"encoding/json"
	"testing"
)

func TestTheAsideNameNeverChanges(t *testing.T) {
	if got := AsideName("a.csv", Version{Size: 1, Modified: 2, Inode: 3}); got != ".weir-taken-06f04bce451498a26ade9935.part" {
		t.Errorf("got %s", got)
	}
}

func TestAFingerprintNeverChanges(t *testing.T) {
	if got := printOf("s3://b/k", Version{Size: 1, Modified: 2, Tag: "t"}); hex.EncodeToString(got[:]) != "37a61c1dc8fca5e87f93a1e5" {
		t.Errorf("got %x", got)
	}
}

func TestStoredNotesKeepTheirForm(t *testing.T) {
	for _, stored := range []string{
		`{"path":"L2E=","version":{"size":1,"modified":2,"inode":3,"changed":4}}`,
		`{"path":"L2E=","version":{"size":1,"modified":2},"folder":"L2I=","conflict":"Rename"}`,
		`{"path":"L2E=","version":{"size":1,"modified":2,"tag":"t"},"folder":"L2I=","mustExist":true,"blind":true,"site":"sftp://u@h:22"}`,
	} {
		var note Note
		err := json.Unmarshal([]byte(stored), &note)
		if again, _ := json.Marshal(note); err != nil || string(again) != stored || string(note.Path) != "/a" {
			t.Errorf("%s became %s, %v", stored, again, err)
		}
	}
}

func TestAURLLeadsBackToItsPath(t *testing.T) {
	const site = Site("sftp://u@h:22")
	for _, path := range []string{"/a", "a", "in/a %b?#", "/caf\xe9", "~/a", "/~/a", "/~", "../a"} {
		if got, ours := site.Path(site.URL(path)); got != path || !ours {
			t.Errorf("%q came back from %s as %q", path, site.URL(path), got)
		}
	}
	if _, ours := site.Path("sftp://u@h:2222/a"); ours {
		t.Error("it took another server's URL for its own")
	}
}
