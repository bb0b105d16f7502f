# Loads the items of orders, from XML files, into a table.
#
#   sqlite3 shop.db 'CREATE TABLE order_items (order_id INT, sku TEXT, quantity INT, PRIMARY KEY (order_id, sku))'
#   weir run xml-to-table.yaml --until-idle
weir: 1
name: xml-to-table

parameters:
  from: samples/xml-to-table
  url: sqlite:shop.db # or postgres://..., mysql://..., jdbc:...

services:
  # The schema says that item is a list, so an order with one item reads like one with many.
  xml:
    type: XMLReader
    properties:
      Expect Records as Array: true
      Field Name for Content: quantity
      Schema Access Strategy: schema-text-property
      Schema Text: |
        {"type": "record", "name": "order", "fields": [
          {"name": "id", "type": "long"},
          {"name": "item", "type": {"type": "array", "items": {"type": "record", "name": "item", "fields": [
            {"name": "sku", "type": "string"},
            {"name": "quantity", "type": "int"}]}}}]}
  json: {type: JsonTreeReader}
  json-out: {type: JsonRecordSetWriter}
  db:
    type: DBCPConnectionPool
    properties: {Database Connection URL: "#{url}"}

processors:
  list:
    type: ListFile
    properties:
      Input Directory: "#{from}"
      File Filter: '(?i).*\.xml'
    routes: {success: fetch}

  fetch:
    type: FetchFile
    routes: {success: rows}

  # One record for each item.
  rows:
    type: JoltTransformRecord
    properties:
      Record Reader: xml
      Record Writer: json-out
      Jolt Transform: jolt-transform-shift
      Jolt Specification: |
        {"item": {"*": {"@(2,id)": "[&1].order_id", "sku": "[&1].sku", "quantity": "[&1].quantity"}}}
    routes: {success: store}

  store:
    type: PutDatabaseRecord
    properties:
      Record Reader: json
      Database Connection Pooling Service: db
      Statement Type: UPSERT
      Table Name: order_items
