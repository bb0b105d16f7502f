# weir test logs.test.yaml
tests:
  requests are counted by country:
    given:
      fetch: {file: samples/logs/access.log}
    expect:
      write:
        attributes: {filename: access.log.csv}
        content: |
          country,requests,failed
          Portugal,2,1
          Kenya,1,0
          unknown,1,0
