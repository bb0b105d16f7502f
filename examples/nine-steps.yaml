# Kafka to MariaDB or MySQL in nine steps, as the job is often built in NiFi 1.x.
#
#   weir run nine-steps.yaml -p topic=orders -p url=jdbc:mariadb://localhost:3306/shop
#
# Messages look like {"id": 7, "customer": "Zoe", "sku": "000451", "quantity": 2}, and the table like this:
#
#   CREATE TABLE orders (id BIGINT PRIMARY KEY, customer VARCHAR(80), sku VARCHAR(20), quantity INT,
#                        source VARCHAR(20), message TEXT);
#
# Order is kept through every step, however many workers it has. `weir init kafka-to-table` is the short way.
weir: 1
name: nine-steps

parameters:
  brokers: localhost:9092
  topic: orders
  url: jdbc:mariadb://localhost:3306/shop
  user: app
  password: {env: DB_PASSWORD, value: ""}

services:
  json: {type: JsonTreeReader}
  json-out: {type: JsonRecordSetWriter}
  db:
    type: DBCPConnectionPool
    properties:
      Database Connection URL: "#{url}"
      Database User: "#{user}"
      Password: "#{password}"

processors:
  consume:
    type: ConsumeKafkaRecord_2_6
    properties:
      Kafka Brokers: "#{brokers}"
      Topic Name(s): "#{topic}"
      Group ID: weir-nine-steps
      Offset Reset: earliest
      Value Record Reader: json
      Record Value Writer: json-out
    routes: {success: split}

  split:
    type: SplitJson
    properties: {JsonPath Expression: "$.*"}
    routes: {split: fields}

  fields:
    type: EvaluateJsonPath
    workers: 2
    properties:
      Destination: flowfile-attribute
      id: $.id
      customer: $.customer
      sku: $.sku
      quantity: $.quantity
    routes: {matched: keep-message, unmatched: errors}

  keep-message:
    type: EvaluateJsonPath
    properties: {Destination: flowfile-attribute, Return Type: json, message: "@"}
    routes: {matched: tidy, unmatched: errors}

  tidy:
    type: UpdateAttribute
    properties:
      source: shop
      sku: "${sku:replaceAll('^0+', '')}"
    routes: {success: row}

  row:
    type: AttributesToJSON
    properties:
      Attributes List: id,customer,sku,quantity,source,message
      Destination: flowfile-content
      Include Core Attributes: false
    routes: {success: to-insert}

  to-insert:
    type: ConvertJSONToSQL
    properties: {JDBC Connection Pool: db, Statement Type: INSERT, Table Name: orders}
    routes: {sql: to-replace}

  to-replace:
    type: ReplaceText
    properties: {Search Value: INSERT INTO, Replacement Value: REPLACE INTO, Evaluation Mode: Entire text}
    routes: {success: store}

  store:
    type: PutSQL
    properties: {JDBC Connection Pool: db}
