# Reads a web server's logs, finds each visitor's country, and counts the requests. It needs no server.
#
#   weir run logs.yaml --until-idle
#
# The sample places are chosen at will, for addresses that are reserved for documentation. For real ones, give a MaxMind City
# file: -p places=GeoLite2-City.mmdb
weir: 1
name: logs

parameters:
  from: samples/logs
  places: samples/logs/places.mmdb
  to: out

services:
  access-log:
    type: GrokReader
    properties:
      Grok Expressions: "%{COMBINEDAPACHELOG}"
  places:
    type: IPLookupService
    properties: {MaxMind Database File: "#{places}"}
  json: {type: JsonTreeReader}
  json-out: {type: JsonRecordSetWriter}
  csv-out: {type: CSVRecordSetWriter}

processors:
  list:
    type: ListFile
    properties:
      Input Directory: "#{from}"
      File Filter: '.*\.log'
    routes: {success: fetch}

  fetch:
    type: FetchFile
    routes: {success: locate}

  locate:
    type: LookupRecord
    properties:
      Record Reader: access-log
      Record Writer: json-out
      Lookup Service: places
      Result RecordPath: /place
      ip: /clientip
    routes: {success: count}

  count:
    type: QueryRecord
    properties:
      Record Reader: json
      Record Writer: csv-out
      countries: |
        SELECT COALESCE(RPATH_STRING(place, '/geo/country/name'), 'unknown') AS country,
               COUNT(*) AS requests,
               SUM(CASE WHEN CAST(response AS INTEGER) >= 400 THEN 1 ELSE 0 END) AS failed
        FROM FLOWFILE
        GROUP BY COALESCE(RPATH_STRING(place, '/geo/country/name'), 'unknown')
        ORDER BY requests DESC, country
    routes: {countries: rename}

  rename:
    type: UpdateAttribute
    properties: {filename: "${filename}.csv"}
    routes: {success: write}

  write:
    type: PutFile
    properties:
      Directory: "#{to}/${path}"
      Conflict Resolution Strategy: replace
