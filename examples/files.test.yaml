# weir test files.test.yaml
tests:
  a file is passed on unchanged, with its type:
    given:
      read: {file: samples/files/order.json}
    expect:
      write: {file: samples/files/order.json, attributes: {type: order}}

  a file that is not JSON is kept in the error queue:
    given:
      read: {content: "type=order"}
    expect:
      write: []
      errors: {content: "type=order", reason: find-type}
