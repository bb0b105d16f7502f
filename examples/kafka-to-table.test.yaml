# weir test kafka-to-table.test.yaml
tests:
  records reach the table's step as they were read:
    given:
      consume: {content: '[{"id": 9007199254740993, "amount": 12.30}]'}
    expect:
      store: {reader: json, json: '{"id": 9007199254740993, "amount": 12.30}'}
