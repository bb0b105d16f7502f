# One large file is fetched from HDFS, compressed, and put back.
weir: 1
name: large-hdfs
parameters: {folder: "", nodes: ""}
processors:
  list:
    type: ListHDFS
    properties: {Name Nodes: "#{nodes}", User Name: hdfs, Directory: "#{folder}/in"}
    routes: {success: fetch}
  fetch:
    type: FetchHDFS
    properties: {Name Nodes: "#{nodes}", User Name: hdfs}
    routes: {success: compress}
  compress:
    type: CompressContent
    properties: {Mode: compress, Compression Format: gzip, Compression Level: 1}
    routes: {success: put}
  put:
    type: PutHDFS
    properties: {Name Nodes: "#{nodes}", User Name: hdfs, Directory: "#{folder}/out"}
