MiNiFi Config Version: 3
Flow Controller: {name: Edge, comment: On a café's till}
Core Properties: {max concurrent threads: 2}
Security Properties: {keystore: '', keystore password: ''}
Provenance Reporting: {destination url: 'https://a.example/nifi', port name: provenance}
Processors:
- id: tail
  name: Tail
  class: org.apache.nifi.processors.standard.TailFile
  max concurrent tasks: 2
  scheduling strategy: TIMER_DRIVEN
  scheduling period: 1 sec
  run duration nanos: 25000000
  auto-terminated relationships list: []
  Properties: {File to Tail: app.log, Word: 'null', Count: 007, Unset: null, Blank: , Record Writer: writer}
Controller Services:
- {id: writer, name: Writer, type: org.apache.nifi.json.JsonRecordSetWriter}
Remote Process Groups:
- id: remote
  name: Central
  url: https://a.example/nifi
  proxy password: swordfish
  Input Ports: [{id: far, name: Far}]
Connections:
- {id: c1, name: up, source id: tail, source relationship names: [success], destination id: far}
