# Stores the JSON that is posted to it in a database table, in two steps.
#
#   weir run http-to-table.yaml -p url=postgres://app@localhost/shop
#   curl --json '{"id": 7, "customer": "Zoë"}' http://127.0.0.1:8081/orders
#
# The table must exist and have a primary key. A client is answered once its request is safely on disk, so it may send
# while the database is down. One that sends again does no harm, since the latest row for each key wins.
weir: 1
name: http-to-table

parameters:
  port: 8081
  url: mysql://app@localhost:3306/shop # or postgres://..., sqlite:FILE, jdbc:...
  password: {env: DB_PASSWORD, value: ""}
  table: orders

services:
  json: {type: JsonTreeReader}
  json-out: {type: JsonRecordSetWriter}
  db:
    type: DBCPConnectionPool
    properties:
      Database Connection URL: "#{url}"
      Password: "#{password}"

processors:
  # Only this machine can post, until Listen Address says otherwise. With a reader, what is not JSON is refused at once.
  listen:
    type: ListenHTTP
    properties:
      Listening Port: "#{port}"
      Base Path: orders
      Record Reader: json
      Record Writer: json-out
    routes: {success: store}

  # A record that the table refuses goes to the error queue alone: see `weir errors list`.
  store:
    type: PutDatabaseRecord
    properties:
      Record Reader: json
      Database Connection Pooling Service: db
      Statement Type: UPSERT
      Table Name: "#{table}"
