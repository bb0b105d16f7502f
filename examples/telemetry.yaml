# Loads machine telemetry from Kafka into a table for each kind of machine.
#
#   weir run telemetry.yaml -p topic=telemetry -p url=postgres://app@localhost/fleet
#
# A message's key is KIND.MODEL-SERIAL, such as pump.m1-0007, and its fields vary. Each model speaks a protocol, and the
# protocols call one quantity by different names. The tables are pump_readings and truck_readings:
#
#   CREATE TABLE pump_readings (device TEXT, seq BIGINT, rpm INT, celsius NUMERIC(6,2));
weir: 1
name: telemetry

parameters:
  brokers: localhost:9092
  topic: telemetry
  url: postgres://app@localhost/fleet
  password: {env: DB_PASSWORD, value: ""}

services:
  protocols:
    type: SimpleKeyValueLookupService
    properties: {pump.m1: old, pump.m2: new, truck.m1: old, truck.m2: new}

  # A schema picks its fields out of a message, and an alias renames one.
  schemas:
    type: AvroSchemaRegistry
    properties:
      old: |
        {"type": "record", "name": "old", "fields": [
          {"name": "device", "type": "string"},
          {"name": "seq", "type": "long"},
          {"name": "rpm", "type": "int", "aliases": ["A"]},
          {"name": "celsius", "type": ["null", "double"], "aliases": ["T1"]}]}
      new: |
        {"type": "record", "name": "new", "fields": [
          {"name": "device", "type": "string"},
          {"name": "seq", "type": "long"},
          {"name": "rpm", "type": "int", "aliases": ["B"]},
          {"name": "celsius", "type": ["null", "double"], "aliases": ["temp"]}]}

  by-protocol:
    type: JsonTreeReader
    properties: {Schema Access Strategy: schema-name, Schema Registry: schemas, Schema Name: "${protocol}"}
  json: {type: JsonTreeReader}
  json-out: {type: JsonRecordSetWriter}
  db:
    type: DBCPConnectionPool
    properties:
      Database Connection URL: "#{url}"
      Password: "#{password}"

processors:
  consume:
    type: ConsumeKafka_2_6
    properties:
      Kafka Brokers: "#{brokers}"
      Topic Name(s): "#{topic}"
      Group ID: weir-telemetry
      Offset Reset: earliest
    routes: {success: route}

  route:
    type: RouteOnAttribute
    properties:
      pump: "${kafka.key:startsWith('pump.')}"
      truck: "${kafka.key:startsWith('truck.')}"
    routes: {pump: merge, truck: merge, unmatched: drop}

  # One message on each line, so that a malformed one fails alone.
  merge:
    type: MergeContent
    properties:
      Correlation Attribute Name: kafka.key
      Minimum Number of Entries: 200
      Max Bin Age: 2 sec
      Maximum Number of Bins: 500
      Delimiter Strategy: Text
      Demarcator: "\n"
    routes: {merged: protocol}

  protocol:
    type: LookupAttribute
    properties:
      Lookup Service: protocols
      protocol: "${kafka.key:substringBefore('-')}"
    routes: {matched: normalise, unmatched: errors}

  normalise:
    type: ConvertRecord
    properties: {Record Reader: by-protocol, Record Writer: json-out}
    routes: {success: store}

  store:
    type: PutDatabaseRecord
    properties:
      Record Reader: json
      Database Connection Pooling Service: db
      Statement Type: INSERT
      Table Name: "${RouteOnAttribute.Route}_readings"
