package merge

// reason is why a bin was closed, in the words of MergeContent and of MergeRecord.
type reason struct{ code, sentence string }

// NiFi's words for the first six must stay, since flows route on them.
var (
	maxCountReached = reason{"MAX_ENTRIES_THRESHOLD_REACHED", "Bin is full"}
	maxBytesReached = reason{"MAX_BYTES_THRESHOLD_REACHED", "Bin is full"}
	minimumsReached = reason{"MIN_THRESHOLDS_REACHED", "Bin is full enough"}
	tooOld          = reason{"TIMEOUT", "Bin has reached Max Bin Age"}
	tooManyBins     = reason{"BIN_MANAGER_FULL", "Maximum number of bins has been exceeded"}
	terminated      = reason{code: "BIN_TERMINATION_SIGNAL"}

	tooMuchMemory = reason{"MEMORY_LIMIT_REACHED", "Maximum bin memory has been exceeded"}
	endOfInput    = reason{"END_OF_INPUT", "No more input will come"}
	schemaChanged = reason{sentence: "The next FlowFile has another schema"}
)
