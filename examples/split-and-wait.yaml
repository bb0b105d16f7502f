# Posts each line of a file to a web service, and archives the file once all of its lines were taken.
#
#   mkdir in && printf '{"id": 1}\n{"id": 2}\n' > in/orders.jsonl
#   weir run split-and-wait.yaml -p service=http://127.0.0.1:8081/orders --until-idle
#
# The example http-to-table is such a service. The count of lines is kept in the flow's checkpoint, so it needs no server.
weir: 1
name: split-and-wait

parameters:
  from: in
  to: archive
  service: http://127.0.0.1:8081/orders

processors:
  read:
    type: GetFile
    properties:
      Input Directory: "#{from}"
      File Filter: '.*\.jsonl'
    routes: {success: split}

  split:
    type: SplitText
    properties: {Line Split Count: 1}
    routes: {splits: post, original: hold}

  # While the service is down a line is tried again. One that it refuses goes to the error queue: see `weir errors list`.
  post:
    type: InvokeHTTP
    properties:
      HTTP Method: POST
      HTTP URL: "#{service}"
      Request Content-Type: application/json
      Idempotency-Key: ${fragment.identifier}-${fragment.index}
    routes: {Original: count, Response: drop}

  count:
    type: Notify
    properties:
      Release Signal Identifier: ${fragment.identifier}
    routes: {success: drop}

  # A file with a line that was not taken in time goes to the error queue too.
  hold:
    type: Wait
    properties:
      Release Signal Identifier: ${fragment.identifier}
      Target Signal Count: ${fragment.count}
      Expiration Duration: 1 day
    routes: {success: archive, wait: hold, expired: errors}

  archive:
    type: PutFile
    properties:
      Directory: "#{to}"
