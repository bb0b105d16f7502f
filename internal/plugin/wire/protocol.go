// Package wire is what Weir and a plug-in say to each other. Both sides of each message stand here, next to each other.
// The documentation of internal/plugin has the rules for changing it.
package wire

// Version is the newest protocol that this release speaks.
const Version = 1

// The handshake. A process with this variable in its environment was started by Weir.
const (
	CookieName  = "WEIR_PLUGIN"
	CookieValue = "weirflow"
)

// Op is the subject of a request or a notice. The numbers never change.
type Op uint8

// What Weir asks of a plug-in.
const (
	OpDescribe Op = iota + 1
	OpBuild
	OpOpen
	OpClose
	OpDiscard
	OpVerify
	OpFinish
	OpDurable
	OpTransform
	OpBatch
	OpPoll
	OpSeek
	OpChange // within OpUpdate
)

// What a plug-in asks of Weir.
const (
	OpService Op = iota + 32 // within OpBuild
	OpRun
	OpUpdate
	OpSync
	OpDrain
	OpLog // a notice
	OpLag // a notice
)

// What a mirror asks of its transaction.
const (
	opState Op = iota + 64
	opStateUnder
	opIDs
	opRelease
	opData
	opReadContent
	opCreateContent
	opWriteContent
	opCloseContent
)

// What either side asks of the other's service.
const (
	opNewReader Op = iota + 96
	opMoreRecords
	opReaderSchema
	opExcerpt
	opNewWriter
	opWriteRecords
	opCloseWriter
	opFindSchema
	opLookup
	opReadReference
	opWriteReference
	opCacheGet
	opCachePut
	opCachePutIfAbsent
	opCacheSwap
	opCacheRemove
	opTLS
)

// What a service asks of its caller.
const (
	opAttribute Op = iota + 128
	opReadInput
	opOutputSchema
	opWriteOutput
)

// IsService tells whether op begins a talk with a service.
func (op Op) IsService() bool { return op >= opNewReader && op < opAttribute }

// What Weir accepts of a plug-in. A plug-in that goes beyond is ended.
const (
	maxMessage = 256 << 20 // its head and body together
	maxDecoded = 1 << 30   // the memory that reading one message may take
	maxTalks   = 4096      // that the plug-in has begun and not ended
	maxPending = 512 << 20 // the messages that wait for their answer, or began a talk that goes on
	maxNesting = 10_000    // of forks, values and types
)

// chunk is how much content or how many bytes of records cross at a time.
const chunk = 256 << 10
