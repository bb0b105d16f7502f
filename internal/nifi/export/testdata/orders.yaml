# Orders from Kafka to a table.
weir: 1
name: orders
settings: {checkpoint: 1 sec}

parameters:
  brokers: k1:9092
  password: {env: DB_PASSWORD}

variables: {region: eu}

services:
  JSON In: {type: JsonTreeReader}
  json-out: {type: JsonRecordSetWriter}
  db:
    type: DBCPConnectionPool
    properties:
      Database Connection URL: mysql://app@db/shop
      Password: "#{password}"

processors:
  Read Orders:
    type: ConsumeKafkaRecord_2_6
    id: consume
    properties:
      Kafka Brokers: "#{brokers}"
      Topic Name(s): orders # the only one
      Group ID: weir
      Value Record Reader: JSON In
      Record Value Writer: json-out
    routes:
      success: {to: tag, limit: 500}

  tag:
    type: UpdateAttribute
    properties: {from: "${region}"}
    workers: 2
    schedule: 1m30s
    routes: {success: store}

  store:
    type: PutDatabaseRecord
    properties:
      Record Reader: JSON In
      Database Connection Pooling Service: db
      Statement Type: INSERT
      Ledger Table: weir_ledger
      Table Name: orders
    retry: 3

groups:
  audit:
    disabled: true
    processors:
      log: {type: LogMessage, routes: {success: drop}}

layout:
  positions: {tag: [100, 200]}
  labels:
    - {text: Orders, at: [0, 0]}
