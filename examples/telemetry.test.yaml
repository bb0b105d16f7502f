# weir test telemetry.test.yaml
tests:
  each protocol's field becomes rpm:
    any-order: true
    given:
      consume:
        - {file: samples/telemetry/pump.json, attributes: {kafka.key: pump.m1-0007}}
        - {file: samples/telemetry/truck.json, attributes: {kafka.key: truck.m2-0012}}
        - {content: '{"device": "pump.m1-0007", "seq": 3, "A": 1495}', attributes: {kafka.key: pump.m1-0007}}
        - {content: '{"device": "crane.m1-0001", "seq": 4}', attributes: {kafka.key: crane.m1-0001}}
    expect:
      store:
        - attributes: {RouteOnAttribute.Route: pump}
          json: |
            [{"device": "pump.m1-0007", "seq": 1, "rpm": 1480, "celsius": 61.5},
             {"device": "pump.m1-0007", "seq": 3, "rpm": 1495, "celsius": null}]
        - attributes: {RouteOnAttribute.Route: truck}
          json: '[{"device": "truck.m2-0012", "seq": 2, "rpm": 2100, "celsius": null}]'
      route -> unmatched: {attributes: {kafka.key: crane.m1-0001}}

  a bad reading fails alone:
    given:
      consume:
        - {content: '{"device": "pump.m1-0007", "seq": 1, "A": "stalled"}', attributes: {kafka.key: pump.m1-0007}}
        - {content: '{"device": "pump.m1-0007", "seq": 2, "A": 1490}', attributes: {kafka.key: pump.m1-0007}}
    expect:
      store: {attributes: {record.count: 1}}
      errors: {reason: rpm}

  an unknown model waits in the error queue:
    given:
      consume: {file: samples/telemetry/pump.json, attributes: {kafka.key: pump.m9-0001}}
    expect:
      store: []
      errors: {file: samples/telemetry/pump.json}
