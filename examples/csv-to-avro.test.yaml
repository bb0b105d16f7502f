# weir test csv-to-avro.test.yaml
services:
  avro: {type: AvroReader}
tests:
  a file from a spreadsheet gives the same records as a clean one:
    given:
      fetch:
        - file: samples/csv-to-avro/customers.csv
        - file: samples/csv-to-avro/from-a-spreadsheet.csv
    expect:
      write:
        - attributes: {filename: customers.avro}
          reader: avro
          json: &customers |
            {"id": 1, "zip": "00420", "name": "Zoë", "balance": 12.50}
            {"id": 2, "zip": "31000", "name": "河, \"流\"", "balance": null}
        - attributes: {filename: from-a-spreadsheet.avro}
          reader: avro
          json: *customers
