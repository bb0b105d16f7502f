package migrate

func fileFamily() family {
	// NiFi takes a file at once, whatever its name says about it.
	atOnce := []rule{otherwise("Quiet Time", "0 sec"), otherwise("Unfinished File Filter", "")}
	const ownState, noTimings = "Weir keeps what it has listed in its own data folder", "it is only for NiFi's diagnostics"
	return family{
		rules: map[string][]rule{
			"GetFile": append([]rule{when(before(2, 8), otherwise("Polling Interval", "0 sec"))}, atOnce...),
			"ListFile": append([]rule{
				needless("Distributed Cache Service", "NiFi read it only to take over the state of its versions before 0.5"),
				needless("Entity Tracking State Cache", ownState),
				needless("Entity Tracking Node Identifier", ownState),
				needless("Track Performance", noTimings),
				needless("Maximum Number of Files to Track", noTimings),
				when(is("Listing Strategy", "timestamps"), position(viewState+"MILLISECONDS is the value of processed.timestamp.", "MILLISECONDS")),
				when(is("Listing Strategy", "entities"), position("NiFi keeps each file in a cache that it does not show. "+
					"TIME is when it last listed, with its zone, as in 2026-03-01T08:00:00Z.", "TIME")),
			}, atOnce...),
		},
		nearest: map[string]replacement{
			"DeleteFile": "[FetchFile] with the Completion Strategy Delete File",
		},
	}
}
