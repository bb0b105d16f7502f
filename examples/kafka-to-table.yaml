# Mirrors a Kafka topic of JSON messages in a database table, in two steps.
#
#   weir run kafka-to-table.yaml -p topic=orders -p url=postgres://app@localhost/shop
#
# The table must exist and have a primary key. Fields go to the columns of the same name, and for each key the
# latest message wins.
weir: 1
name: kafka-to-table

parameters:
  brokers: localhost:9092
  topic: orders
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
  consume:
    type: ConsumeKafkaRecord
    properties:
      Kafka Brokers: "#{brokers}"
      Topic Name(s): "#{topic}"
      Group ID: weir-kafka-to-table
      Offset Reset: earliest
      Value Record Reader: json
      Record Value Writer: json-out
    routes: {success: store}

  # A record that the table refuses goes to the error queue alone: see `weir errors list`.
  store:
    type: PutDatabaseRecord
    properties:
      Record Reader: json
      Database Connection Pooling Service: db
      Statement Type: UPSERT
      Table Name: "#{table}"
