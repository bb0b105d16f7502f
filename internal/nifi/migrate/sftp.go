package migrate

import "slices"

func sftpFamily() family {
	const strict, knownHosts = "Strict Host Key Checking", "Host Key File"
	connecting := []rule{
		// Checking stays off, or a flow that ran yesterday would stop at its first connection.
		otherwise(strict, "false"),
		when(is(strict, "false"),
			when(not(anySet(knownHosts)), differs(strict, "it is off, as in NiFi, so anyone on the way can pose as the server. "+
				`Set the "Host Key" to the server's fingerprint, which Weir logs when it first connects`)),
			when(anySet(knownHosts), differs(knownHosts, "Weir holds the server to this file even without Strict Host Key Checking")),
		),
		when(anySet("Ciphers Allowed", "Key Algorithms Allowed", "Key Exchange Algorithms Allowed", "Message Authentication Codes Allowed"),
			otherwise("Algorithm Negotiation", "CUSTOM")),
		needless("Use Compression", "Weir's SSH client does not compress, and the files are the same", "false"),
	}
	// NiFi takes a file at once, whatever its name says about it.
	finding := slices.Concat(connecting, []rule{otherwise("Quiet Time", "0 sec"), otherwise("Unfinished File Filter", "")})
	waits := differs("", "a server that is down is waited for, and one that refuses the sign-in pauses the step, where NiFi failed the FlowFile")
	sending := slices.Concat(connecting, []rule{waits})
	return family{
		rules: map[string][]rule{
			"FetchSFTP": sending, "PutSFTP": sending, "GetSFTP": finding,
			"ListSFTP": slices.Concat(finding, []rule{
				needless("Distributed Cache Service", "NiFi read it only to take over the state of its versions before 0.5"),
				needless("Entity Tracking State Cache", "Weir keeps what it has listed in its own data folder"),
				needless("Remote Poll Batch Size", "Weir lists every new file", "5000"),
				when(is("Listing Strategy", "timestamps"), position(viewState+"MILLISECONDS is the value of processed.timestamp.", "MILLISECONDS")),
				when(is("Listing Strategy", "time-window"), position(viewState+"MILLISECONDS is the value of listing.timestamp.", "MILLISECONDS")),
				when(is("Listing Strategy", "entities"), position("NiFi keeps each file in a cache that it does not show. "+
					"TIME is when it last listed, with its zone, as in 2026-03-01T08:00:00Z.", "TIME")),
			}),
		},
		nearest: map[string]replacement{
			"DeleteSFTP": "[FetchSFTP] with the Completion Strategy Delete File",
			"FetchFTP":   "[FetchSFTP] if the server has SFTP too, [FetchFile] on a mounted folder, or a plug-in",
			"GetFTP":     "[GetSFTP] if the server has SFTP too, [GetFile] on a mounted folder, or a plug-in",
			"ListFTP":    "[ListSFTP] if the server has SFTP too, [ListFile] on a mounted folder, or a plug-in",
			"PutFTP":     "[PutSFTP] if the server has SFTP too, [PutFile] on a mounted folder, or a plug-in",
		},
	}
}
