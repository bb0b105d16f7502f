# Loads each CSV file that appears on an SFTP server into a database table, gzipped or not.
#
#   weir check --connect sftp-to-table.yaml -p host=files.example.com   # prints the server's key
#   weir run sftp-to-table.yaml -p host=files.example.com -p host-key=SHA256:... -p url=postgres://app@localhost/shop
#
# The files stay on the server. Each is loaded once, and again if it changes. Its first line names the columns.
# The table must exist and have a primary key.
weir: 1
name: sftp-to-table

parameters:
  host: localhost
  port: 22
  host-key: ""
  user: orders
  sftp-password: {env: SFTP_PASSWORD, value: ""}
  folder: outgoing
  url: mysql://app@localhost:3306/shop # or postgres://..., sqlite:FILE, jdbc:...
  password: {env: DB_PASSWORD, value: ""}
  table: orders

services:
  csv: {type: CSVReader}
  db:
    type: DBCPConnectionPool
    properties:
      Database Connection URL: "#{url}"
      Password: "#{password}"

processors:
  list:
    type: ListSFTP
    properties:
      Hostname: "#{host}"
      Port: "#{port}"
      Host Key: "#{host-key}"
      Username: "#{user}"
      Password: "#{sftp-password}"
      Remote Path: "#{folder}"
      File Filter Regex: '.*\.csv(\.gz)?'
    routes: {success: fetch}

  fetch:
    type: FetchSFTP
    properties:
      Hostname: "#{host}"
      Port: "#{port}"
      Host Key: "#{host-key}"
      Username: "#{user}"
      Password: "#{sftp-password}"
      Remote File: ${path}/${filename}
    routes: {success: identify}

  identify:
    type: IdentifyMimeType
    routes: {success: unzip}

  # It goes by the type that was identified, and passes on what is not compressed.
  unzip:
    type: CompressContent
    properties: {Mode: decompress}
    routes: {success: store}

  # A row that the table refuses goes to the error queue alone: see `weir errors list`.
  store:
    type: PutDatabaseRecord
    properties:
      Record Reader: csv
      Database Connection Pooling Service: db
      Statement Type: UPSERT
      Table Name: "#{table}"
