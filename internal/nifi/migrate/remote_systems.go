package migrate

// remoteSystemFamily has the connectors that Weir lacks.
func remoteSystemFamily() family {
	const get, list, put = "[GetFile] on a mounted folder, or a plug-in", "[ListFile] on a mounted folder, or a plug-in", "[PutFile] on a mounted folder, or a plug-in"
	const fetch = "[FetchFile] on a mounted folder, or a plug-in"
	return family{nearest: map[string]replacement{}}
}
