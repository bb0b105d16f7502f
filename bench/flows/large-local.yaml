# One large file is fetched from this machine, compressed, and put back.
weir: 1
name: large-local
parameters: {folder: ""}
processors:
  list:
    type: ListFile
    properties: {Input Directory: "#{folder}/in", Quiet Time: 0 sec}
    routes: {success: fetch}
  fetch:
    type: FetchFile
    routes: {success: compress}
  compress:
    type: CompressContent
    properties: {Mode: compress, Compression Format: gzip, Compression Level: 1}
    routes: {success: put}
  put:
    type: PutFile
    properties: {Directory: "#{folder}/out"}
