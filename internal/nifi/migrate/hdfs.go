package migrate

func hdfsFamily() family {
	const files = "Hadoop Configuration Resources"
	cluster := []rule{
		when(not(anySet("Kerberos User Service", "Kerberos Credentials Service", "Kerberos Principal")),
			needless("Kerberos Relogin Period", "the step uses no Kerberos")),
		when(not(anySet(files, "Name Nodes")),
			lacks(files, "NiFi found the cluster on its class path; give core-site.xml and hdfs-site.xml, or the Name Nodes")),
	}
	buffer := needless("IO Buffer Size", "Weir chooses its own buffers")
	// NiFi takes a file at once, whatever its name says about it.
	source := append([]rule{otherwise("Quiet Time", "0 sec"), otherwise("Unfinished File Filter", "")}, cluster...)
	return family{
		packages: []string{"processors.hadoop"},
		rules: map[string][]rule{
			"ListHDFS": append([]rule{
				needless("Distributed Cache Service", "NiFi read it only to take over the state of its versions before 0.5"),
				position(viewState+"MILLISECONDS is the value of latest.timestamp, or of emitted.timestamp.", "MILLISECONDS"),
			}, source...),
			"GetHDFS":   append([]rule{buffer}, source...),
			"FetchHDFS": cluster,
			"PutHDFS":   append([]rule{buffer, needless("Ignore Locality", "it changes only which data node gets the first copy")}, cluster...),
		},
		nearest: map[string]replacement{
			"DeleteHDFS":      "[GetHDFS], which deletes what it takes",
			"GetHDFSEvents":   "[ListHDFS]",
			"GetHDFSFileInfo": "[ListHDFS]",
			"MoveHDFS":        "[GetHDFS] and [PutHDFS]",
		},
	}
}
