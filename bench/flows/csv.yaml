# A CSV file, with no schema given, to JSON lines.
weir: 1
name: csv
parameters: {from: "", to: ""}
services:
  csv: {type: CSVReader}
  lines:
    type: JsonRecordSetWriter
    properties: {Output Grouping: output-oneline}
processors:
  read:
    type: GetFile
    properties: {Input Directory: "#{from}", Keep Source File: true, Quiet Time: 0 sec}
    routes: {success: convert}
  convert:
    type: ConvertRecord
    properties: {Record Reader: csv, Record Writer: lines}
    routes: {success: write}
  write:
    type: PutFile
    properties: {Directory: "#{to}"}
