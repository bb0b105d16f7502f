# Converts each CSV file in a folder to an Avro file. It needs no server.
#
#   weir run csv-to-avro.yaml --until-idle
#
# The separator, the header and the columns' types are worked out from each file. The files stay where they are, and
# each is converted once, or again when it changes.
weir: 1
name: csv-to-avro

parameters:
  from: samples/csv-to-avro
  to: out

services:
  csv: {type: CSVReader}
  avro-out:
    type: AvroRecordSetWriter
    properties: {Compression Format: SNAPPY}

processors:
  list:
    type: ListFile
    properties:
      Input Directory: "#{from}"
      File Filter: '(?i).*\.csv'
    routes: {success: fetch}

  fetch:
    type: FetchFile
    routes: {success: convert}

  convert:
    type: ConvertRecord
    properties: {Record Reader: csv, Record Writer: avro-out}
    routes: {success: rename}

  rename:
    type: UpdateAttribute
    properties: {filename: "${filename:substringBeforeLast('.')}.avro"}
    routes: {success: write}

  write:
    type: PutFile
    properties:
      Directory: "#{to}/${path}"
      Conflict Resolution Strategy: replace
