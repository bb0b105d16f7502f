# weir test http-to-table.test.yaml
tests:
  what is posted reaches the table's step:
    given:
      listen: {content: '[{"id": 7, "customer": "Zoë"}]'}
    expect:
      store: {reader: json, json: '{"id": 7, "customer": "Zoë"}'}

  what the table refuses is kept in the error queue:
    mock:
      store: {fail: no such column}
    given:
      listen: {content: '[{"id": 7}]'}
    expect:
      errors: {content: '[{"id": 7}]', reason: no such column}
