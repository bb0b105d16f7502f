# weir test split-and-wait.test.yaml
tests:
  a file is archived once each line was taken:
    mock:
      post: {route: Original}
    given:
      read: {content: "{\"id\": 1}\n{\"id\": 2}\n"}
    expect:
      post: [{json: '{"id": 1}'}, {json: '{"id": 2}'}]
      archive: {content: "{\"id\": 1}\n{\"id\": 2}\n", attributes: {wait.counter.total: "2"}}

  a file with a refused line is not archived:
    mock:
      post: {route: No Retry}
    given:
      read: {content: "{\"id\": 1}\n"}
    expect:
      archive: []
      errors: [{reason: post}, {reason: hold}]
