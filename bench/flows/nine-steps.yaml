weir: 1
name: nine-steps
parameters: {brokers: "", topic: "", group: "", url: ""}
services:
  json: {type: JsonTreeReader}
  json-out: {type: JsonRecordSetWriter}
  db: {type: DBCPConnectionPool, properties: {Database Connection URL: "#{url}"}}
processors:
  consume:
    type: ConsumeKafkaRecord_2_6
    properties:
      Kafka Brokers: "#{brokers}"
      Topic Name(s): "#{topic}"
      Group ID: "#{group}"
      Offset Reset: earliest
      Value Record Reader: json
      Record Value Writer: json-out
    routes: {success: split}
  split: {type: SplitJson, properties: {JsonPath Expression: "$.*"}, routes: {split: fields}}
  fields:
    type: EvaluateJsonPath
    workers: 4
    properties: {Destination: flowfile-attribute, MO: $.MO, MODELFAMILY: $.MODELFAMILY, SO: $.SO, QTY: $.QTY, NOTE: $.NOTE}
    routes: {matched: keep-message, unmatched: errors}
  keep-message:
    type: EvaluateJsonPath
    properties: {Destination: flowfile-attribute, Return Type: json, JSONDATA: "@"}
    routes: {matched: tidy, unmatched: errors}
  tidy:
    type: UpdateAttribute
    properties: {PROVIDER: SAP, SO: "${SO:replaceAll('^0+', '')}"}
    routes: {success: row}
  row:
    type: AttributesToJSON
    properties:
      Attributes List: MO,MODELFAMILY,SO,QTY,NOTE,PROVIDER,JSONDATA
      Destination: flowfile-content
      Include Core Attributes: false
    routes: {success: to-insert}
  to-insert:
    type: ConvertJSONToSQL
    workers: 2
    properties: {JDBC Connection Pool: db, Statement Type: INSERT, Table Name: orders}
    routes: {sql: to-replace}
  to-replace:
    type: ReplaceText
    properties: {Search Value: INSERT INTO, Replacement Value: REPLACE INTO, Evaluation Mode: Entire text}
    routes: {success: store}
  store: {type: PutSQL, properties: {JDBC Connection Pool: db}}
