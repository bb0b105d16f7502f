# weir test sftp-to-table.test.yaml
# The steps that would reach a server are mocked, and pass on what they are given.
tests:
  a plain file is loaded as it is:
    given:
      fetch: {content: "id,customer\n7,Zoë\n", attributes: {filename: orders.csv}}
    expect:
      store: {content: "id,customer\n7,Zoë\n"}

  a gzipped file is unpacked first:
    given:
      fetch: {file: samples/sftp-to-table/orders.csv.gz}
    expect:
      store: {content: "id,customer\n7,Zoë\n"}

  a file that has gone is kept in the error queue:
    mock:
      fetch: {route: not.found}
    given:
      list: {attributes: {filename: orders.csv}}
    expect:
      store: []
      errors: {attributes: {filename: orders.csv}, reason: fetch}
