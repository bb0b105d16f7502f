package store_test
import ("testing";"github.com/weirflow/weir/internal/store";"github.com/weirflow/weir/internal/store/storetest";"github.com/weirflow/weir/internal/flowfile")
func TestSmoke(t *testing.T){
 d:=storetest.NewDisk(1); dir:=t.TempDir()+"/a b?#%/x"
 for _,open:=range []func()(store.Store,error){d.Open,func()(store.Store,error){return store.Open(dir,store.Options{})}}{
  for i:=range 3 { s,err:=open(); if err!=nil{t.Fatal(err)}
   t.Log(s.Recovered())
   if err:=s.Commit(&store.Checkpoint{Segments:[]store.Segment{{ID:store.SegmentID(i+1),Queue:"q",Files:[]*flowfile.FlowFile{nil,{ID:3}}}},Values:map[string][]byte{"":{},"a":{1}},Provenance:[]byte("x")});err!=nil{t.Fatal(err)}
   t.Log(s.ReadSegment(1)); t.Log(s.Space()); if i==1{d.Crash()}; if err:=s.Close();err!=nil{t.Fatal(err)} }
 }
 d=storetest.NewDisk(1); d.SetFault(func(op storetest.Op)error{if op.Kind==storetest.IndexCommit{d.Crash()};return nil}); _,err:=d.Open(); t.Log(err); d.SetFault(nil); _,err=d.Open(); if err!=nil{t.Fatal(err)}
}
