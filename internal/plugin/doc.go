// Package plugin runs the components of a plug-in, which is a program in a child process, as if they were compiled in.
//
// # How a call crosses
//
// The child runs the engine's own transaction code on a mirror of the transaction. A call brings it the batch, and the
// answer has only what differs. The engine takes that over FlowFile by FlowFile, so its rules for undo, retry and order
// stand in one place. A Transform without state gets its batch in slices, which it works through in order while Weir
// sends the next and takes over the last. Large content, large state and the FlowFiles of a bin cross when they are asked
// for. Queues, bins and state are Weir's, so the child holds nothing whose loss would lose data.
//
// A service of another process is reached through a stand-in, for the interfaces that package wire lists. Records are
// read in batches. They are written in batches within a [txn.Draft], and else one by one. Each lookup and each use of a
// cache is a round trip.
//
// # Faults
//
// The process starts when it is needed, and stops 10 seconds after its last use. It is ended if it breaks the protocol or
// its limits, or one of [Limits]. After any such end it starts again, with a pause that grows from 50 ms to 10 seconds.
// Services then open again by themselves. The engine reopens processors, and finds the FlowFile that was the cause.
//
// # The protocol
//
// hashicorp/go-plugin does the launch, the handshake and the heartbeat. All else goes over a Unix socket in its private
// folder. Each frame is a header (kind, op, talk, parent talk, deadline, two lengths), a head of varints and strings, and
// a body of content. Package wire has each message, and its testdata/protocol1.txt pins them.
//
// A plug-in must work with every later Weir, so nothing in a version changes once it is released. Weir may add fields
// at the end of a request, and ops that a plug-in can ask for. Anything else takes a new [wire.Version], which Weir then
// speaks beside the older ones. A plug-in that speaks only a newer one is refused.
//
// One message from a plug-in may have 256 MB, and take 1 GB once read. That is about two million new FlowFiles from one
// input or one call of Poll, Send or Process. A plug-in may have 4,096 calls, record readers and writers open in Weir.
package plugin
