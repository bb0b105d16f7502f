# A listener with its defaults, before a sink that costs nothing.
weir: 1
name: listen
parameters: {count: "", port: "", down: false}
processors:
  listen:
    type: ListenHTTP
    properties: {Listening Port: "#{port}"}
    routes:
      success: {to: tally, limit: "#{count}"}
  tally: {type: Tally, properties: {Count: "#{count}", Down: "#{down}"}}
