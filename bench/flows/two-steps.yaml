weir: 1
name: two-steps
parameters: {brokers: "", topic: "", group: "", url: "", delivery: at-least-once}
services:
  json: {type: JsonTreeReader}
  json-out: {type: JsonRecordSetWriter}
  db: {type: DBCPConnectionPool, properties: {Database Connection URL: "#{url}"}}
processors:
  consume:
    type: ConsumeKafkaRecord
    properties:
      Kafka Brokers: "#{brokers}"
      Topic Name(s): "#{topic}"
      Group ID: "#{group}"
      Offset Reset: earliest
      Value Record Reader: json
      Record Value Writer: json-out
    routes: {success: store}
  store:
    type: PutDatabaseRecord
    properties:
      Record Reader: json
      Database Connection Pooling Service: db
      Statement Type: UPSERT
      Table Name: orders
      Delivery: "#{delivery}"
