# One large file is fetched from an SFTP server, compressed, and put back.
weir: 1
name: large-sftp
parameters: {folder: "", host: "", port: "", user: "", key: "", password: {secret: true}}
processors:
  list:
    type: ListSFTP
    properties:
      Hostname: "#{host}"
      Port: "#{port}"
      Username: "#{user}"
      Password: "#{password}"
      Host Key: "#{key}"
      Remote Path: "#{folder}/in"
      Quiet Time: 0 sec
    routes: {success: fetch}
  fetch:
    type: FetchSFTP
    properties:
      Hostname: "#{host}"
      Port: "#{port}"
      Username: "#{user}"
      Password: "#{password}"
      Host Key: "#{key}"
      Remote File: ${path}/${filename}
    routes: {success: compress}
  compress:
    type: CompressContent
    properties: {Mode: compress, Compression Format: gzip, Compression Level: 1}
    routes: {success: put}
  put:
    type: PutSFTP
    properties:
      Hostname: "#{host}"
      Port: "#{port}"
      Username: "#{user}"
      Password: "#{password}"
      Host Key: "#{key}"
      Remote Path: "#{folder}/out"
      Create Directory: true
